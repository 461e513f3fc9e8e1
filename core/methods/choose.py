"""From settings and a style's name to a method that is ready to paint."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from ..catalog import find_painting, find_style
from ..choices import MethodName
from ..device import choose_device, choose_precision, general_device
from ..errors import StereoStyleError
from ..io.pictures import read_picture
from ..networks.brush import Brush
from ..networks.noise import NoiseField
from ..networks.style_file import load_style
from ..settings import Settings
from ..tensors import to_tensor
from ..views.parts import Painter, Parts
from .base import Method
from .independent import Independent
from .locked import Locked
from .middle import Middle
from .reproject import Reproject

# Starts a method with no memories, given the width after which the picture repeats, if it does.
Starter = Callable[[float | None], Method]

_PAINTING_SIZE = 512


def prepare_method(settings: Settings, style: str, parts: Parts) -> Starter:
    method, network_device = settings.method, choose_device(settings)
    device = general_device(network_device)

    def noise(period: float | None) -> NoiseField:
        return NoiseField(device, settings.seed, period)

    def alone(painter: Painter) -> Method:
        if method == MethodName.INDEPENDENT:
            return Independent(painter)
        return Reproject(painter, parts.synthesis, parts.inpainter_for(settings), settings.hero)

    is_single_image = method in (MethodName.INDEPENDENT, MethodName.REPROJECT)
    if (own := parts.painter) and style == settings.style:
        if not is_single_image:
            raise StereoStyleError(f"A painter of your own cannot serve {method}. Use reproject or independent.")
        return lambda _: alone(_checked(own))
    if method == MethodName.OPTIMIZE:
        return _optimizer(find_painting(style).path, settings, noise, device)
    brush = Brush(load_style(find_style(style)), network_device, choose_precision(settings, network_device))
    if is_single_image:
        return lambda period: alone(lambda picture: brush(picture, noise(period).on_screen(picture.shape[1:])))
    return lambda period: (Locked if method == MethodName.LOCKED else Middle)(brush, noise(period))


def _checked(painter: Painter) -> Painter:
    @torch.no_grad()
    def paint(picture: Tensor) -> Tensor:
        result = torch.as_tensor(painter(picture.clone())).to(picture)
        if result.shape != picture.shape:
            raise StereoStyleError(
                f"The painter gave {tuple(result.shape)} for {tuple(picture.shape)}. Keep the shape."
            )
        return result.nan_to_num().clamp(0, 1)

    return paint


def _optimizer(
    path: Path, settings: Settings, noise: Callable[[float | None], NoiseField], device: torch.device
) -> Starter:
    # The Hugging Face client is slow to load, and no other method needs it.
    from ..perception.chen_losses import PerceptualLoss
    from ..perception.download import vgg_weights
    from ..perception.vgg import VggFeatures
    from .optimize import Optimize

    painting = to_tensor(read_picture(path, _PAINTING_SIZE), device)
    loss = PerceptualLoss(VggFeatures(vgg_weights(settings), settings.vgg, device.type == "cpu").to(device), painting)
    return lambda period: Optimize(loss, noise(period), settings.iterations)
