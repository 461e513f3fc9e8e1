"""Which part of the painting each colour of the subject should be painted like.

A network that sees only its neighbourhood, asked to match the whole painting in every crop, lays one pattern
over everything. So the painting is split into regions by colour, the subject's colours are shared out among
them, and a crop is asked to match only the regions that its own colours call for.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import blurred, luma

CELL = 8
_REGIONS = 16
_SOFTNESS = 0.02
_BUSYNESS_WEIGHT = 4.0
_MOST_CELLS = 15_000
# How much of its own colour a cell keeps, so that things which share a region can still be told apart.
_OWN_COLOR = 0.35
# Brightness, red against green, and yellow against blue, weighted by how much each tells regions apart.
_OPPONENT = [[0.36, 0.66, 0.18], [0.9, -0.9, 0.0], [0.28, 0.28, -0.56]]


def _cells(pictures: Tensor) -> Tensor:
    """(B, 3, H, W) to the (N, 3) mean colours of its cells."""
    return F.avg_pool2d(pictures, CELL).permute(0, 2, 3, 1).flatten(0, 2)


def _opponent(colors: Tensor) -> Tensor:
    return colors @ colors.new_tensor(_OPPONENT).T


def _busyness(pictures: Tensor) -> Tensor:
    """(N, 1): how much light and dark vary in and around each cell."""
    tone = luma(pictures)
    variance = F.avg_pool2d(tone.square(), CELL) - F.avg_pool2d(tone, CELL).square()
    return blurred(variance.clamp(min=0), 0.6).sqrt().reshape(-1, 1)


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
    def __init__(self, swatches: Tensor, subjects: Tensor, calm: float = 0.0) -> None:
        """Both are (B, 3, H, W): samples of the painting, and of what will be painted.

        With `calm`, parts are also matched by how busy they are, so that a plain sky can be left as bare paper.
        """
        self._calm = calm * _BUSYNESS_WEIGHT
        colors, sample = _cells(swatches), _cells(subjects)
        self._means = sample.mean(0)[:, None, None], colors.mean(0)[:, None, None]
        spreads = [_opponent(cells).var(0) for cells in (colors, sample)]
        # The painting's range of tone and of hue, each as a share of the subjects'.
        self.contrast = float((spreads[0][0] / (spreads[1][0] + 1e-6)).sqrt().clamp(0.35, 1.2))
        self._saturation = float((spreads[0][1:].sum() / (spreads[1][1:].sum() + 1e-6)).sqrt().clamp(max=1))
        # Hue counts double here, so that small accents get regions of their own.
        members = _regions(self._traits(swatches) * colors.new_tensor([1, 2, 2, 1]))
        # The region of each of the swatches' cells.
        self.regions = members.argmax(1)
        self._colors = members.T @ colors / members.sum(0)[:, None]
        self._centres = members.T @ self._traits(swatches) / members.sum(0)[:, None]
        self._bias = colors.new_zeros(len(self._colors))
        # Sinkhorn's iteration, toward shares that favour the painting's accents and brushwork over its bare ground.
        brushwork = members.T @ (_cells(swatches.square()) - colors.square()).mean(1) / members.sum(0)
        self.shares = F.normalize(members.sum(0) ** 0.75 * (brushwork + 1e-4) ** (0.3 * (1 - calm)), p=1, dim=0)
        sample = self._traits(self.within_range(subjects))[:: len(sample) // _MOST_CELLS + 1]
        for _ in range(200):
            self._bias += (self.shares / self._membership(sample).mean(0).clamp(min=1e-8)).log()

    def within_range(self, subject: Tensor) -> Tensor:
        """The subject made as pale, dark or colourless as the painting, so that keeping it is no fight with style."""
        centred = subject - self._means[0]
        tone = luma(centred)
        return (self._means[1] + tone * self.contrast + (centred - tone) * self._saturation).clamp(0, 1)

    def match(self, subject: Tensor) -> tuple[Tensor, Tensor]:
        """For a (1, 3, H, W) crop `within_range`: its cells' (N, regions) shares, and their colours in the palette."""
        cells = _cells(subject)
        membership = self._membership(self._traits(subject))
        colors = (membership @ self._colors).lerp(cells, _OWN_COLOR)
        return membership, colors.T.unflatten(1, (subject.shape[2] // CELL, -1))[None]

    def _traits(self, pictures: Tensor) -> Tensor:
        return torch.cat([_opponent(_cells(pictures)), _busyness(pictures) * self._calm], 1)

    def _membership(self, traits: Tensor) -> Tensor:
        distances = torch.cdist(traits, self._centres) / self.contrast
        return (self._bias - distances.square() / _SOFTNESS).softmax(1)
