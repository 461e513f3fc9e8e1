"""Art direction: where each style's paint goes, how strongly, and in whose colours."""

import dataclasses
from collections.abc import Iterable

import torch
from torch import Tensor

from .canvas import Canvas
from .choices import Bits
from .defocus import blur_circle, defocused
from .device import choose_device, general_device
from .filters import luma, resized
from .frame import Frame, Pixels
from .geometry.reproject import depth_tensor
from .mattes.coverage import Coverage
from .settings import Settings
from .tensors import to_pixels, to_tensor


def in_own_colors(paint: Tensor, picture: Tensor) -> Tensor:
    """The paint's light and dark in the picture's hues, which are weakened only where they would not fit."""
    tone, chroma = luma(paint), picture - luma(picture)
    room = torch.where(chroma > 0, 1 - tone, tone) / chroma.abs().clamp_(min=1e-6)
    return chroma.mul_(room.amin(0).clamp_(0, 1)).add_(tone)


class Finish:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._device = settings, general_device(choose_device(settings))
        self._is_half = settings.bits != Bits.FLOAT
        self._mattes = [Coverage(matte, settings, self._device) for matte in settings.mattes]

    def frame(self, canvas: Canvas) -> Frame:
        colors, links = self.colors(canvas, canvas.plates), canvas.to_other_eye if canvas.frame.is_stereo else {}
        views = {
            name: dataclasses.replace(
                view,
                color=colors[name],
                backward=self._stored(view.backward),
                forward=self._stored(view.forward),
                disparity=to_pixels(links[name].offset, self._is_half) if links else None,
                position=None,
                beauty=view.color if self._settings.beauty else None,
                masks=self._masks(canvas, name) if self._settings.masks else {},
            )
            for name, view in canvas.frame.views.items()
        }
        return dataclasses.replace(canvas.frame, views=views, is_painted=True)

    def colors(self, canvas: Canvas, views: Iterable[str]) -> dict[str, Pixels]:
        """Scene-linear."""
        settings, frame = self._settings, canvas.frame
        covers = [(each.matte, each.of(frame, canvas.to_other_eye)) for each in self._mattes]
        colors = {}
        for name in views:
            plate, paint = canvas.plates[name], canvas.layers[settings.style].paint[name]
            strength: Tensor | float = 1.0
            for matte, cover in covers:
                strength = strength + (matte.strength - strength) * cover[name]
                if matte.style:
                    paint = paint.lerp(canvas.layers[matte.style].paint[name], cover[name])
            if settings.keep_colors:
                paint = paint.lerp(in_own_colors(paint, plate.display), settings.keep_colors)
            if frame.stamp and frame.stamp.aperture and (depth := frame.views[name].depth) is not None:
                paint = defocused(
                    paint, plate.display, blur_circle(frame.stamp, name, depth_tensor(depth, self._device))
                )
            colors[name] = plate.with_paint(paint, strength * settings.strength_at(frame.number))
        return colors

    def _masks(self, canvas: Canvas, view: str) -> dict[str, Pixels]:
        none = torch.zeros(1, *canvas.frame.size)
        masks = {
            "occlusion": (~canvas.to_other_eye[view].visible).float() if canvas.to_other_eye else none,
            "history": resized(canvas.layers[self._settings.style].history.get(view, none), canvas.frame.size),
        }
        return {name: to_pixels(mask.clamp(0, 1), half=True)[..., 0] for name, mask in masks.items()}

    def _stored(self, offset: Pixels | None) -> Pixels | None:
        return None if offset is None else to_pixels(to_tensor(offset, torch.device("cpu")), self._is_half)
