"""The default method: paint held to surfaces, between the eyes and between frames."""

from itertools import pairwise

import torch
from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..networks.brush import Brush
from ..networks.noise import NoiseField
from .base import Motion, Painted, Pictures
from .contrast import lost_contrast
from .past import Past
from .surface_noise import SurfaceNoise


class Locked:
    """Each eye's fresh paint is mixed with its past, and then the following eye's with the leading eye's."""

    def __init__(self, brush: Brush, noise: NoiseField) -> None:
        self._brush, self._noise, self._past = brush, SurfaceNoise(noise), Past()
        # By view, (2, 3, H, W). A frame with no past has one memory, which stands for both.
        self._memories: dict[str, Tensor] = {}

    def advance(self, motion: Motion) -> None:
        self._motion = motion
        self._noise.advance(motion)

    def paint(self, frame: Pictures) -> Painted:
        pictures, to_other_eye = frame.by_view, frame.links
        self._past.turn_to(self._motion, pictures)
        self._history: dict[str, Tensor] = {}
        leader = next(iter(pictures))
        fresh = self._brush(pictures[leader], self._noise.for_leader())
        self._memories[leader] = self._led(leader, fresh)
        mixed = self._faded(self._memories[leader])
        self._contrast = lost_contrast(mixed, fresh) if self._past.links else None
        paint = {leader: mixed if self._contrast is None else mixed.add_(self._contrast).clamp_(0, 1)}
        for neighbour, view in pairwise(pictures):
            fresh = self._brush(pictures[view], self._noise.for_follower(view, to_other_eye[view]))
            if view in frame.to_neighbour:
                # What the leader cannot see must still look alike from one camera to the next.
                beside = self._past.across(view, neighbour, frame.to_neighbour[view])
                fresh.lerp_(beside.carried(paint[neighbour]), beside.share)
            self._memories[view], paint[view] = self._followed(view, fresh, leader, to_other_eye[view])
        return Painted(paint, self._history)

    def _faded(self, memories: Tensor) -> Tensor:
        return memories[0].lerp(memories[-1], self._past.second_weight)

    def _led(self, view: str, fresh: Tensor) -> Tensor:
        if not self._past.links:
            return fresh[None]
        onward = self._past.onward(view)
        self._history[view] = onward.share
        return self._refreshed(onward.carried(self._memories[view].flatten(0, 1)), fresh, onward.share)

    def _followed(self, view: str, fresh: Tensor, leader: str, to_leader: Correspondence) -> tuple[Tensor, Tensor]:
        """Its memories and its paint."""
        across = self._past.across(view, leader, to_leader)
        memories: Tensor = across.carried(self._memories[leader].flatten(0, 1)).unflatten(0, (-1, 3))
        # It needs paint of its own only where the leader cannot see, or sees something else.
        pixels = (across.share[0] < 1).nonzero().T
        own = fresh[None, :, *pixels]
        if self._past.links:
            onward = self._past.onward(view)
            self._history[view] = onward.share
            carried = onward.carried_at(self._memories[view].flatten(0, 1), pixels)
            own = self._refreshed(carried, own[0], onward.share[:, *pixels])
        paint = self._faded(memories)
        if self._contrast is not None:
            paint.add_(to_leader.warp(self._contrast)).clamp_(0, 1)
        paint[:, *pixels] = self._faded(own).lerp(paint[:, *pixels], across.share[:, *pixels])
        # Unmixed, or it would creep toward the leader's paint and jump back at each restart.
        memories[..., *pixels] = own
        return memories, paint

    def _refreshed(self, carried: Tensor, fresh: Tensor, share: Tensor) -> Tensor:
        """Both memories, from the one or two that were `carried` here."""
        memories = zip((carried[:3], carried[-3:]), self._past.alive, strict=True)
        return torch.stack([fresh.lerp(memory, share) if alive else fresh for memory, alive in memories])
