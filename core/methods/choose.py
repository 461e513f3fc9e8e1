"""From settings and a style's name to a method that is ready to paint."""

from collections.abc import Callable
from pathlib import Path

import torch

from ..catalog import StyleInfo, find_painting, find_style
from ..device import choose_device, choose_precision, general_device
from ..io.pictures import read_picture
from ..networks.brush import Brush
from ..networks.noise import NoiseField
from ..networks.style_file import load_style
from ..settings import MethodName, Settings
from ..tensors import to_tensor
from ..training.chen_losses import PerceptualLoss
from ..training.download import vgg_weights
from ..training.vgg import VggFeatures
from .base import Method
from .independent import Independent
from .locked import Locked
from .middle import Middle
from .optimize import Optimize

_WITH_A_NETWORK: dict[MethodName, Callable[[Brush, NoiseField], Method]] = {
    MethodName.LOCKED: Locked,
    MethodName.INDEPENDENT: Independent,
    MethodName.MIDDLE: Middle,
}
_PAINTING_SIZE = 512


def prepare_method(settings: Settings, style: str) -> tuple[StyleInfo, Callable[[], Method]]:
    """The style, and a function that starts a method with no memories."""
    network_device = choose_device(settings)
    device = general_device(network_device)
    noise = NoiseField(device, settings.seed)
    if settings.method == MethodName.OPTIMIZE:
        info = find_painting(style)
        loss = _perceptual_loss(info.path, settings, device)
        return info, lambda: Optimize(loss, noise, settings.iterations)
    info = find_style(style)
    brush = Brush(load_style(info), network_device, choose_precision(settings, network_device))
    return info, lambda: _WITH_A_NETWORK[settings.method](brush, noise)


def _perceptual_loss(path: Path, settings: Settings, device: torch.device) -> PerceptualLoss:
    painting = to_tensor(read_picture(path, _PAINTING_SIZE), device)
    return PerceptualLoss(VggFeatures(vgg_weights(settings), settings.vgg, device.type == "cpu").to(device), painting)
