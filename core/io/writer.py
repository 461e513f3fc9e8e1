"""Painted frames, written as multi-view EXR under Nuke's names."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import StereoStyleError
from ..frame import LEFT, RIGHT, Frame, Pixels
from .exr import read_headers, write_exr
from .pattern import Pattern

# The header attribute that says what painted a frame, and marks the file as ours to replace.
RECORD = "stereostyle"
# These describe the input's layout, or channels that are not written.
_DROPPED = {"channels", "chunkCount", "lineOrder", "multiView", "name", "preview", "tiles", "version", "view"}
_DROPPED_PREFIXES = ("cryptomatte/", "Blender")


def read_record(path: Path) -> dict[str, Any] | None:
    """What painted a file, or None if StereoStyle did not."""
    try:
        return dict(json.loads(read_headers(path)[0].header[RECORD]))
    except (StereoStyleError, KeyError, ValueError, TypeError):
        return None


class Output:
    def __init__(self, target: str | Path, hero: str = LEFT) -> None:
        # The first is the file's default view, which is what a 2D viewer shows.
        self._eyes = [LEFT, RIGHT] if hero == LEFT else [RIGHT, LEFT]
        self.pattern = Pattern(Path(target).expanduser())
        if self.pattern.path.suffix.lower() != ".exr":
            raise StereoStyleError(f"{target}: is not an EXR name. Give a name such as painted.####.exr.")

    def check(self, numbers: list[int], inputs: Iterable[Path]) -> None:
        """Refuse a run that would replace anything but frames that StereoStyle painted earlier."""
        if len(numbers) > 1 and not self.pattern.has_frames:
            raise StereoStyleError(f"{self.pattern}: is one name for {len(numbers)} frames. Put #### in it.")
        sources = {path.resolve() for path in inputs}
        for path in {path for number in numbers for path in self._paths(number, (LEFT, RIGHT)).values()}:
            if path.resolve() in sources:
                raise StereoStyleError(f"{path}: is part of the input. Choose another output name.")
            # Farm managers claim a frame by leaving an empty file.
            if path.exists() and path.stat().st_size and read_record(path) is None:
                raise StereoStyleError(f"{path}: exists, and StereoStyle did not paint it. Choose another output name.")

    def write(self, frame: Frame, record: Mapping[str, Any]) -> list[Path]:
        header = {
            name: value
            for name, value in frame.metadata.items()
            if name not in _DROPPED and not name.startswith(_DROPPED_PREFIXES)
        } | {RECORD: json.dumps(record)}
        if frame.stamp:
            header["Note"] = dataclasses.replace(frame.stamp, separate_geometry=False).to_note()
        paths = self._paths(frame.number, [view or LEFT for view in frame.views])
        if frame.is_stereo and not self.pattern.has_views:
            hero, other = self._eyes
            channels = _channels(frame, hero, f"{hero}.") | _channels(frame, other, f"{other}.", f"{other}.")
            write_exr(paths[LEFT], header | {"multiView": self._eyes}, channels)
            return [paths[LEFT]]
        for view in frame.views:
            write_exr(paths[view or LEFT], header | ({"view": view} if view else {}), _channels(frame, view))
        return list(paths.values())

    def _paths(self, number: int, views: Iterable[str]) -> dict[str, Path]:
        return {view: self.pattern.for_view(view).for_frame(number) for view in views}


def _channels(frame: Frame, name: str, infix: str = "", color_prefix: str = "") -> dict[str, Pixels]:
    view = frame.views[name]
    letters = "RGBA"[: view.color.shape[2]]
    channels = {color_prefix + letter: view.color[..., i] for i, letter in enumerate(letters)}
    if view.beauty is not None:
        channels |= {f"beauty.{infix}{letter}": view.beauty[..., i] for i, letter in enumerate(letters)}
    channels |= {f"{mask}.{infix}A": pixels for mask, pixels in view.masks.items()}
    if view.depth is not None:
        channels[f"depth.{infix}Z"] = view.depth.astype(np.float32, copy=False)
    for prefix, axes, offset in (
        (f"backward.{infix}", "uv", view.backward),
        (f"forward.{infix}", "uv", view.forward),
        (f"disparity{name[:1].upper()}.", "xy", view.disparity),
    ):
        if offset is not None:
            # Nuke counts y upward.
            channels[prefix + axes[0]], channels[prefix + axes[1]] = offset[..., 0], -offset[..., 1]
    return channels
