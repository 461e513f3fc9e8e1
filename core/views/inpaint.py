"""Filling what no view saw."""

from typing import Protocol

import cv2
import numpy as np
import torch
from torch import Tensor

from ..choices import Inpainting
from ..geometry.forward import beside_holes

# A bank's last pixels may still be tinged by what stood in front.
_TINGED = 1
_LONGEST_REFLECTION = 24
_TELEA_RADIUS = 3


class Inpainter(Protocol):
    def __call__(self, image: Tensor, holes: Tensor, disparity: Tensor) -> Tensor:
        """A (C, H, W) image with its (1, H, W) holes filled. Disparity is lowest for what is nearest."""


def from_background(image: Tensor, holes: Tensor, disparity: Tensor) -> Tensor:
    """Reflects the strokes of the surface behind into the hole, where repeating its last pixel would smear."""
    rows, columns, bank = beside_holes(holes, disparity)
    way, behind = (bank - columns).sign(), disparity[0, rows, bank]
    source = bank
    # To and fro, and over a shorter stretch where the longer one runs into something else.
    for stretch in (2, 8, _LONGEST_REFLECTION):
        step = stretch - ((bank - columns).abs() % (2 * stretch) - stretch).abs()
        candidate = (bank + way * (step + _TINGED)).clamp_(0, image.shape[2] - 1)
        source = candidate.where((disparity[0, rows, candidate] - behind).abs() < 1 + step / 8, source)
    filled = image.clone()
    filled[:, rows, columns] = image[:, rows, source]
    return filled


def telea(image: Tensor, holes: Tensor, disparity: Tensor) -> Tensor:
    """Telea's fast marching, which draws on every side of a hole. It is smooth, and has no strokes."""
    mask, top = holes[0].byte().cpu().numpy(), float(image.max().clamp(min=1e-6))
    planes = (image.clamp(min=0) * (65535 / top)).cpu().numpy().astype(np.uint16)
    filled = np.stack([cv2.inpaint(plane, mask, _TELEA_RADIUS, cv2.INPAINT_TELEA) for plane in planes])
    return torch.from_numpy(filled.astype(np.float32) * (top / 65535)).to(image.device).where(holes, image)


INPAINTERS: dict[Inpainting, Inpainter] = {Inpainting.BACKGROUND: from_background, Inpainting.TELEA: telea}
