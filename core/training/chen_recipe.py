"""Chen et al.'s joint training (section 5.1): a trained network is tuned through the middle domain."""

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from ..filters import centre
from ..geometry.correspondence import Correspondence
from ..geometry.stereo import Links
from ..networks.base import Network
from ..networks.dispoccnet import OCCLUDED_FROM, DispOccNet, Estimate, as_left_eyes
from ..networks.middle_domain import fused, on_map
from ..networks.noise import SPACING, NoiseField
from ..perception.chen_losses import STYLE_WEIGHT, WARP_WEIGHT, PerceptualLoss, two_way_loss
from .clips import Pair
from .disparity_recipe import disparity_terms

_SIDE = 192
_RATE = 1e-4
# The paper scales the painting's pull on the disparity down to that of its own loss. Our losses are nearer in size.
_PULL_ON_DISPARITY = 0.01


def _links_of(estimate: Estimate) -> Links:
    disparity = as_left_eyes(estimate.disparity.detach().lerp(estimate.disparity, _PULL_ON_DISPARITY))
    offsets, visible = F.pad(disparity, (0, 0, 0, 0, 0, 1)), as_left_eyes(estimate.occlusion_logit) <= OCCLUDED_FROM
    return Correspondence(offsets[0], visible[0]), Correspondence(-offsets[1], visible[1])


class ChenRecipe:
    def __init__(
        self,
        network: Network,
        loss: PerceptualLoss,
        noise: NoiseField,
        style: float,
        stability: float,
        estimator: DispOccNet | None,
    ) -> None:
        """`style` and `stability` are factors on the paper's weights. An `estimator` is tuned too."""
        self._network, self._loss, self._noise, self._style, self._stability = network, loss, noise, style, stability
        self.crop = _SIDE + 2 * network.margin
        self._estimator = estimator
        self.optimizers = [torch.optim.Adam(each.parameters(), _RATE) for each in (network, estimator) if each]

    def terms(self, pair: Pair, random: Generator, step: int) -> dict[str, Tensor]:
        screen = self._noise.screen_positions((self.crop, self.crop)) + random.uniform(0, 2048)
        places = screen + pair.links[0].offset[:, ::SPACING, ::SPACING], screen
        with torch.autocast(screen.device.type, enabled=False):
            guides = self._network.guides(pair.pictures, map(self._noise.at, places))
        features = self._network.encode(torch.stack(pair.pictures), guides)
        links = pair.links
        own_terms: dict[str, Tensor] = {}
        if pair.stereo and self._estimator:
            with torch.autocast(screen.device.type, enabled=False):
                own_terms, estimate = disparity_terms(self._estimator, pair, random)
            links = _links_of(estimate)
        if pair.stereo:
            features = [
                torch.stack(fused(maps.unbind(), [on_map(link, maps, index) for link in links]))
                for index, maps in enumerate(features)
            ]
        painted, size = self._network.decode(features).unbind(), (_SIDE, _SIDE)
        perceptual = [
            self._loss(paint, self._loss.content_of(centre(picture, size)), self._style * STYLE_WEIGHT)
            for paint, picture in zip(painted, pair.pictures, strict=True)
        ]
        apart = two_way_loss(painted, [link.centre(size) for link in pair.links])
        return own_terms | {
            "perceptual": torch.stack(perceptual).sum(),
            "disparity" if pair.stereo else "temporal": self._stability * WARP_WEIGHT * apart,
        }
