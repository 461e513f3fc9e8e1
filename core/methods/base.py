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
class Pictures:
    """One frame, at the size that it is painted."""

    # (3, H, W) display RGB. The first view leads.
    by_view: Mapping[str, Tensor]
    # From each following view to the leader, and from the leader to the last.
    links: Mapping[str, Correspondence]
    # With three views or more: from each following view to the follower before it.
    to_neighbour: Mapping[str, Correspondence]

    @property
    def leader(self) -> str:
        return next(iter(self.by_view))


@dataclass(frozen=True)
class Painted:
    # By view, (3, H, W) display RGB.
    paint: Mapping[str, Tensor]
    # By view, (1, H, W): the share of the paint that is carried over from the previous frame. Absent where none is.
    history: Mapping[str, Tensor] = field(default_factory=dict)


class Method(Protocol):
    def advance(self, motion: Motion) -> None:
        """Move on to the next frame. Some frames are passed without being painted."""

    def paint(self, pictures: Pictures) -> Painted:
        """Paint the current frame."""
