"""A render on disk, read a frame at a time."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..errors import StereoStyleError
from ..frame import LEFT, RIGHT, Frame, Pixels, View
from ..settings import Source
from ..stamp import GEOMETRY_FOLDER, Stamp
from ..timeline import format_range, parse_range
from .channels import Address, ViewChannels, channels_by_view, choose_channels
from .exr import Part, read_headers, read_parts
from .pattern import Pattern

# Each file's eye, or None for a file that names its own views.
FilesByView = dict[str | None, dict[int, Path]]

_EYE_SUFFIXES = [("_L", "_R"), ("_left", "_right")]


def find_files(pattern: Pattern) -> FilesByView:
    """The files that a pattern names. Either eye's name, or the name without an eye, finds Blender's pair."""
    pairs = [(pattern.for_view(LEFT), pattern.for_view(RIGHT))] if pattern.has_views else []
    alone = pattern.on_disk()
    stem = pattern.path.stem
    for suffixes in _EYE_SUFFIXES if stem else ():
        bare = next((stem.removesuffix(suffix) for suffix in suffixes if stem.endswith(suffix)), stem)
        if bare != stem or not alone:
            left, right = (Pattern(pattern.path.with_stem(bare + suffix)) for suffix in suffixes)
            pairs.append((left, right))
    for left, right in pairs:
        if (lefts := left.on_disk()) and (rights := right.on_disk()):
            return {LEFT: lefts, RIGHT: rights}
    if not alone:
        raise StereoStyleError(f"{pattern}: no such files. Name an EXR file, or a pattern such as shot.####.exr.")
    return {None: alone}


class Render:
    def __init__(self, source: str | Path, settings: Source) -> None:
        self.pattern = Pattern(Path(source).expanduser())
        self.files = find_files(self.pattern)
        self._layer = settings.layer
        self._passes = find_files(Pattern(Path(settings.passes).expanduser())) if settings.passes else None
        self._shot_range = settings.shot_range
        self.numbers = sorted({number for files in self.files.values() for number in files})

    def paths(self) -> list[Path]:
        return [
            path for views in (self.files, self._passes or {}) for files in views.values() for path in files.values()
        ]

    def headers(self, number: int) -> dict[str | None, list[Part]]:
        return {view: read_headers(path) for view, path in self._paths_of(self.files, number).items()}

    def shot(self) -> range:
        """Every frame of the shot, whether or not it is on disk."""
        first, last = self.numbers[0], self.numbers[-1]
        if self._shot_range is not None:
            return parse_range(self._shot_range)
        if self.pattern.has_frames:
            # Stamps differ after a shot was lengthened or trimmed, and the newest one holds.
            newest = max(next(iter(self.files.values())).values(), key=lambda path: path.stat().st_mtime_ns)
            if stamp := Stamp.from_note(read_headers(newest)[0].header.get("Note"), str(newest)):
                return stamp.shot
        step = math.gcd(*(number - first for number in self.numbers)) or 1
        return parse_range(format_range(range(first, last + 1, step)))

    def require(self, numbers: Iterable[int]) -> None:
        """Fail now, rather than hours into a run, if a frame is missing."""
        for number in numbers:
            for files in (self.files, self._passes or {}):
                self._paths_of(files, number)

    def read(self, number: int) -> Frame:
        paths = self._paths_of(self.files, number)
        frame = self._read_files(paths, number, needs_color=True)
        if self._passes is not None:
            paths = self._paths_of(self._passes, number)
        elif frame.stamp and frame.stamp.separate_geometry:
            paths = {view: path.parent / GEOMETRY_FOLDER / path.name for view, path in paths.items()}
        else:
            return frame
        passes = self._read_files(paths, number, needs_color=False)
        if passes.size != frame.size or list(passes.views) != list(frame.views):
            raise StereoStyleError(f"{passes.label}: differs from {frame.label} in size or views. Render both again.")
        views = {
            name: dataclasses.replace(view, color=frame.views[name].color, others=frame.views[name].others)
            for name, view in passes.views.items()
        }
        return dataclasses.replace(frame, views=views)

    def _paths_of(self, files: FilesByView, number: int) -> dict[str | None, Path]:
        for view, paths in files.items():
            if number not in paths:
                raise StereoStyleError(
                    f"{self.pattern}: frame {number} is missing{f' for the {view} eye' if view else ''}"
                    f"{' from the passes' if files is self._passes else ''}. "
                    "Render it, or give the shot's true extent with --shot-range."
                )
        return {view: paths[number] for view, paths in files.items()}

    def _read_files(self, paths: dict[str | None, Path], number: int, needs_color: bool) -> Frame:
        views: dict[str, View] = {}
        headers = []
        for file_view, path in paths.items():
            parts = read_parts(path)
            for name, channels in channels_by_view(parts, file_view).items():
                chosen = choose_channels(channels, self._layer, str(path))
                if needs_color and not chosen.color:
                    raise StereoStyleError(f"{path}: has no R, G and B channels. Render the Combined pass into it.")
                views[name] = _assemble(parts, chosen, path)
                # The first part holds the metadata, but the colour's and Cryptomatte's own parts know theirs.
                manifests = {k: v for part in parts for k, v in part.header.items() if k.startswith("cryptomatte/")}
                headers.append(manifests | parts[0].header | parts[chosen.color[0][0] if chosen.color else 0].header)
        source = str(next(iter(paths.values())))
        return Frame(views, number, Stamp.from_note(headers[0].get("Note"), source), headers[0], source)


def _assemble(parts: Sequence[Part], chosen: ViewChannels, path: Path) -> View:
    def planes(addresses: list[Address]) -> Pixels | None:
        if any(parts[part].window != parts[0].window for part, _ in addresses):
            raise StereoStyleError(f"{path}: its parts have different data windows. Write it with one window.")
        return (
            np.stack([parts[part].pixels[name] for part, name in addresses]).transpose(1, 2, 0) if addresses else None
        )

    color, depth, motion = planes(chosen.color), planes(chosen.depth), planes(chosen.vector or chosen.nuke_motion)
    if motion is not None:
        # Both count y upward. Blender's second pair points from the next frame to this one.
        for channel in (1, 2) if chosen.vector else (1, 3):
            np.negative(motion[..., channel], out=motion[..., channel])
    return View(
        color=np.broadcast_to(np.float32(0), (*parts[0].size, 3)) if color is None else color,
        depth=None if depth is None else depth[..., 0],
        backward=None if motion is None else motion[..., :2],
        forward=None if motion is None else motion[..., 2:],
        others={name: parts[part].pixels[channel] for name, (part, channel) in chosen.others.items()},
    )
