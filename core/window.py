"""Rectangles in an EXR's pixel space."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import StereoStyleError

LONGEST_SIDE = 16384
MOST_PIXELS = 16384 * 8192


class Window(NamedTuple):
    """Inclusive, with y down."""

    left: int
    top: int
    right: int
    bottom: int

    @staticmethod
    def of(corners: Iterable[Iterable[int]]) -> "Window":
        return Window(*(int(edge) for corner in corners for edge in corner))

    @staticmethod
    def sized(height: int, width: int) -> "Window":
        return Window(0, 0, width - 1, height - 1)

    @staticmethod
    def around(windows: Iterable["Window"]) -> "Window":
        lefts, tops, rights, bottoms = zip(*windows, strict=True)
        return Window(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def size(self) -> tuple[int, int]:
        """Height and width."""
        return self.bottom - self.top + 1, self.right - self.left + 1

    @property
    def corners(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return np.array(self[:2], np.int32), np.array(self[2:], np.int32)

    def within(self, outer: "Window") -> tuple[float, ...]:
        """Its edges, where those of `outer` are 0 and 1."""
        edges = self.left, self.top, self.right + 1, self.bottom + 1
        return tuple((edge - outer[i % 2]) / outer.size[1 - i % 2] for i, edge in enumerate(edges))

    def moved(self, pixels: NDArray[Any], target: "Window", extend: bool = False) -> NDArray[Any]:
        """This window's (H, W) pixels, cut or padded to another. What is added is zero, or the edge extended."""
        if self == target:
            return pixels
        both = Window.around([self, target])
        if both != self:
            rows, columns = ((self[axis] - both[axis], both[axis + 2] - self[axis + 2]) for axis in (1, 0))
            pixels = np.pad(pixels, (rows, columns), "edge") if extend else np.pad(pixels, (rows, columns))
        return pixels[target.top - both.top :, target.left - both.left :][: target.size[0], : target.size[1]]

    def checked(self, source: object) -> "Window":
        height, width = self.size
        if max(height, width) > LONGEST_SIDE or height * width > MOST_PIXELS:
            raise StereoStyleError(
                f"{source}: {width}x{height} is past the limit of 16384x8192 a view. Render it smaller."
            )
        return self
