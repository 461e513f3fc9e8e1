"""What a painted crop is scored on."""

from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor

from .palette import CELL, Palette
from .vgg import VggFeatures, gram

_CONTENT_STAGE = 2


@dataclass(frozen=True)
class LossWeights:
    """Relative to the content loss."""

    # By VGG stage. The deep ones hold the large strokes.
    style: tuple[float, ...] = (1000.0, 2000.0, 4000.0, 4000.0)
    tone: float = 150.0
    gamut: float = 200.0
    stability: float = 1500.0

    def scaled(self, style: float, stability: float) -> "LossWeights":
        return replace(self, style=tuple(weight * style for weight in self.style), stability=self.stability * stability)


def _region_grams(features: Tensor, masks: Tensor) -> Tensor:
    """(regions, C, C)."""
    weights = F.interpolate(masks[None], features.shape[2:], mode="area")[0]
    return torch.stack([gram(features * (weight / weight.mean()).sqrt()) for weight in weights])


class PaintingLoss:
    def __init__(self, vgg: VggFeatures, painting: Tensor, subjects: Tensor, weights: LossWeights) -> None:
        """`subjects` is a (B, 3, h, w) sample of what will be painted."""
        self._vgg, self._weights = vgg, weights
        self._palette = Palette(painting, subjects)
        activations = vgg(painting[None])
        self._grams = [_region_grams(features, self._palette.masks) for features in activations]
        # Dividing by each Gram's size evens out bold and pale paintings, and shallow and deep stages.
        sizes = [gram(features).square().mean().sqrt().clamp(min=1e-5) for features in activations]
        self._style_weights = [weight / size for weight, size in zip(weights.style, sizes, strict=True)]

    def __call__(self, painted: Tensor, content: Tensor, repainted: Tensor) -> dict[str, Tensor]:
        """Weighted terms. `repainted` is the same content, painted a few pixels aside and moved back."""
        activations = self._vgg(painted)
        content_features = self._vgg(content, _CONTENT_STAGE)[-1]
        with torch.autocast(content.device.type, enabled=False):
            shares, tones = self._palette.match(content)
            targets = [torch.tensordot(shares, grams, 1) for grams in self._grams]
        stages = zip(activations, targets, self._style_weights, strict=True)
        return {
            "content": F.mse_loss(activations[_CONTENT_STAGE - 1], content_features),
            "style": torch.stack([weight * F.mse_loss(gram(ours), target) for ours, target, weight in stages]).sum(),
            "tone": self._weights.tone * F.mse_loss(F.avg_pool2d(painted, CELL), tones),
            "gamut": self._weights.gamut * (painted - painted.clamp(0, 1)).square().mean(),
            "stability": self._weights.stability * F.mse_loss(painted, repainted),
        }
