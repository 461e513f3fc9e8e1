"""What a file's channel names mean: which view, which layer, which pass."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from numpy.typing import NDArray

from ..errors import StereoStyleError
from ..frame import LEFT, MONO, RIGHT
from ..window import Window
from .part import Part

T = TypeVar("T")

ONE_CHANNEL = ("", ".x", ".r", ".y", ".v", ".a", ".z")
TWO_CHANNELS = (".u .v", ".x .y", ".r .g")
_BLENDER_COMPOSITE = "Composite"
_BEAUTIES = ("combined.", "", "rgba.", "rgb.", "image.", "beauty.", "c.")
_SPELLED_OUT = {"red": "r", "green": "g", "blue": "b", "alpha": "a"}


@dataclass(frozen=True, eq=False)
class Plane:
    """One channel, with its part's header."""

    header: dict[str, Any]
    # None when only the header was read.
    pixels: NDArray[Any] | None

    @property
    def window(self) -> Window:
        return Window.of(self.header["dataWindow"])

    def on(self, window: Window, extend: bool = False) -> NDArray[Any]:
        assert self.pixels is not None
        return self.window.moved(self.pixels, window, extend)


Planes = dict[str, Plane]


def channels_by_view(parts: Sequence[Part], file_view: str | None = None) -> dict[str, Planes]:
    """Each view's channels, named without the view. `file_view` is the eye that the file's name gives."""
    views: dict[str, Planes] = {view: {} for view in map(_view_name, parts[0].header.get("multiView", []))}
    # As in Nuke, parts lend their names only to a file whose channels have no layers.
    has_layers = any("." in name for part in parts for name in part.channel_names)
    for index, part in enumerate(parts):
        for channel in part.channel_names:
            view, name = _split_view(channel, part.header)
            planes = views.setdefault(_view_name(view), {})
            layer = re.sub(f"^{re.escape(view)}([._]|$)|[._]{re.escape(view)}$", "", part.header.get("name", ""))
            if layer and (name in planes or (index and not has_layers and "R" in planes)):
                name = f"{layer}.{name}"
            planes[name] = Plane(part.header, part.pixels.get(channel))
    views = {view: planes for view, planes in views.items() if planes}
    if len(views) > 1:
        # Channels that belong to no view, such as disparity's, go with the first.
        shared = views.pop(MONO, {})
        next(iter(views.values())).update(shared)
    return {file_view: views.popitem()[1]} if file_view and len(views) == 1 else views


def _view_name(view: str) -> str:
    return view.lower() if view.lower() in (LEFT, RIGHT) else view


def _split_view(channel: str, header: Mapping[str, Any]) -> tuple[str, str]:
    *path, component = channel.split(".")
    listed = header.get("multiView", [])
    view = header.get("view", listed[0] if listed else MONO)
    if path and path[-1] in (view, *listed):
        view = path.pop()
    elif path and path[0] in listed and len(listed) > 1:
        # Nuke puts the view first, where the specification has it last.
        view = path.pop(0)
    return view, ".".join([*path, component])


def _plain(name: str) -> str:
    layer, dot, component = name.lower().rpartition(".")
    return layer + dot + _SPELLED_OUT.get(component, component)


def view_layers(names: Collection[str]) -> list[str]:
    """Blender's view layers in a file. Its compositor's output counts only when there is nothing else."""
    by_beauty, by_depth = (
        [n.removesuffix(end) for n in names if n.endswith(end)] for end in (".Combined.R", ".Depth.Z")
    )
    layers = by_beauty or by_depth
    return [layer for layer in layers if layer != _BLENDER_COMPOSITE] or layers


def named(channels: Mapping[str, T], name: str, endings: Sequence[str], layer: str | None, source: str) -> list[T]:
    """By a whole name or the end of one, with the first of the `endings` that is there."""
    ours = [n for n in channels if n.startswith(f"{layer}.")] or list(channels)
    for group in endings:
        matches = [
            [n for n in ours if _plain(n) == wanted] or [n for n in ours if _plain(n).endswith(f".{wanted}")]
            for wanted in (_plain(name + ending) for ending in group.split(" "))
        ]
        if len(matches[0]) > 1:
            raise StereoStyleError(f"{source}: {name!r} could be {' or '.join(matches[0])}. Give the whole name.")
        if all(matches):
            return [channels[found[0]] for found in matches]
    raise StereoStyleError(f"{source}: has no channel {name!r}. It has: {', '.join(ours) or 'no others'}.")


class Layer:
    """One view's channels in the chosen view layer, found by their usual names."""

    def __init__(self, planes: Planes, layer: str | None, source: str) -> None:
        layers = view_layers(planes)
        if layer is None and len(layers) > 1:
            raise StereoStyleError(f"{source}: holds the view layers {', '.join(layers)}. Choose one with --layer.")
        if layer is not None and layers and layer not in layers:
            raise StereoStyleError(f"{source}: has no view layer {layer!r}. It holds: {', '.join(layers)}.")
        self.planes, self.source, self.name = planes, source, layer or next(iter(layers), None)
        prefix = f"{self.name}." if layers else ""
        self._ours = {_plain(n.removeprefix(prefix)): plane for n, plane in planes.items() if n.startswith(prefix)}
        self._color_layer = None if layers else layer

    def first_of(self, *spellings: str) -> list[Plane]:
        complete = (names for names in map(str.split, spellings) if all(name in self._ours for name in names))
        return [self._ours[name] for name in next(complete, [])]

    def named(self, name: str, endings: Sequence[str]) -> list[Plane]:
        return named(self.planes, name, endings, self.name, self.source)

    def color(self) -> list[Plane]:
        """Three planes or four, or none."""
        layers = [name.rpartition(".")[0] for name in self.planes if _plain(name).endswith(".r")]
        layers = [name for name in layers if "crypto" not in name.lower()]
        groups = [f"{self._color_layer.lower()}."] if self._color_layer else _BEAUTIES
        if found := self._color_in(groups):
            return found
        if self._color_layer:
            raise StereoStyleError(
                f"{self.source}: has no layer {self._color_layer!r}. It holds: {', '.join(layers) or 'none'}."
            )
        if len(layers) > 1 and not self.name:
            raise StereoStyleError(f"{self.source}: holds the layers {', '.join(layers)}. Choose one with --layer.")
        return self._color_in([f"{name.lower()}." for name in layers]) or self.first_of("y y y a", "y y y")

    def _color_in(self, groups: Sequence[str]) -> list[Plane]:
        return self.first_of(*(f"{g}r {g}g {g}b {alpha}" for g in groups for alpha in (f"{g}a", "a", "")))
