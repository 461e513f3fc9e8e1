"""What a method that remembers may use of the frame before."""

from collections.abc import Mapping

import torch
from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..networks.masknet import MaskNet, shrunk
from ..networks.shipped import shipped
from ..timeline import PAINT_CYCLE
from .base import Motion
from .transfer import Transfer


class Past:
    """A method keeps two memories, along a tensor's first axis. A frame with no past has one, which stands for both.

    This says which of them live on in a frame, how they get there, and how they are mixed.
    """

    def __init__(self) -> None:
        self._pictures: Mapping[str, Tensor] = {}
        self._painted_tick: int | None = None

    def advance(self, motion: Motion) -> None:
        self._tick = motion.tick
        self.links = motion.to_previous if self._painted_tick == motion.tick - 1 else {}
        self.alive = [bool(self.links) and age > 0 for age in PAINT_CYCLE.ages(motion.tick)]
        self._onward: dict[str, Transfer] = {}

    def turn_to(self, pictures: Mapping[str, Tensor]) -> None:
        """Call once for each frame that is painted."""
        self._before, self._pictures = self._pictures, {view: shrunk(picture) for view, picture in pictures.items()}
        self._painted_tick = self._tick

    def onward(self, view: str) -> Transfer | None:
        """From the frame before, if there is one to follow."""
        if view in self.links and view not in self._onward:
            self._onward[view] = self._transfer(view, self.links[view], self._before[view], stereo=False)
        return self._onward.get(view)

    @property
    def history(self) -> dict[str, Tensor]:
        return {view: transfer.share for view, transfer in self._onward.items()}

    def across(self, view: str, other: str, link: Correspondence) -> Transfer:
        return self._transfer(view, link, self._pictures[other], stereo=True)

    def refreshed(self, carried: Tensor, fresh: Tensor, share: Tensor) -> Tensor:
        """Both memories, from those that were `carried` here."""
        memories = fresh.new_empty(2, *fresh.shape)
        for memory, old, alive in zip(memories, (carried[0], carried[-1]), self.alive, strict=True):
            torch.lerp(fresh, old if alive else fresh, share, out=memory)
        return memories

    def faded(self, memories: Tensor) -> Tensor:
        return memories[0].lerp(memories[-1], PAINT_CYCLE.second_weight(self._tick))

    def _transfer(self, view: str, link: Correspondence, other: Tensor, stereo: bool) -> Transfer:
        return Transfer(shipped(MaskNet, other.device), link, self._pictures[view], other, stereo)
