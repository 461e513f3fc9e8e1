"""What a method that remembers may use of the frame before."""

from collections.abc import Mapping

from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..networks.masknet import MaskNet, shrunk
from ..networks.shipped import shipped
from ..timeline import PAINT_CYCLE
from .base import Motion
from .transfer import Transfer


class Past:
    """A method keeps two memories. This says which of them live on in a frame, and how they get there."""

    def __init__(self) -> None:
        self._pictures: Mapping[str, Tensor] = {}
        self._tick: int | None = None

    def turn_to(self, motion: Motion, pictures: Mapping[str, Tensor]) -> None:
        """Call once for each frame that is painted."""
        self.links = motion.to_previous if self._tick == motion.tick - 1 else {}
        self._before, self._pictures = self._pictures, {view: shrunk(picture) for view, picture in pictures.items()}
        self._tick = motion.tick
        self.alive = [bool(self.links) and age > 0 for age in PAINT_CYCLE.ages(motion.tick)]
        self.second_weight = PAINT_CYCLE.second_weight(motion.tick)

    def onward(self, view: str) -> Transfer:
        return self._transfer(self.links[view], self._pictures[view], self._before[view], stereo=False)

    def across(self, view: str, leader: str, link: Correspondence) -> Transfer:
        return self._transfer(link, self._pictures[view], self._pictures[leader], stereo=True)

    def _transfer(self, link: Correspondence, picture: Tensor, other: Tensor, stereo: bool) -> Transfer:
        return Transfer(shipped(MaskNet, picture.device), link, picture, other, stereo)
