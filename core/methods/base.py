"""What every method is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from ..geometry.correspondence import Correspondence


@dataclass(frozen=True)
class Motion:
    """How a frame follows from the one before."""

    tick: int
    size: tuple[int, int]
    # By view. Empty when there is nothing to follow: at the start of a run, and after a cut.
    to_previous: Mapping[str, Correspondence]


class Method(Protocol):
    def advance(self, motion: Motion) -> None:
        """Move on to the next frame. Some frames are passed without being painted."""

    def paint(self, pictures: Mapping[str, Tensor], to_other_eye: Mapping[str, Correspondence]) -> dict[str, Tensor]:
        """Paint the current frame's views, which are (3, H, W) display RGB. The first view leads."""
