"""A frame's views as one picture, in display colour."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .choices import Layout, Packing
from .color.plate import Plate
from .color.view import Srgb, view_transform
from .device import choose_device, general_device
from .filters import mixed, resized
from .frame import Frame, Pixels
from .io.pictures import quantized
from .lanes import in_lanes
from .linker import Linker
from .quilts import quilt_grid
from .settings import ExportSettings
from .tensors import to_pixels, to_tensor
from .views.light_field import LightField
from .views.parts import Parts
from .window import Window

# Frames for a wiggle to go there and back.
WIGGLE_PERIOD = 12
# Eric Dubois's least-squares projection for red-cyan glasses, on linear light: rows give R, G, B from both eyes.
_DUBOIS = [
    [0.437, 0.449, 0.164, -0.011, -0.032, -0.007],
    [-0.062, -0.062, -0.024, 0.377, 0.761, 0.009],
    [-0.048, -0.050, -0.017, -0.026, -0.093, 1.234],
]


class Presenter:
    def __init__(self, settings: ExportSettings, parts: Parts | None = None, keeps_alpha: bool = False) -> None:
        """Unless it `keeps_alpha`, pictures are over black."""
        self._settings, self._parts = settings, parts or Parts()
        self._device = general_device(choose_device(settings))
        stacked = settings.packing.endswith("top_bottom")
        self.layout = settings.layout or (Layout.TOP_BOTTOM if stacked else Layout.SIDE_BY_SIDE)
        self._keeps_alpha = keeps_alpha and self.layout not in (Layout.ANAGLYPH, Layout.QUILT)
        # Eyes that came squeezed into one picture go back the same way.
        as_it_came = settings.layout is None and settings.packing in (
            Packing.HALF_SIDE_BY_SIDE,
            Packing.HALF_TOP_BOTTOM,
        )
        self._squeeze = (0.5 if stacked else 2) if as_it_came else 1

    def picture(self, frame: Frame) -> Pixels:
        """(H, W, 3 or 4)."""
        if self.layout == Layout.QUILT:
            return self._quilt(frame)
        if self.layout == Layout.WIGGLE:
            return self.wiggle(frame, [frame.number])[0]
        colors = [view.color for view in frame.views.values()]
        ends = {Layout.LEFT: colors[:1], Layout.RIGHT: colors[-1:]}.get(self.layout, colors[:: max(1, len(colors) - 1)])
        eyes = [self._shown(frame, color, squeeze=self._squeeze) for color in ends]
        if self.layout == Layout.ANAGLYPH and len(eyes) == 2:
            light = torch.cat([Srgb().to_linear(eye) for eye in eyes])
            return to_pixels(Srgb().to_display(mixed(light.new_tensor(_DUBOIS), light)))
        return to_pixels(torch.cat(eyes, 1 if self.layout == Layout.TOP_BOTTOM else 2))

    def one_view(self, frame: Frame, view: str) -> Pixels:
        return to_pixels(self._shown(frame, frame.views[view].color))

    def wiggle(self, frame: Frame, moments: Sequence[int]) -> list[Pixels]:
        """The frame as a viewer who sways from side to side sees it."""
        color_at = self._viewpoints(frame)
        places = [round(0.5 - 0.5 * math.cos(2 * math.pi * moment / WIGGLE_PERIOD), 6) for moment in moments]
        pictures = {place: to_pixels(self._shown(frame, color_at(place))) for place in set(places)}
        return [pictures[place] for place in places]

    def _quilt(self, frame: Frame) -> Pixels:
        grid = quilt_grid(self._settings.quilt, len(frame.views))
        (height, width), count = grid.tile, grid.columns * grid.rows
        # Views are made at up to twice the tile's size, since more would be thrown away.
        color_at = self._viewpoints(frame, (min(frame.size[0], 2 * height), min(frame.size[1], 2 * width)))
        quilt: Any = np.zeros((grid.side, grid.side, 3), np.uint8)

        def lay(view: int) -> None:
            top, left = grid.corner(view)
            tile = self._shown(frame, color_at(view / (count - 1)), grid.tile)
            quilt[top : top + height, left : left + width] = quantized(to_pixels(tile))

        in_lanes(lay, range(count), self._device)
        return np.asarray(quilt)

    def _viewpoints(self, frame: Frame, size: tuple[int, int] | None = None) -> Callable[[float], Pixels]:
        """The colour seen from anywhere between 0, the leftmost view, and 1."""
        views = list(frame.views.values())
        if len(views) > 2:
            return lambda across: views[round(across * (len(views) - 1))].color
        field = LightField(
            with_disparity(frame, self._settings, self._device), self._settings, self._parts, self._device, size
        )
        return lambda across: field.view(across).color

    def _shown(self, frame: Frame, color: Pixels, size: tuple[int, int] | None = None, squeeze: float = 1) -> Tensor:
        """The display window, at `size` or in square pixels."""
        transform = view_transform(self._settings, self._device, frame.metadata)
        if self._keeps_alpha and color.shape[2] == 4:
            alpha = to_tensor(color[..., 3], self._device).clamp_(0, 1)
            picture = torch.cat([Plate(color, transform, self._device).display, alpha])
        else:
            picture = transform.to_display(to_tensor(color[..., :3], self._device))
        if frame.window:
            left, top, right, bottom = Window.of(frame.metadata["displayWindow"]).within(frame.window)
            _, height, width = picture.shape
            picture = picture[
                :, round(top * height) : round(bottom * height), round(left * width) : round(right * width)
            ]
        aspect = frame.pixel_aspect / squeeze
        square = round(picture.shape[1] * max(1, 1 / aspect)), round(picture.shape[2] * max(1, aspect))
        return resized(picture, size or square)


def with_disparity(frame: Frame, settings: ExportSettings, device: torch.device) -> Frame:
    """A painted frame has its own. Any other pair gets it from its depth, or an estimate."""
    if not frame.is_stereo or (frame.is_painted and all(view.disparity is not None for view in frame.views.values())):
        return frame
    links, _ = Linker(settings, device).between(frame, *frame.views)
    views = {
        name: dataclasses.replace(view, disparity=to_pixels(link.offset))
        for (name, view), link in zip(frame.views.items(), links, strict=True)
    }
    return dataclasses.replace(frame, views=views)
