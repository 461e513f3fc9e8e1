"""The painting as a network will be compared with it: in crops, turned every way so that strokes can follow form."""

import cv2
import numpy as np
import torch
from torch import Tensor

from ..frame import Pixels

SIDE = 160
_COUNT = 56
# Multiples of these three spread evenly over place and angle, however many are taken.
_STRIDES = 1.2207440846 ** -np.arange(1, 4)


def cut_swatches(painting: Pixels) -> Tensor:
    """(N, 3, SIDE, SIDE)."""
    # Detail as fine as a pixel cannot be moved by part of one, so it is not worth learning.
    painting = np.asarray(cv2.GaussianBlur(painting, (0, 0), 0.5))
    extent = np.array(painting.shape[1::-1])
    inset = np.minimum(0.4 * SIDE, extent / 2)
    swatches = []
    for *place, turn in np.outer(np.arange(_COUNT) + 0.5, _STRIDES) % 1:
        middle = inset + (extent - 2 * inset) * place
        matrix = np.asarray(cv2.getRotationMatrix2D(middle.tolist(), 360 * turn, 1), np.float64)
        matrix[:, 2] += SIDE / 2 - middle
        swatches.append(cv2.warpAffine(painting, matrix, (SIDE, SIDE), None, cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT))
    return torch.from_numpy(np.stack(swatches).clip(0, 1)).permute(0, 3, 1, 2)
