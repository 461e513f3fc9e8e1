"""Chen et al.'s joint training (section 5.1): a trained network is tuned through the middle domain."""

import torch
from numpy.random import Generator
from torch import Tensor

from ..filters import centre
from ..networks.base import Network
from ..networks.middle_domain import fused, on_map
from ..networks.noise import SPACING, NoiseField
from .chen_losses import STYLE_WEIGHT, WARP_WEIGHT, PerceptualLoss, two_way_loss
from .clips import Pair

_SIDE = 192
_RATE = 1e-4


class ChenRecipe:
    def __init__(
        self, network: Network, loss: PerceptualLoss, noise: NoiseField, style: float, stability: float
    ) -> None:
        """`style` and `stability` are factors on the paper's weights."""
        self._network, self._loss, self._noise, self._style, self._stability = network, loss, noise, style, stability
        self.crop = _SIDE + 2 * network.margin
        self.optimizers = [torch.optim.Adam(network.parameters(), _RATE)]

    def terms(self, pair: Pair, random: Generator, step: int) -> dict[str, Tensor]:
        screen = self._noise.screen_positions((self.crop, self.crop)) + random.uniform(0, 2048)
        places = screen + pair.links[0].offset[:, ::SPACING, ::SPACING], screen
        with torch.autocast(screen.device.type, enabled=False):
            guides = self._network.guides(pair.pictures, map(self._noise.at, places))
        features = self._network.encode(torch.stack(pair.pictures), guides)
        if pair.stereo:
            features = [
                torch.stack(fused(maps.unbind(), [on_map(link, maps, index) for link in pair.links]))
                for index, maps in enumerate(features)
            ]
        painted, size = self._network.decode(features).unbind(), (_SIDE, _SIDE)
        perceptual = [
            self._loss(paint, self._loss.content_of(centre(picture, size)), self._style * STYLE_WEIGHT)
            for paint, picture in zip(painted, pair.pictures, strict=True)
        ]
        apart = two_way_loss(painted, [link.centre(size) for link in pair.links])
        return {
            "perceptual": torch.stack(perceptual).sum(),
            "disparity" if pair.stereo else "temporal": self._stability * WARP_WEIGHT * apart,
        }
