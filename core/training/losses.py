"""What a painted crop is scored on."""

from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor

from .palette import CELL, Palette
from .patches import PatchLoss
from .vgg import VggFeatures, gram

_CONTENT_STAGE = 2
# Unchecked, the network fakes fine grain with a weave tied to its pixel grid, which cannot follow a surface.
_FINE_SHARE = 8


@dataclass(frozen=True)
class LossWeights:
    """Relative to the content loss."""

    # By VGG stage. The deep ones hold the large strokes.
    style: tuple[float, ...] = (5.0, 14.0, 20.0, 12.0)
    patches: float = 45.0
    # The palette's colours are held loosely in each cell, and firmly over several.
    tone: float = 20.0
    broad_tone: float = 1200.0
    gamut: float = 200.0
    stability: float = 1300.0

    def scaled(self, style: float, stability: float) -> "LossWeights":
        stages = tuple(weight * style for weight in self.style)
        return replace(self, style=stages, patches=self.patches * style, stability=self.stability * stability)


def _softened(picture: Tensor) -> Tensor:
    """VGG answers strongly to a one-pixel weave, so it is not shown any."""
    return F.avg_pool2d(F.avg_pool2d(F.pad(picture, (1, 1, 1, 1), "replicate"), 2, 1), 2, 1)


def _finest(picture: Tensor) -> Tensor:
    return picture[..., 1:-1, 1:-1] - F.avg_pool2d(picture, 3, 1)


def _size(matrix: Tensor) -> Tensor:
    return (matrix.square().mean() + 1e-12).sqrt()


def _region_grams(features: Tensor, masks: Tensor) -> Tensor:
    """(regions, C, C)."""
    weights = F.interpolate(masks[None], features.shape[2:], mode="area")[0]
    return torch.stack([gram(features * (weight / weight.mean()).sqrt()) for weight in weights])


class PaintingLoss:
    def __init__(self, vgg: VggFeatures, painting: Tensor, subjects: Tensor, weights: LossWeights) -> None:
        """`subjects` is a (B, 3, h, w) sample of what will be painted."""
        self._vgg, self._weights = vgg, weights
        self._palette = Palette(painting, subjects)
        self._patch_loss = PatchLoss(painting)
        activations = vgg(_softened(painting[None]))
        self._grams = [_region_grams(features, self._palette.masks) for features in activations]
        self._sizes = [_size(gram(features)) for features in activations]

    def __call__(self, painted: Tensor, content: Tensor, repainted: Tensor) -> dict[str, Tensor]:
        """Weighted terms. `repainted` is the same content, painted a few pixels aside and moved back."""
        activations = self._vgg(_softened(painted))
        content_features = self._vgg(_softened(content), _CONTENT_STAGE)[-1]
        with torch.autocast(content.device.type, enabled=False):
            shares, tones = self._palette.match(content)
            targets = [torch.tensordot(shares, grams, 1) for grams in self._grams]
            masks = self._palette.masks
            patches = self._patch_loss(painted[0], torch.tensordot(shares / masks.sum((1, 2)), masks, 1))
        # Relative errors even out bold and pale paintings. Left unsquared, an unusual crop cannot swamp the rest.
        style = [
            weight * _size(gram(ours) - target) / (_size(target) * size).sqrt()
            for ours, target, size, weight in zip(activations, targets, self._sizes, self._weights.style, strict=True)
        ]
        unsteady = painted - repainted
        off_tone = F.avg_pool2d(painted, CELL) - tones
        return {
            "content": F.mse_loss(activations[_CONTENT_STAGE - 1], content_features),
            "style": torch.stack(style).sum(),
            "patches": self._weights.patches * patches,
            "tone": self._weights.tone * off_tone.square().mean(),
            "broad_tone": self._weights.broad_tone * F.avg_pool2d(off_tone, 6, 2).square().mean(),
            "gamut": self._weights.gamut * (painted - painted.clamp(0, 1)).square().mean(),
            "stability": self._weights.stability
            * (unsteady.square().mean() + _FINE_SHARE * _finest(unsteady).square().mean()),
        }
