"""StereoStyle's own way to train a style."""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from ..filters import centre
from ..networks.base import Network
from ..networks.comb import form_directions
from ..networks.noise import SPACING, NoiseField
from ..networks.stylenet import StyleNet
from ..settings import SCRATCH, TrainingSettings
from .clips import Pair
from .losses import PaintingLoss
from .muon import Muon
from .palette import CELL
from .swatches import SIDE

_RENDER_NOISE = 0.008
_STABILITY = 1300.0
# Unchecked, the network fakes fine grain with a weave tied to its pixel grid, which cannot follow a surface.
_FINE_SHARE = 5
# Relative to the size of each kernel, so that it suits a new network and a trained one alike.
_KERNEL_RATE = 0.009
_ADAM_RATE = 0.002
# A new network starts on each crop's own statistics, and is weaned off them between these steps.
_WEANING = (50, 125)


def _finest(picture: Tensor) -> Tensor:
    return picture[..., 1:-1, 1:-1] - F.avg_pool2d(picture, 3, 1)


class OwnRecipe:
    def __init__(self, network: Network, loss: PaintingLoss, noise: NoiseField, settings: TrainingSettings) -> None:
        self._network, self._loss, self._noise, self._settings = network, loss, noise, settings
        self.crop = SIDE + CELL + 2 * network.margin
        # Under Adam the last layer moves red, green and blue in step, and never learns some hues.
        kernels = [module.weight for module in network.modules() if isinstance(module, torch.nn.Conv2d)]
        others = [p for p in network.parameters() if not any(p is kernel for kernel in kernels)]
        self.optimizers = [Muon(kernels, _KERNEL_RATE), torch.optim.Adam(others, _ADAM_RATE)]

    def terms(self, pair: Pair, random: Generator, step: int) -> dict[str, Tensor]:
        if self._settings.start == SCRATCH and isinstance(self._network, StyleNet):
            self._network.set_instance_share(float(np.interp(step, _WEANING, (1, 0))))
        (subject, other), link = pair.pictures, pair.links[0]
        screen = self._noise.screen_positions((self.crop, self.crop)) + subject.new_tensor(
            random.uniform(0, 2048, (2, 1, 1))
        )
        noise = self._noise.at(screen + link.offset[:, ::SPACING, ::SPACING])
        painted = self._painted(subject, noise)
        size = painted.shape[2:]
        # The two pictures are interchangeable, so the gradient of one serves for both.
        with torch.no_grad():
            grain = other.new_tensor(random.normal(0, _RENDER_NOISE, other.shape))
            repainted = self._painted(other + grain, self._noise.at(screen))[0]
            link = link.centre(size)
            # What differs between the renders themselves, such as a moving shadow, is not the paint's fault.
            changed = (centre(subject, size) - link.warp(centre(other, size))).abs().amax(0) > 0.15
            form = F.interpolate(form_directions(subject, noise)[None], scale_factor=SPACING)
        unsteady = (painted - link.warp(repainted, "neutral")) * (link.visible & ~changed)
        unsteadiness = unsteady.square().mean() + _FINE_SHARE * _finest(unsteady).square().mean()

        # The shift keeps VGG's pooling off the network's own grid, which it would learn to exploit.
        top, left = random.integers(0, CELL, 2)
        judged = (..., slice(top, top + SIDE), slice(left, left + SIDE))
        terms = self._loss(
            painted[judged], centre(subject[None], size)[judged], F.avg_pool2d(centre(form, size)[judged], CELL)
        )
        weight = self._settings.stability * _STABILITY / self._loss.palette.contrast
        return terms | {"disparity" if pair.stereo else "temporal": weight * unsteadiness}

    def _painted(self, picture: Tensor, noise: Tensor) -> Tensor:
        with torch.autocast(picture.device.type, enabled=False):
            guide = self._network.guide(picture, noise)
        painted: Tensor = self._network(picture[None], guide[None])
        return painted
