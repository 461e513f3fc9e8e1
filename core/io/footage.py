"""The files that a name or pattern stands for, read as each view's named planes."""

import dataclasses
import zlib
from functools import lru_cache
from itertools import count, takewhile
from pathlib import Path

from ..choices import Packing
from ..errors import StereoStyleError
from ..frame import LEFT, RIGHT, numbered_view
from ..window import Window
from .channels import Plane, Planes, channels_by_view
from .exr import read_headers, read_parts
from .part import Part
from .pattern import STILL_SUFFIXES, VIDEO_SUFFIXES, Pattern

_EYE_SUFFIXES = [("_L", "_R"), ("_left", "_right")]


def find_views(pattern: Pattern) -> dict[str | None, Pattern]:
    """Each view's own pattern. Either eye's name, or the name without an eye, finds Blender's pair."""
    names = map(numbered_view, count()) if "%V" in str(pattern) else ()
    if numbered := list(takewhile(lambda view: pattern.for_view(view).on_disk(), names)):
        return {view: pattern.for_view(view) for view in numbered}
    pairs = [(pattern.for_view(LEFT), pattern.for_view(RIGHT))] if pattern.has_views else []
    alone = pattern.on_disk()
    stem = pattern.path.stem
    for suffixes in _EYE_SUFFIXES if stem else ():
        bare = next((stem.removesuffix(suffix) for suffix in suffixes if stem.endswith(suffix)), stem)
        if bare != stem or not alone:
            left, right = (Pattern(pattern.path.with_stem(bare + suffix)) for suffix in suffixes)
            pairs.append((left, right))
    for left, right in pairs:
        if left.on_disk() and right.on_disk():
            return {LEFT: left, RIGHT: right}
    if not alone:
        raise StereoStyleError(f"{pattern}: no such files. Name a file, or a pattern such as shot.####.exr.")
    return {None: pattern}


def digest(path: Path) -> str:
    """Changes with the file's content, and not with its name or date."""
    status = path.stat()
    return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _digest(path: Path, size: int, *_: int) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{size}-{checksum:08x}"


class Footage:
    def __init__(self, source: str | Path, packing: Packing = Packing.NONE, as_data: bool = False) -> None:
        """Footage that is read `as_data` has no colour management, and one file of it may serve every frame."""
        self.pattern = Pattern(Path(source).expanduser())
        # By view, or by None for files that name their own views.
        self.patterns = find_views(self.pattern)
        self.files = {view: pattern.on_disk() for view, pattern in self.patterns.items()}
        self._packing, self._as_data = packing, as_data
        self.is_video = self.pattern.path.suffix.lower() in VIDEO_SUFFIXES
        if self.is_video:
            self._open_videos()
        self.numbers = sorted({number for files in self.files.values() for number in files})

    def _open_videos(self) -> None:
        from .video import Video

        if len(self.all_paths()) > len(self.files):
            raise StereoStyleError(f"{self.pattern}: names several videos. Give one, or one for each eye.")
        self._videos = {path: Video(path) for path in self.all_paths()}
        for view, path in zip(self.files, self._videos, strict=True):
            self.files[view] = dict.fromkeys(self._videos[path].numbers, path)

    def all_paths(self) -> list[Path]:
        return list(dict.fromkeys(path for files in self.files.values() for path in files.values()))

    def paths(self, number: int) -> dict[str | None, Path]:
        if self._as_data and not (self.pattern.has_frames or self.is_video):
            return {view: next(iter(files.values())) for view, files in self.files.items()}
        for view, paths in self.files.items():
            if number not in paths:
                raise StereoStyleError(
                    f"{self.pattern}: frame {number} is missing{f' for the {view} eye' if view else ''}. "
                    "Render it, or give the shot's true extent with --shot-range."
                )
        return {view: paths[number] for view, paths in self.files.items()}

    def read(self, number: int, header_only: bool = False, beside: str = "") -> dict[str, Planes]:
        """By view. `beside` is a folder next to the files, to read their namesakes from."""
        views: dict[str, Planes] = {}
        for file_view, path in self.paths(number).items():
            views |= channels_by_view(self._parts(path.parent / beside / path.name, number, header_only), file_view)
        if self._packing == Packing.NONE:
            return views
        if len(views) > 1:
            raise StereoStyleError(f"{self.pattern}: has its eyes apart already. Leave --packing out.")
        (planes,) = views.values()
        return {
            eye: {name: _half(plane, self._packing, second) for name, plane in planes.items()}
            for second, eye in enumerate((LEFT, RIGHT))
        }

    def _parts(self, path: Path, number: int, header_only: bool) -> list[Part]:
        if self.is_video:
            return [self._videos[path].part(number)]
        if path.suffix.lower() in STILL_SUFFIXES:
            from .stills import read_still

            return read_still(path, header_only, self._as_data)
        return read_headers(path) if header_only else read_parts(path)


def _half(plane: Plane, packing: Packing, second: int) -> Plane:
    whole = Window.of(plane.header["displayWindow"])
    height, width = whole.size
    across = packing.endswith("side_by_side")
    own = Window.sized(height, width // 2) if across else Window.sized(height // 2, width)
    left, top = whole.left + second * (width - own.size[1]), whole.top + second * (height - own.size[0])
    place = Window(left, top, left + own.right, top + own.bottom)
    squeeze = (2 if across else 0.5) if packing.startswith("half") else 1
    aspect = float(plane.header.get("pixelAspectRatio", 1) * squeeze)
    header = plane.header | {"dataWindow": own.corners, "displayWindow": own.corners, "pixelAspectRatio": aspect}
    return dataclasses.replace(plane, header=header, pixels=None if plane.pixels is None else plane.on(place))
