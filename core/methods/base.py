"""What every method is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from torch import Tensor

from ..geometry.correspondence import Correspondence


@dataclass(frozen=True)
class Motion:
    """How a frame follows from the one before."""

    tick: int
    size: tuple[int, int]
    # By view, the leading one first. Empty when there is nothing to follow: at the start of a run, and after a cut.
    to_previous: Mapping[str, Correspondence]


@dataclass(frozen=True)
class Painted:
    # By view, (3, H, W) display RGB.
    paint: Mapping[str, Tensor]
    # By view, (1, H, W): the share of the paint that is carried over from the previous frame. Absent where none is.
    history: Mapping[str, Tensor] = field(default_factory=dict)


class Method(Protocol):
    def advance(self, motion: Motion) -> None:
        """Move on to the next frame. Some frames are passed without being painted."""

    def paint(self, pictures: Mapping[str, Tensor], to_other_eye: Mapping[str, Correspondence]) -> Painted:
        """Paint the current frame's views, which are (3, H, W) display RGB. The first view leads."""
