"""The default method: paint held to surfaces, between the eyes and between frames."""

from functools import partial
from itertools import pairwise

from torch import Tensor

from ..lanes import in_lanes
from ..networks.brush import Brush
from ..networks.noise import NoiseField
from .base import Motion, Painted, Pictures
from .contrast import lost_contrast
from .past import Past
from .surface_noise import SurfaceNoise
from .transfer import Transfer


class Locked:
    """Each eye's fresh paint is mixed with its past, and then the following eye's with the leading eye's."""

    def __init__(self, brush: Brush, noise: NoiseField) -> None:
        self._brush, self._noise, self._past = brush, SurfaceNoise(noise), Past()
        # By view, as `Past` mixes them.
        self._memories: dict[str, Tensor] = {}

    def advance(self, motion: Motion) -> None:
        self._noise.advance(motion)
        self._past.advance(motion)

    def paint(self, pictures: Pictures) -> Painted:
        self._past.turn_to(pictures.by_view)
        alone = in_lanes(partial(self._alone, pictures), pictures.by_view, self._brush.device)
        leader = pictures.leader
        paint = {leader: alone[leader][0]}
        for neighbour, view in pairwise(pictures.by_view):
            fresh, across = alone.pop(view)
            assert across
            if view in pictures.to_neighbour:
                # What the leader cannot see must still look alike from one camera to the next.
                beside = self._past.across(view, neighbour, pictures.to_neighbour[view])
                fresh.lerp_(beside.carried(paint[neighbour]), beside.share)
            paint[view] = self._followed(view, fresh, leader, paint[leader], across)
        return Painted(paint, self._past.history)

    def _alone(self, pictures: Pictures, view: str) -> tuple[Tensor, Transfer | None]:
        """All that needs no other view's paint: the leader's final paint, or a follower's fresh one and transfer."""
        fresh = self._brush(pictures.by_view[view], self._noise.for_view(view, pictures))
        # A follower's is made here too, to keep the mask network inside the lanes.
        onward = self._past.onward(view)
        if view == pictures.leader:
            return self._led(view, fresh, onward), None
        return fresh, self._past.across(view, pictures.leader, pictures.links[view])

    def _led(self, view: str, fresh: Tensor, onward: Transfer | None) -> Tensor:
        if onward is None:
            self._memories[view] = fresh[None]
            return fresh
        self._memories[view] = self._past.refreshed(onward.carried(self._memories[view]), fresh, onward.share)
        mixed = self._past.faded(self._memories[view])
        return mixed.add_(lost_contrast(mixed, fresh)).clamp_(0, 1)

    def _followed(self, view: str, fresh: Tensor, leader: str, leaders_paint: Tensor, across: Transfer) -> Tensor:
        # It needs paint of its own only where the leader cannot see, or sees something else.
        pixels = (across.share[0] < 1).nonzero().T
        own = fresh[None, :, *pixels]
        if onward := self._past.onward(view):
            own = self._past.refreshed(
                onward.carried_at(self._memories[view], pixels), own[0], onward.share[:, *pixels]
            )
        paint = across.carried(leaders_paint)
        paint[:, *pixels] = self._past.faded(own).lerp(paint[:, *pixels], across.share[:, *pixels])
        # Little of this is ever seen, so the quickest warp will do.
        self._memories[view] = across.carried(self._memories[leader], "bilinear")
        # Unmixed, or it would creep toward the leader's paint and jump back at each restart.
        self._memories[view][..., *pixels] = own
        return paint
