"""What a file's channel names mean: which view, which layer, which pass."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import StereoStyleError
from ..frame import MONO
from .exr import Part

# A channel's part and its name there.
Address = tuple[int, str]

_BLENDER_COMPOSITE = "Composite"


@dataclass(frozen=True)
class ViewChannels:
    color: list[Address]
    depth: list[Address]
    # Blender's four Vector channels, or Nuke's two backward and two forward ones.
    vector: list[Address]
    nuke_motion: list[Address]
    others: dict[str, Address]


def channels_by_view(parts: Sequence[Part], file_view: str | None = None) -> dict[str, dict[str, Address]]:
    """Each view's channels, named without the view. `file_view` is the eye that the file's name gives."""
    views: dict[str, dict[str, Address]] = {}
    for index, part in enumerate(parts):
        for name in part.channel_names:
            view, short_name = _split_view(name, part.header, has_part_names=len(parts) > 1)
            views.setdefault(view.lower(), {})[short_name] = index, name
    if len(views) > 1:
        # Channels that belong to no view, such as a disparity part, say nothing about the pictures.
        views.pop(MONO, None)
    if file_view and len(views) == 1:
        return {file_view: views.popitem()[1]}
    return dict(sorted(views.items()))


def _split_view(channel: str, header: Mapping[str, Any], has_part_names: bool) -> tuple[str, str]:
    *path, component = channel.split(".")
    listed = header.get("multiView", [])
    view = header.get("view", listed[0] if listed else MONO)
    if not path and has_part_names:
        path = [piece for piece in re.split("[._]", header.get("name", "")) if piece not in (view, "")]
    elif path and path[-1] in (view, *listed):
        view = path.pop()
    elif path and path[0] in listed and len(listed) > 1:
        # Nuke puts the view first, where the specification has it last.
        view = path.pop(0)
    return view, ".".join([*path, component])


def view_layers(names: Collection[str]) -> list[str]:
    """Blender's view layers in a file. Its compositor's output counts only when there is nothing else."""
    by_beauty, by_depth = (
        [n.removesuffix(end) for n in names if n.endswith(end)] for end in (".Combined.R", ".Depth.Z")
    )
    layers = by_beauty or by_depth
    return [layer for layer in layers if layer != _BLENDER_COMPOSITE] or layers


def choose_channels(channels: dict[str, Address], layer: str | None, source: str) -> ViewChannels:
    layers = view_layers(channels)
    if layer is None and len(layers) > 1:
        raise StereoStyleError(f"{source}: holds the view layers {', '.join(layers)}. Choose one with --layer.")
    if layer is not None and layer not in layers:
        raise StereoStyleError(f"{source}: has no view layer {layer!r}. It holds: {', '.join(layers) or 'none'}.")
    prefix = f"{layer or layers[0]}." if layers else ""
    ours = {name.removeprefix(prefix).lower(): address for name, address in channels.items() if name.startswith(prefix)}

    def first_of(*spellings: str) -> list[Address]:
        complete = (names for names in map(str.split, spellings) if all(name in ours for name in names))
        return [ours[name] for name in next(complete, [])]

    groups = ("combined.", "", "rgba.", "rgb.", "image.")
    color = first_of(
        *(" ".join(group + letter for letter in letters) for group in groups for letters in ("rgba", "rgb"))
    )
    depth = first_of("depth.z", "depth.v", "z")
    vector = first_of("vector.x vector.y vector.z vector.w")
    nuke_motion = first_of("backward.u backward.v forward.u forward.v")
    taken = {*color, *depth, *vector, *nuke_motion}
    return ViewChannels(color, depth, vector, nuke_motion, {n: at for n, at in channels.items() if at not in taken})
