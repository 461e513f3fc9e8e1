"""From settings to a network and the recipe that trains it."""

from collections.abc import Callable

import numpy as np
import torch

from ..catalog import find_style, styles
from ..choices import RecipeName, Strokes
from ..errors import StereoStyleError
from ..frame import Pixels
from ..networks.base import Network
from ..networks.dispoccnet import DispOccNet
from ..networks.noise import NoiseField
from ..networks.style_file import load_style
from ..networks.stylenet import BroadNet, CombedNet, StyleNet
from ..perception.chen_losses import PerceptualLoss
from ..perception.vgg import VggFeatures
from ..settings import NEAREST, SCRATCH, TrainingSettings
from ..tensors import to_tensor
from .chen_recipe import ChenRecipe
from .content import Content
from .crops import color_sample
from .losses import Emphasis, PaintingLoss
from .recipe import OwnRecipe
from .swatches import cut_swatches
from .trainer import Recipe

_TRIAL_CROPS = 2


def named_start(settings: TrainingSettings) -> Network | None:
    """None if it is left to `nearest_start`."""
    if settings.recipe == RecipeName.CHEN and settings.start in (NEAREST, SCRATCH):
        raise StereoStyleError("The recipe chen tunes a network that has the style already. Name it with --start.")
    if settings.tune_estimator and settings.recipe != RecipeName.CHEN:
        raise StereoStyleError("Only the recipe chen paints through DispOccNet. Add --recipe chen.")
    if settings.start == SCRATCH:
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            return CombedNet()
    return None if settings.start == NEAREST else load_style(find_style(settings.start))


def recipe_maker(
    settings: TrainingSettings,
    painting: Pixels,
    content: Content,
    vgg: VggFeatures,
    device: torch.device,
    estimator: DispOccNet | None = None,
) -> Callable[[Network], Recipe]:
    noise = NoiseField(device)
    if settings.recipe == RecipeName.CHEN:
        perceptual = PerceptualLoss(vgg, to_tensor(painting, device))
        usual = TrainingSettings()
        factors = settings.style_weight / usual.style_weight, settings.stability / usual.stability
        return lambda network: ChenRecipe(network.to(device), perceptual, noise, *factors, estimator)
    emphasis = Emphasis(settings.style_weight, settings.follow_form, settings.detail, settings.variety, settings.calm)
    loss = PaintingLoss(vgg, cut_swatches(painting).to(device), color_sample(content.pictures).to(device), emphasis)
    return lambda network: OwnRecipe(network.to(device), loss, noise, settings)


def with_strokes(network: Network, strokes: Strokes) -> Network:
    if strokes == Strokes.SAME:
        return network
    if not isinstance(network, StyleNet):
        raise StereoStyleError(
            "Johnson's network takes no noise, so its strokes cannot be chosen. Leave --strokes out."
        )
    return (BroadNet if strokes == Strokes.BROAD else CombedNet).made_from(network)


@torch.no_grad()
def nearest_start(make_recipe: Callable[[Network], Recipe], content: Content, device: torch.device) -> Network:
    """The bundled style whose strokes are most like the painting's. Colours are soon learnt, and do not count."""

    def distance(network: Network) -> float:
        recipe, random = make_recipe(network), np.random.default_rng(0)
        pairs = [content.random_pair(random, recipe.crop).to(device) for _ in range(_TRIAL_CROPS)]
        return sum(float(terms["style"] + terms["patches"]) for terms in (recipe.terms(p, random, 0) for p in pairs))

    return min(map(load_style, styles()), key=distance)
