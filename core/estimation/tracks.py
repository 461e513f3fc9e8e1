"""A few points tracked between two pictures: enough to test a pass, or to find how a pair is misaligned."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..frame import Pixels
from ..geometry.correspondence import Correspondence

Points = NDArray[np.float32]

_WORKING_WIDTH = 960
_CELLS_ACROSS = 24
_FAINTEST_CORNER = 5e-6
_PATCH = np.stack(np.meshgrid(*[np.arange(-4, 5, dtype=np.float32)] * 2), -1).reshape(-1, 2)
_FEWEST = 8
_ASTRAY_PIXELS = 0.8


def _grey(color: Pixels, gap: int) -> NDArray[np.uint8]:
    light = np.nan_to_num(color[::gap, ::gap, 1].astype(np.float32)).clip(0, 1e3)
    # Relative to the picture's own level, so that a dark shot is tracked as well as a bright one.
    tone = cv2.GaussianBlur(np.sqrt(light / (light + 2 * light.mean() + 1e-9)), (0, 0), 0.8)
    return np.asarray(tone * 255, np.uint8)


@dataclass(frozen=True)
class Tracks:
    pictures: tuple[NDArray[np.uint8], NDArray[np.uint8]]
    # (N, 2), in the pictures, which hold every `gap`-th pixel.
    starts: Points
    ends: Points
    gap: int
    # How many points were tried.
    tried: int

    @classmethod
    def between(cls, color: Pixels, other: Pixels) -> "Tracks":
        gap = math.ceil(color.shape[1] / _WORKING_WIDTH)
        pictures = _grey(color, gap), _grey(other, gap)
        starts, tried = _corners(pictures[0])
        if not len(starts):
            return cls(pictures, starts, starts, gap, tried)
        details: dict[str, Any] = {"nextPts": None, "winSize": (13, 13), "maxLevel": 5}
        ends, found, _ = cv2.calcOpticalFlowPyrLK(*pictures, starts, **details)
        returned = cv2.calcOpticalFlowPyrLK(*pictures[::-1], ends, **details)[0]
        sure = (found[:, 0] > 0) & (np.abs(returned - starts).sum(1) < 0.5)
        sure &= _unlikeness(pictures, starts, np.asarray(ends, np.float32)) < 0.1
        return cls(pictures, starts[sure], np.asarray(ends[sure], np.float32), gap, tried)

    def doubt(self, link: Correspondence) -> float:
        """The share of the tracks that clearly contradict `link`, or 0 if too few do to judge by.

        Glass, mirrors, smoke and moving shadows contradict true passes, but only in places.
        """
        if len(self.starts) < _FEWEST:
            return 0
        x, y = (self.starts.T * self.gap).astype(int)
        claimed = self.starts + link.offset[:, y, x].T.cpu().numpy() / self.gap
        astray = np.hypot(*(claimed - self.ends).T) > _ASTRAY_PIXELS
        ours, theirs = (_unlikeness(self.pictures, self.starts, ends) for ends in (self.ends, claimed))
        against = np.count_nonzero(astray & (theirs > 2 * ours + 0.005))
        if against < max(_FEWEST, self.tried / 16):
            return 0
        # An empty pass agrees with whatever hardly moves, so that is weaker evidence.
        unmoved = np.count_nonzero(~astray & (np.hypot(*(self.ends - self.starts).T) < _ASTRAY_PIXELS))
        return against / (len(self.starts) - 0.7 * unmoved)

    def vertical_error(self) -> NDArray[np.float64]:
        """How far below the first picture's points the second's lie: a constant, and slopes in x and in y."""
        fit, drop = np.zeros(3), (self.ends - self.starts)[:, 1].astype(np.float64) * self.gap
        if len(drop) >= _FEWEST:
            terms, fit[0] = np.c_[np.ones_like(drop), self.starts * self.gap], np.median(drop)
            for _ in range(5):
                miss = np.abs(terms @ fit - drop)
                weight = 1 / (1 + np.square(miss / (2 * np.median(miss) + 0.02)))
                fit = np.linalg.solve((terms.T * weight) @ terms + np.diag([1e-9, 1e4, 1e4]), (terms.T * weight) @ drop)
        return fit


def _corners(picture: NDArray[np.uint8]) -> tuple[Points, int]:
    """The best corner of each cell of a grid, so that every part of the picture has one vote."""
    cell = max(6, picture.shape[1] // _CELLS_ACROSS)
    rows, columns = (side // cell for side in picture.shape)
    strength = cv2.cornerMinEigenVal(picture, 7)[: rows * cell, : columns * cell]
    cells = strength.reshape(rows, cell, columns, cell).transpose(0, 2, 1, 3).reshape(rows * columns, cell * cell)
    index = np.flatnonzero(cells.max(1) > _FAINTEST_CORNER)
    best = cells[index].argmax(1)
    places = index % max(columns, 1) * cell + best % cell, index // max(columns, 1) * cell + best // cell
    return np.stack(places, 1).astype(np.float32), rows * columns


def _unlikeness(pictures: tuple[NDArray[np.uint8], ...], starts: Points, ends: Points) -> NDArray[np.float64]:
    """One less the correlation of the patches around each start and its end."""
    patches = []
    for picture, points in zip(pictures, (starts, ends), strict=True):
        places = (points[:, None] + _PATCH).astype(np.float32)
        patch = cv2.remap(picture, places, np.empty(0), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE).astype(float)
        patch -= patch.mean(1, keepdims=True)
        patches.append(patch / (np.linalg.norm(patch, axis=1, keepdims=True) + 1e-6))
    return np.asarray(1 - (patches[0] * patches[1]).sum(1))
