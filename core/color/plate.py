"""The colour rule: networks see what a viewer sees, and all that a display cannot show goes around them."""

import dataclasses

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import luma
from ..frame import Frame, Pixels
from ..tensors import to_pixels, to_tensor
from .view import Srgb, ViewTransform

_FILL_CELL = 16
_BAND_PIXELS = 1 << 18
# Below about this alpha, a pixel's own colour is mostly render noise and the fill takes over.
_FAINT_ALPHA = 0.02


class Plate:
    """One view's colour, on its way to the networks and back."""

    def __init__(self, color: Pixels, view: ViewTransform, device: torch.device) -> None:
        self._color, self._view, self._device = color, view, device
        light, alpha = self._split(color)
        # (3, H, W) in 0..1, and not premultiplied.
        self.display = view.to_display(light if alpha is None else _unpremultiplied(light, alpha, view.white))

    def with_paint(self, paint: Tensor, strength: Tensor | float) -> Pixels:
        """The colour with `paint` in place of `display`, in its own precision and with its own alpha."""
        strength = torch.as_tensor(strength, dtype=torch.float32, device=self._device)
        if not strength.any():
            return self._color
        result, (height, width) = self._color.copy(order="K"), self._color.shape[:2]
        # In bands that stay in a CPU's cache.
        band = max(1, _BAND_PIXELS // width) if self._device.type == "cpu" else height
        for rows in (slice(top, top + band) for top in range(0, height, band)):
            painted = self._painted(rows, paint[:, rows], strength[:, rows] if strength.dim() else strength)
            result[rows, :, :3] = to_pixels(painted, half=self._color.itemsize == 2)
        return result

    def _painted(self, rows: slice, paint: Tensor, strength: Tensor) -> Tensor:
        (light, alpha), display = self._split(self._color[rows]), self.display[:, rows]
        cover: Tensor | float = 1.0 if alpha is None else alpha
        carried = _highlights(light, cover, self._view.white)
        if strength.min() < 1:
            # With whatever the view's round trip loses, so that the result nears the input as strength falls.
            carried = (light - self._view.to_linear(display) * cover).lerp_(carried, strength)
            paint = display.lerp(paint.clamp(0, 1), strength)
        painted = self._view.to_linear(paint).mul_(cover).add_(carried)
        return painted.where(strength > 0, light) if strength.dim() else painted

    def _split(self, color: Pixels) -> tuple[Tensor, Tensor | None]:
        """The light, and the alpha unless all is opaque."""
        channels = to_tensor(color, self._device)
        is_opaque = len(channels) == 3 or channels[3].min() >= 1
        return channels[:3], None if is_opaque else channels[3:].clamp_(0, 1)


def seen_under(frame: Frame, view: ViewTransform, device: torch.device) -> Frame:
    """A picture that was read as sRGB, as the light that shows it under another view."""
    if type(view) is Srgb and view.white == 1:
        return frame

    def light(color: Pixels) -> Pixels:
        channels = to_tensor(color, device)
        alpha = channels[3:].prod(0)
        channels[:3] = view.to_linear(Srgb().to_display(channels[:3] / alpha.clamp(min=1e-6))) * alpha
        return to_pixels(channels)

    views = {name: dataclasses.replace(each, color=light(each.color)) for name, each in frame.views.items()}
    return dataclasses.replace(frame, views=views)


def _highlights(light: Tensor, cover: Tensor | float, white: float) -> Tensor:
    """What is above white. A lamp or a glow keeps its colour; a sunlit surface would stain the paint with it."""
    excess = (light - cover * white).clamp_(min=0)
    is_surface = (excess.amax(0, keepdim=True) / (-2 * white)).add_(1.5).clamp_(0, 1).mul_(cover)
    return excess.lerp_(luma(excess), is_surface)


def _unpremultiplied(light: Tensor, alpha: Tensor, white: float) -> Tensor:
    """Straight colour, continued smoothly into transparent areas so that the network paints no outline there."""
    covered = torch.cat([torch.minimum(light.clamp(min=0), alpha * white), alpha])
    cells = F.avg_pool2d(covered[None], _FILL_CELL, ceil_mode=True)
    for _ in range(3):
        cells = F.avg_pool2d(cells, 3, 1, 1)
    fill = (cells[:, :3] + 0.18e-4) / (cells[:, 3:] + 1e-4)
    fill = F.interpolate(fill, scale_factor=_FILL_CELL, mode="bilinear")[0, :, : light.shape[1], : light.shape[2]]
    share = (_FAINT_ALPHA - alpha).clamp_(min=0)
    return (covered[:3] + share * fill) / (alpha + share)
