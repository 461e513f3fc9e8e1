"""What a painted crop is scored on."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import blurred, luma
from ..perception.vgg import CONTENT_STAGE, VggFeatures, gram
from .form import BEARINGS, alignment, bearing_shares, lost_detail, stroke_directions
from .palette import CELL, Palette
from .patches import PatchLoss

# By VGG stage. The deep ones hold the large strokes.
_STAGE_WEIGHTS = (5.0, 14.0, 20.0, 12.0)
_PATCHES = 45.0
# The palette's colours are held loosely in each cell, and firmly over several.
_TONE, _BROAD_TONE = 20.0, 900.0
_FORM = 14.0
_DETAIL = 20.0
_GAMUT = 200.0
_FRINGES = 250.0
# A kind of stroke with few cells to learn from borrows this many from the rest of its region.
_BORROWED_CELLS = 20


@dataclass(frozen=True)
class Emphasis:
    # Factors on the usual weights.
    style: float = 1.0
    form: float = 1.0
    detail: float = 1.0
    # How far a crop is compared with the whole palette, rather than with the part that its colours call for.
    variety: float = 0.0
    calm: float = 0.0


def _softened(picture: Tensor) -> Tensor:
    """VGG answers strongly to a one-pixel weave, so it is not shown any."""
    return F.avg_pool2d(F.avg_pool2d(F.pad(picture, (1, 1, 1, 1), "replicate"), 2, 1), 2, 1)


def _fringes(pictures: Tensor) -> Tensor:
    """How much hue changes from pixel to pixel. VGG barely notices, and the eye does."""
    chroma = pictures - luma(pictures)
    return (chroma[..., 1:-1, 1:-1] - F.avg_pool2d(chroma, 3, 1)).abs().mean()


def _size(matrix: Tensor) -> Tensor:
    return (matrix.square().mean() + 1e-12).sqrt()


def _summed_grams(features: Tensor, kinds: Tensor, count: int) -> Tensor:
    """(count, C, C): the Gram matrices of the cells of each kind, summed. `kinds` is (B, rows, columns)."""
    span = features.shape[2] // kinds.shape[1]
    cells = features.unfold(2, span, span).unfold(3, span, span).permute(0, 2, 3, 4, 5, 1)
    rows = (cells[kinds == kind].flatten(0, 2) for kind in range(count))
    return torch.stack([row.T @ row for row in rows]) / (span**2 * features.shape[1])


class PaintingLoss:
    """A crop is compared with those of the painting's cells that have its colours and run the way its form does."""

    def __init__(self, vgg: VggFeatures, swatches: Tensor, subjects: Tensor, emphasis: Emphasis) -> None:
        """`subjects` is a (B, 3, h, w) sample of what will be painted."""
        self._vgg, self._emphasis = vgg, emphasis
        self.palette = Palette(swatches, subjects, emphasis.calm)
        self._patch_loss = PatchLoss(swatches)
        self._fringes = _fringes(swatches)
        strokes = stroke_directions(swatches)
        # No more order is asked of the strokes than the painter's own have.
        self._alignment = alignment(strokes, blurred(strokes, 1))
        self._kinds = self.palette.regions * BEARINGS + bearing_shares(blurred(strokes, 1)).argmax(1)
        count = (int(self.palette.regions.max()) + 1) * BEARINGS
        self._cell_counts = self._kinds.bincount(minlength=count)
        sums = [swatches.new_zeros(()) for _ in _STAGE_WEIGHTS]
        for pictures, kinds in zip(swatches.split(8), self._kinds.view_as(strokes[:, 0]).split(8), strict=True):
            activations = vgg(_softened(pictures))
            sums = [total + _summed_grams(a, kinds, count) for total, a in zip(sums, activations, strict=True)]
        self._sizes = [_size(total.sum(0) / len(self._kinds)) for total in sums]
        self._grams = [self._mean_grams(total) for total in sums]

    def _mean_grams(self, sums: Tensor) -> Tensor:
        sums, counts = sums.unflatten(0, (-1, BEARINGS)), self._cell_counts.view(-1, BEARINGS, 1, 1)
        of_region = sums.sum(1, keepdim=True) / counts.sum(1, keepdim=True)
        return ((sums + _BORROWED_CELLS * of_region) / (counts + _BORROWED_CELLS)).flatten(0, 1)

    def __call__(self, painted: Tensor, subject: Tensor, form: Tensor) -> dict[str, Tensor]:
        """Weighted terms for a crop of a swatch's size. `form` is the direction wanted in each of its cells."""
        subject = self.palette.within_range(subject)
        activations = self._vgg(_softened(painted))
        subject_features = self._vgg(_softened(subject), CONTENT_STAGE)[-1]
        contrast, emphasis = self.palette.contrast, self._emphasis
        with torch.autocast(subject.device.type, enabled=False):
            membership, tones = self.palette.match(subject)
            membership = membership.lerp(self.palette.shares, emphasis.variety)
            shares = (membership.T @ bearing_shares(form)).flatten() / len(membership)
            targets = [torch.tensordot(shares, grams, 1) for grams in self._grams]
            # Relative errors even out bold and pale paintings. Left unsquared, an odd crop cannot swamp the rest.
            style = [
                weight * _size(gram(ours) - target) / (_size(target) * size).sqrt()
                for ours, target, size, weight in zip(activations, targets, self._sizes, _STAGE_WEIGHTS, strict=True)
            ]
            likelihood = (shares / self._cell_counts.clamp(min=1))[self._kinds]
            off_tone = F.avg_pool2d(painted, CELL) - tones
            tone = _TONE * off_tone.square().mean() + _BROAD_TONE * F.avg_pool2d(off_tone, 6, 2).square().mean()
            return {
                "content": F.mse_loss(activations[CONTENT_STAGE - 1].float(), subject_features.float()) / contrast,
                "style": emphasis.style * torch.stack(style).sum(),
                "patches": emphasis.style * _PATCHES * self._patch_loss(painted, likelihood),
                "tone": tone * (1 - emphasis.variety) ** 2 / contrast,
                "form": emphasis.form * _FORM * (self._alignment - alignment(stroke_directions(painted), form)).relu(),
                "detail": emphasis.detail * _DETAIL * lost_detail(painted, subject / min(contrast, 1)),
                "fringes": _FRINGES * (_fringes(painted) - self._fringes).relu(),
                "gamut": _GAMUT * (painted - painted.clamp(0, 1)).square().mean(),
            }
