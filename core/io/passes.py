"""Depth, motion and disparity, from any program's channels to a View's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..choices import DepthKind
from ..errors import StereoStyleError
from ..frame import Pixels
from ..settings import Passes
from ..window import Window
from .channels import ONE_CHANNEL, TWO_CHANNELS, Layer, Plane
from .part import WHITE_LEVEL


@dataclass(frozen=True)
class Pass:
    planes: Sequence[Plane] = ()
    # What each is multiplied by.
    factors: Sequence[float] = ()

    def pixels(self, window: Window) -> Pixels | None:
        if not self.planes:
            return None
        pixels = interleaved(np.stack([plane.on(window) for plane in self.planes]))
        for channel, factor in enumerate(self.factors[: pixels.shape[2]]):
            if factor != 1:
                with np.errstate(all="ignore"):
                    pixels[..., channel] *= factor
        return pixels


def interleaved(planes: NDArray[Any]) -> Pixels:
    """(C, H, W) as floats indexed (H, W, C). They stay planar in memory, as tensors and EXR channels are."""
    return (planes if planes.dtype.kind == "f" else planes.astype(np.float32)).transpose(1, 2, 0)


def find_depth(layer: Layer, settings: Passes) -> Pass:
    if settings.depth_channel:
        return Pass(layer.named(settings.depth_channel, ONE_CHANNEL))
    usual = layer.first_of("depth.z", "depth.v", "z", "depth", "depth.r", "depth.x", "pz", "pz.z", "vrayzdepth")
    return Pass(usual or (_alone(layer, "y", "r") if settings.depth_from else []))


def find_motion(layer: Layer, settings: Passes) -> tuple[Pass, Pass]:
    """Backward and forward. Every program counts y upward."""
    scale, names = settings.motion_scale, (settings.backward_channel, settings.forward_channel)
    if not any(names) and (vector := layer.first_of("vector.x vector.y vector.z vector.w")):
        # Blender's second pair points from the next frame to this one.
        return Pass(vector[:2], (scale, -scale)), Pass(vector[2:], (-scale, scale))
    backward, forward = (
        layer.named(name, TWO_CHANNELS) if name else [] if any(names) else layer.first_of(f"{way}.u {way}.v")
        for name, way in zip(names, ("backward", "forward"), strict=True)
    )
    if settings.motion_from and not (backward or forward):
        forward = _alone(layer, "u v", "x y", "r g")
    return Pass(backward, (scale, -scale)), Pass(forward, (scale, -scale))


def find_disparity(layers: Mapping[str, Layer], view: str, settings: Passes) -> Pass:
    """Nuke's disparityL and disparityR may lie in either view."""
    stem = (settings.disparity_channel or "disparity").lower() + view[:1]
    planes = next(filter(None, (each.first_of(f"{stem}.x {stem}.y") for each in layers.values())), [])
    if not planes and view in layers:
        if settings.disparity_channel:
            planes = layers[view].named(settings.disparity_channel, (*TWO_CHANNELS, *ONE_CHANNEL))
        elif settings.disparity_from:
            planes = _alone(layers[view], "x y", "y", "z", "r")
    scale = settings.disparity_scale * (planes[0].header.get(WHITE_LEVEL, 1) if planes else 1)
    return Pass([*planes, *planes][:2], (scale, -scale if len(planes) == 2 else 0))


def _alone(layer: Layer, *spellings: str) -> list[Plane]:
    """The pass in a file that holds nothing else."""
    if planes := layer.first_of(*spellings):
        return planes
    if len(layer.planes) != len(spellings[0].split()):
        raise StereoStyleError(f"{layer.source}: holds {', '.join(layer.planes)}. Name the channel to use.")
    return list(layer.planes.values())


def planar_depth(depth: Pass, window: Window, settings: Passes, source: str) -> Pixels | None:
    if (stored := depth.pixels(window)) is None:
        return None
    if settings.depth_kind == DepthKind.PLANAR:
        return stored[..., 0]
    values, header = stored[..., 0].astype(np.float32), depth.planes[0].header
    if settings.depth_kind == DepthKind.INVERSE:
        return np.divide(1, values, out=np.zeros_like(values), where=values > 1e-10)
    if not (degrees := settings.field_of_view or header.get("CameraFov")):
        raise StereoStyleError(f"{source}: depth as distance needs the camera's angle. Give --field-of-view.")
    display = Window.of(header["displayWindow"])
    focal_length = display.size[1] / 2 / math.tan(math.radians(degrees) / 2)
    x, y = (
        (np.arange(window[axis], window[axis + 2] + 1, dtype=np.float32) - (display[axis] + display[axis + 2]) / 2)
        / focal_length
        for axis in (0, 1)
    )
    slant = np.sqrt(1 + x**2 + (y[:, None] / header.get("pixelAspectRatio", 1)) ** 2)
    # The sky is no nearer at the corners.
    return np.where(values < 1e10, values / slant, values).astype(np.float32)
