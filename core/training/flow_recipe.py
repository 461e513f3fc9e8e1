"""Training the flow sub-network."""

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from ..networks.flownet import FlowNet
from ..networks.matching import MatchingFeatures
from .clips import Pair
from .disparity_recipe import optimizers_for

_LEVELS = 3
# Hidden points matter less, since no paint is carried to them.
_HIDDEN_WEIGHT = 0.3


class FlowRecipe:
    crop = 96

    def __init__(self, network: FlowNet, features: MatchingFeatures) -> None:
        self._network, self._features, self.optimizers = network, features, optimizers_for(network)

    def terms(self, pair: Pair, random: Generator, step: int) -> dict[str, Tensor]:
        truth = torch.stack([link.offset for link in pair.links])
        weight = torch.stack([link.visible for link in pair.links]).float().clamp_(min=_HIDDEN_WEIGHT)
        misses = []
        for flow in self._network(torch.stack(pair.pictures), self._features, _LEVELS):
            scale = truth.shape[3] // flow.shape[3]
            distance = ((flow - F.avg_pool2d(truth, scale) / scale).square().sum(1, keepdim=True) + 1e-4).sqrt()
            misses.append((distance * F.avg_pool2d(weight, scale)).mean())
        return {"coarse": torch.stack(misses[:-1]).mean(), "distance": misses[-1]}
