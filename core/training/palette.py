"""Which part of the painting each colour of the subject should be painted like.

A network that sees only its neighbourhood, asked to match the whole painting in every crop, lays one pattern
over everything. So the painting is split into regions by colour, the subject's colours are shared out among
them, and a crop is asked to match only the regions that its own colours call for.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

CELL = 8
_REGIONS = 16
_SOFTNESS = 0.02
# How much of its own colour a cell keeps, so that things which share a region can still be told apart.
_OWN_COLOR = 0.3
# Brightness, red against green, and yellow against blue, weighted by how much each tells regions apart.
_OPPONENT = [[0.36, 0.66, 0.18], [0.9, -0.9, 0.0], [0.28, 0.28, -0.56]]


def _cells(pictures: Tensor) -> Tensor:
    """(B, 3, H, W) to the (N, 3) mean colours of its cells."""
    return F.avg_pool2d(pictures, CELL, ceil_mode=True).permute(0, 2, 3, 1).flatten(0, 2)


def _opponent(colors: Tensor) -> Tensor:
    return colors @ colors.new_tensor(_OPPONENT).T


def _regions(colors: Tensor) -> Tensor:
    """(N, regions) membership, by k-means from seeds that lie far apart."""
    centres = colors.mean(0, keepdim=True)
    for _ in range(_REGIONS - 1):
        centres = torch.cat([centres, colors[torch.cdist(colors, centres).amin(1).argmax()][None]])
    for _ in range(20):
        members = F.one_hot(torch.cdist(colors, centres).argmin(1)).float()
        members = members[:, members.sum(0) > 0]
        centres = members.T @ colors / members.sum(0)[:, None]
    return members


class Palette:
    def __init__(self, painting: Tensor, subjects: Tensor) -> None:
        """`painting` is (3, H, W). `subjects` is a (B, 3, h, w) sample of what will be painted."""
        colors = _cells(painting[None])
        # Hue counts double here, so that small accents get regions of their own.
        members = _regions(_opponent(colors) * colors.new_tensor([1, 2, 2]))
        rows = math.ceil(painting.shape[1] / CELL)
        # (regions, rows, columns): where each region lies in the painting.
        self.masks = members.T.unflatten(1, (rows, -1))
        self._colors = members.T @ colors / members.sum(0)[:, None]
        self._bias = colors.new_zeros(len(self._colors))
        # Sinkhorn's iteration, toward shares a little more even than the painting's, so its accents are seen.
        wanted = F.normalize(members.sum(0) ** 0.7, p=1, dim=0)
        sample = _cells(subjects)
        for _ in range(200):
            self._bias += (wanted / self._membership(sample).mean(0).clamp(min=1e-8)).log()

    def match(self, subject: Tensor) -> tuple[Tensor, Tensor]:
        """For a (1, 3, H, W) crop: each region's share of it, and each cell's colour in the painting's palette."""
        cells = _cells(subject)
        membership = self._membership(cells)
        colors = (
            (membership @ self._colors).lerp(cells, _OWN_COLOR).T.unflatten(1, (math.ceil(subject.shape[2] / CELL), -1))
        )
        return membership.mean(0), colors[None]

    def _membership(self, colors: Tensor) -> Tensor:
        distances = torch.cdist(_opponent(colors), _opponent(self._colors))
        return (self._bias - distances.square() / _SOFTNESS).softmax(1)
