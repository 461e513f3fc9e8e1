"""Mattes that come as channels of the render, or as pictures of their own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import StereoStyleError
from ..frame import MONO, Pixels
from ..io.channels import channels_by_view
from ..io.exr import read_parts
from ..io.pattern import Pattern
from ..io.pictures import read_matte_picture
from ..io.reader import find_files


def named_channel(channels: Mapping[str, NDArray[Any]], name: str, layer: str | None, source: str) -> Pixels:
    """By its whole name or the end of it, or by the name of a pass, whose first channel is meant."""
    ours = {n: pixels for n, pixels in channels.items() if not layer or n.startswith(f"{layer}.")}
    for ending in ("", ".x", ".r", ".y", ".v", ".a"):
        wanted = (name + ending).lower()
        found = [n for n in ours if n.lower() == wanted] or [n for n in ours if n.lower().endswith(f".{wanted}")]
        if len(found) > 1:
            raise StereoStyleError(f"{source}: {name!r} could be {' or '.join(found)}. Give the whole name.")
        if found:
            return np.asarray(ours[found[0]], np.float32)
    raise StereoStyleError(f"{source}: has no channel {name!r}. It has: {', '.join(ours) or 'no others'}.")


class MatteFiles:
    def __init__(self, pattern: str, channel: str | None) -> None:
        self._pattern, self._channel = Pattern(Path(pattern).expanduser()), channel
        self._files = find_files(self._pattern)

    def all_paths(self) -> list[Path]:
        return [path for files in self._files.values() for path in files.values()]

    def paths(self, number: int) -> dict[str | None, Path]:
        """By view. A name with no frame number in it serves every frame."""
        if not self._pattern.has_frames:
            return {view: next(iter(files.values())) for view, files in self._files.items()}
        if any(number not in files for files in self._files.values()):
            raise StereoStyleError(f"{self._pattern}: frame {number} of the matte is missing. Render it.")
        return {view: files[number] for view, files in self._files.items()}

    def read(self, number: int) -> dict[str, Pixels]:
        """By view, (H, W)."""
        mattes = {}
        for file_view, path in self.paths(number).items():
            for view, channels in self._channels(path, file_view).items():
                name = self._channel or (next(iter(channels)) if len(channels) == 1 else "R")
                mattes[view] = named_channel(channels, name, None, str(path))
        return mattes

    def _channels(self, path: Path, file_view: str | None) -> dict[str, dict[str, NDArray[Any]]]:
        if path.suffix.lower() != ".exr":
            return {file_view or MONO: read_matte_picture(path)}
        parts = read_parts(path)
        return {
            view: {name: parts[part].pixels[channel] for name, (part, channel) in channels.items()}
            for view, channels in channels_by_view(parts, file_view).items()
        }
