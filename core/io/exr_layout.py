"""A frame as EXR parts, under the names that Nuke and Blender read."""

import dataclasses
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..choices import Bits, Compression, ExrParts
from ..frame import Frame
from ..settings import ExrOutput
from ..window import Window
from .part import WHITE_LEVEL, Part

# By layer and then by component. The colour's layer is "".
Layers = dict[str, dict[str, NDArray[Any]]]

# These describe the input's layout.
_DROPPED = {"channels", "chunkCount", "lineOrder", "multiView", "name", "preview", "tiles", "version", "view"}
_DROPPED |= {"dwaCompressionLevel", "wrapmodes", WHITE_LEVEL}
_SHARED = ("dataWindow", "displayWindow", "pixelAspectRatio", "chromaticities", "timeCode", "colorInteropID")
_CRYPTOMATTE = "cryptomatte/"
_LARGEST_HALF = 65504
_NO_VIEW = ("disparityL", "disparityR")


def exr_parts(frame: Frame, views: Sequence[str], settings: ExrOutput, attributes: Mapping[str, Any]) -> list[Part]:
    """One file's parts. The first of the `views` is its default, which is what a 2D viewer shows."""
    header = _header(frame, settings) | dict(attributes)
    data = Window.of(header["dataWindow"]) if frame.window else None
    groups = {
        (view, layer): {
            name: frame.window.moved(plane, data) if frame.window and data else plane for name, plane in planes.items()
        }
        for view in views
        for layer, planes in _layers(frame, view, settings).items()
    }
    if settings.parts == ExrParts.ONE:
        channels = {
            _joined(layer, _view_in_name(view, layer, views), name): plane
            for (view, layer), planes in groups.items()
            for name, plane in planes.items()
        }
        naming = {"multiView": list(views)} if len(views) > 1 else {"view": views[0]} if views[0] else {}
        return [Part(header | naming, list(channels), channels)]
    # Nuke takes the metadata from the first part. The library wants these in all.
    shared = {name: header[name] for name in _SHARED if name in header}
    lossless = Compression.ZIP if settings.compression.startswith("dwa") else settings.compression
    parts: list[Part] = []
    for (view, layer), planes in groups.items():
        naming = {"name": _joined(layer or "rgba", view)} | ({"view": view} if view else {})
        own = (shared if parts else header) | naming | {"compression": lossless if layer else settings.compression}
        if layer not in ("", "beauty"):
            own.pop("colorInteropID", None)
        channels = {_joined(layer, name): plane for name, plane in planes.items()}
        parts.append(Part(own, list(channels), channels))
    return parts


def _view_in_name(view: str, layer: str, views: Sequence[str]) -> str:
    is_plain = len(views) == 1 or layer in _NO_VIEW or (view == views[0] and not layer)
    return "" if is_plain else view


def _joined(*pieces: str) -> str:
    return ".".join(filter(None, pieces))


def _header(frame: Frame, settings: ExrOutput) -> dict[str, Any]:
    header = {
        name: value
        for name, value in frame.metadata.items()
        if name not in _DROPPED and not name.startswith(("Blender", _CRYPTOMATTE))
    }
    if frame.stamp:
        header["Note"] = dataclasses.replace(frame.stamp, separate_geometry=False).to_note()
    return header | (_cryptomatte_header(frame) if settings.keep_layers else {}) | {"compression": settings.compression}


def _cryptomatte_header(frame: Frame) -> dict[str, Any]:
    header = {name: value for name, value in frame.metadata.items() if name.startswith(_CRYPTOMATTE)}
    for name, value in list(header.items()):
        if name.endswith("/name"):
            header[name] = _one_piece(value)
        elif name.endswith("/manif_file"):
            # Its path is relative to the input, so it is brought inside.
            with suppress(OSError, ValueError):
                manifest = (Path(frame.source).parent / value).read_text("utf-8")
                if manifest.startswith("{"):
                    header[name.replace("manif_file", "manifest")] = manifest
                    del header[name]
    return header


def _one_piece(layer: str) -> str:
    """Nuke reads a layer, a view and a component, and no more."""
    return layer.replace(".", "_").replace(" ", "_")


def _layers(frame: Frame, name: str, settings: ExrOutput) -> Layers:
    view = frame.views[name]
    color_type: Any = {Bits.HALF: np.float16, Bits.FLOAT: np.float32}.get(settings.bits, view.color.dtype.type)
    if settings.bits == Bits.SAME and frame.is_display_referred:
        color_type = np.float16
    layers: Layers = {
        layer: dict(zip("RGBA", _typed(color, color_type).transpose(2, 0, 1), strict=False))
        for layer, color in (("", view.color), ("beauty", view.beauty))
        if color is not None
    }
    layers |= {mask: {"A": pixels} for mask, pixels in view.masks.items()}
    if view.depth is not None:
        layers["depth"] = {"Z": view.depth.astype(np.float32, copy=False)}
    disparity = None if view.disparity is None or not settings.flip_disparity else -view.disparity
    for layer, (across, up), offset in (
        ("backward", "uv", view.backward),
        ("forward", "uv", view.forward),
        (_NO_VIEW[name != next(iter(frame.views))], "xy", view.disparity if disparity is None else disparity),
    ):
        if offset is not None:
            offset = _typed(offset, np.float32 if settings.bits == Bits.FLOAT else np.float16)
            # Nuke counts y upward.
            layers[layer] = {across: offset[..., 0], up: -offset[..., 1]}
    ours = set(layers) - {""}
    for channel, plane in view.others.items() if settings.keep_layers else ():
        path, _, component = channel.rpartition(".")
        layer = _one_piece(path)
        # A lone channel would be compressed, and read, as part of the colour.
        layer = "other" if not layer and (component in "RGBA" or settings.parts == ExrParts.MANY) else layer
        while component in layers.get(layer, {}) or (layer in ours and layer != "depth"):
            layer += "_input"
        layers.setdefault(layer, {})[component] = plane
    return layers


def _typed(pixels: NDArray[Any], kind: type[np.floating[Any]]) -> NDArray[Any]:
    if kind == np.float16 and pixels.dtype != kind:
        pixels = pixels.clip(-_LARGEST_HALF, _LARGEST_HALF)
    return pixels.astype(np.float32 if kind == np.float64 else kind, copy=False)
