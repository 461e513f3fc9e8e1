"""Training DispOccNet, by Chen et al.'s eq. 4."""

import math

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor, nn

from ..networks.dispoccnet import CELL, MULTIPLE, DispOccNet, Estimate, as_left_eyes
from .clips import Pair
from .muon import Muon

_OCCLUSION_WEIGHT = 0.5


def optimizers_for(network: nn.Module) -> list[torch.optim.Optimizer]:
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    return [
        Muon([each for each in learning if each.dim() > 1], 0.006),
        torch.optim.Adam([each for each in learning if each.dim() == 1], 2e-3),
    ]


def truth_of(pair: Pair) -> tuple[Tensor, Tensor]:
    """Disparity and occlusion, laid out like an `Estimate`."""
    left, right = pair.links
    disparity = as_left_eyes(torch.stack([left.offset[:1], -right.offset[:1]]))
    return disparity, as_left_eyes(torch.stack([~left.visible, ~right.visible])).float()


def search_around(disparity: Tensor, random: Generator) -> range:
    """With room to spare, and false matches to reject, at either end."""
    low, high = disparity[..., ::CELL, ::CELL].flatten().quantile(disparity.new_tensor([0.005, 0.995])).tolist()
    length = min(4, max(2, math.ceil((high - low + 8) / MULTIPLE))) * MULTIPLE
    start = 2 * round((low - 2 - random.random() * (length - (high - low) - 6)) / 2)
    return range(start, start + length)


def estimate_loss(estimate: Estimate, disparity: Tensor, occluded: Tensor) -> tuple[Tensor, Tensor]:
    """Eq. 4 at one scale: no penalty on occluded disparity, and both classes of the mask weighing the same."""
    size = estimate.disparity.shape[2:]
    disparity, occluded = (F.interpolate(each, size, mode="bilinear") for each in (disparity, occluded))
    balance = ((1 - occluded).sum() / (occluded.sum() + 1)).clamp(max=30)
    return (
        ((1 - occluded) * (estimate.disparity - disparity).abs()).mean(),
        F.binary_cross_entropy_with_logits(estimate.occlusion_logit, occluded, pos_weight=balance),
    )


def _search_loss(scores: Tensor, search: range, disparity: Tensor, occluded: Tensor) -> Tensor:
    """Cross-entropy of each cell's scores against its pixels' disparities, which teaches matching far sooner."""
    level = F.pixel_unshuffle((disparity - search.start) / 2, CELL)
    counts = F.pixel_unshuffle(1 - occluded, CELL) * ((level >= 0) & (level <= scores.shape[1] - 1))
    below, belief = level.clamp(0, scores.shape[1] - 2).long(), scores.log_softmax(1)
    return -(belief.gather(1, below).lerp(belief.gather(1, below + 1), level - below) * counts).mean()


def disparity_terms(network: DispOccNet, pair: Pair, random: Generator) -> tuple[dict[str, Tensor], Estimate]:
    """The losses, and the finest estimate."""
    truth = truth_of(pair)
    search = search_around(truth[0], random)
    estimates, scores = network(torch.stack(pair.pictures), search)
    distances, masks = zip(*(estimate_loss(estimate, *truth) for estimate in estimates), strict=True)
    return {
        "distance": torch.stack(distances).mean(),
        "occlusion": _OCCLUSION_WEIGHT * torch.stack(masks).mean(),
        "search": _search_loss(scores, search, *truth),
    }, estimates[-1]


class DisparityRecipe:
    crop = 128

    def __init__(self, network: DispOccNet) -> None:
        self._network, self.optimizers = network, optimizers_for(network)

    def terms(self, pair: Pair, random: Generator, step: int) -> dict[str, Tensor]:
        return disparity_terms(self._network, pair, random)[0]
