"""A frame seen from anywhere along the line through its eyes."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from ..errors import StereoStyleError
from ..filters import resized
from ..frame import LEFT, Frame, Pixels, View, numbered_view
from ..geometry.correspondence import Correspondence
from ..geometry.forward import widened
from ..geometry.reproject import SKY_DEPTH, depth_tensor
from ..geometry.stereo import rig_of, rig_offset
from ..lanes import in_lanes
from ..settings import ExportSettings
from ..tensors import to_pixels, to_tensor
from .parts import Parts
from .synthesis import Layered, blended, completed, with_soft_joins

_CURVE = 12


class LightField:
    def __init__(
        self,
        frame: Frame,
        settings: ExportSettings,
        parts: Parts,
        device: torch.device,
        size: tuple[int, int] | None = None,
    ) -> None:
        """From a stereo frame with disparity, or one view with depth. `size` is that of the views to make."""
        self._frame, self._settings, self._parts = frame, settings, parts
        self._first = next(iter(frame.views.values()))
        self._size = size or frame.size
        disparities = _disparities(frame, settings.rig, device)
        self._line = _line(disparities[0], self._first, device)
        # The eyes are at 0 and 1. A single view is midway.
        places = (0.0, 1.0) if frame.is_stereo else (0.5,)
        # An opaque frame's alpha need not be moved.
        channels = 3 if all((view.color[..., 3:] == 1).all() for view in frame.views.values()) else 4
        self._sources = {
            place: Layered(
                _compressed(view.color[..., :channels], self._size, device), widened(_at_size(disparity, self._size))
            )
            for place, view, disparity in zip(places, frame.views.values(), disparities, strict=True)
        }
        # A cubic overshoots beside a lamp, and must not make light that is beyond any there was.
        extremes = [float(end) for source in self._sources.values() for end in source.image[:3].aminmax()]
        self._darkest, self._brightest = min(extremes), max(extremes)
        shift = settings.parallax_shift / 100 * frame.size[1] / (frame.border[2] - frame.border[0])
        if settings.screen_depth:
            if self._line is None:
                raise StereoStyleError(f"{frame.label}: has no depth for screen_depth. Use parallax_shift.")
            shift -= self._line[0] / settings.screen_depth + self._line[1]
        self._shift = shift * self._size[1] / frame.size[1]

    def view(self, across: float) -> View:
        """From 0, the leftmost view, to 1, the rightmost."""
        place = 0.5 + (across - 0.5) * self._settings.spread
        shift = (place - 0.5) * self._shift
        if place in self._sources and not shift and self._size == self._frame.size:
            own = list(self._frame.views.values())[int(place)]
            return View(own.color, None if self._line is None else own.depth)
        moved = [self._parts.synthesis(source, place - at, shift) for at, source in self._sources.items()]
        mixed = blended(moved, min(1, max(0, place)))
        image, disparity = with_soft_joins(completed(mixed, self._parts.inpainter_for(self._settings)))
        light = image[:3].clamp(self._darkest, self._brightest)
        color = image.new_ones(self._first.color.shape[2], *self._size)
        torch.copysign(light.abs().exp_().sub_(1).div_(_CURVE), light, out=color[:3])
        color[3 : len(image)] = image[3:].clamp(0, 1)
        return View(to_pixels(color, half=self._first.color.itemsize == 2), self._depth(disparity))

    def _depth(self, disparity: Tensor) -> Pixels | None:
        if self._line is None:
            return None
        nearness = (disparity * (self._frame.size[1] / self._size[1]) - self._line[1]) / self._line[0]
        return to_pixels(nearness.reciprocal().where(nearness * abs(self._line[0]) > 0.01, SKY_DEPTH))[..., 0]


def with_views(frame: Frame, settings: ExportSettings, parts: Parts, device: torch.device) -> Frame:
    count, field = settings.views or 2, LightField(frame, settings, parts, device)
    made = in_lanes(lambda index: field.view(index / (count - 1)), range(count), device)
    views = {numbered_view(index): view for index, view in made.items()}
    # What was at the edge of the data window may have moved out of it.
    covered = {"dataWindow": frame.metadata["displayWindow"]} if frame.window else {}
    return dataclasses.replace(frame, views=views, metadata={**frame.metadata, **covered})


def _disparities(frame: Frame, rig: Mapping[str, Any], device: torch.device) -> list[Tensor]:
    """At each view's pixels, from the left eye to the right."""
    first, *others = frame.views.values()
    if len(others) > 1:
        raise StereoStyleError(f"{frame.label}: has {len(frame.views)} views already. New ones come from one or two.")
    if others and first.disparity is not None and others[0].disparity is not None:
        return [to_tensor(first.disparity, device, 0), -to_tensor(others[0].disparity, device, 0)]
    if first.depth is None:
        raise StereoStyleError(f"{frame.label}: has one view and no depth to make others from. Give --depth-from.")
    return [rig_offset(rig_of(frame, rig), LEFT, depth_tensor(first.depth, device))]


def _line(disparity: Tensor, view: View, device: torch.device) -> tuple[float, float] | None:
    """The a and b of disparity = a / Z + b. None without depth, or if that does not describe it."""
    if view.depth is None:
        return None
    nearness = depth_tensor(view.depth[::3, ::3], device).reciprocal().flatten().double()
    values = disparity[0, ::3, ::3].flatten().double()
    slope = ((nearness - nearness.mean()) * values).mean() / nearness.var(correction=0)
    constant = values.mean() - slope * nearness.mean()
    explains = (slope * nearness + constant - values).square().mean() < 0.1 * values.var(correction=0)
    return (float(slope), float(constant)) if explains else None


def _compressed(pixels: Pixels, size: tuple[int, int], device: torch.device) -> Tensor:
    """Light on a scale like a display's, but without a top. On it, edges and highlights do not ring when resampled."""
    color = to_tensor(pixels, device)
    color[:3] = color[:3].abs().mul_(_CURVE).log1p_().copysign_(color[:3])
    return resized(color, size)


def _at_size(disparity: Tensor, size: tuple[int, int]) -> Tensor:
    return Correspondence(disparity, torch.ones_like(disparity[:1], dtype=torch.bool)).resized(size).offset
