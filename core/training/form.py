"""Scores for strokes that follow the subject's form, and for a subject that stays readable under them."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import blurred, luma
from ..networks.comb import directions, structure
from .palette import CELL

BEARINGS = 4
# Features of less contrast than this may go.
_FAINT = 0.025


def stroke_directions(pictures: Tensor) -> Tensor:
    """(B, 2, rows, columns), by cell."""
    return directions(F.avg_pool2d(structure(blurred(pictures, 0.7)), CELL))


def bearing_shares(cells: Tensor) -> Tensor:
    """(N, BEARINGS): how far each of the cells runs each of a few ways."""
    angles = torch.arange(BEARINGS, device=cells.device) * (2 * torch.pi / BEARINGS)
    return (cells.permute(0, 2, 3, 1).flatten(0, 2) @ torch.stack([angles.cos(), angles.sin()]) * 4).softmax(1)


def alignment(strokes: Tensor, wanted: Tensor) -> Tensor:
    """1 for strokes that all run exactly as wanted, and 0 for strokes that take no notice."""
    return (strokes * wanted).sum() / wanted.square().sum(1).sqrt().sum().clamp(min=1e-6)


def lost_detail(painted: Tensor, subject: Tensor) -> Tensor:
    """The share of the subject's small features that the paint hides. Strokes added beside them cost nothing."""
    ours, theirs = (blurred(luma(picture), 0.8) - blurred(luma(picture), 3.5) for picture in (painted, subject))
    present, wanted = F.avg_pool2d(ours * theirs, CELL), F.avg_pool2d(theirs.square(), CELL)
    return ((wanted - present).relu() / (wanted + _FAINT**2)).mean()
