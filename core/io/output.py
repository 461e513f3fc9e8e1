"""Where results go, and what may be replaced there."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import StereoStyleError
from ..frame import LEFT
from .atomic import sweep
from .exr import read_headers, read_parts
from .pattern import Pattern

# The header attribute that says what made a frame, and marks the file as ours to replace.
RECORD = "stereostyle"
PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".gif")
CLIPS = (".webp", ".gif")
VIDEOS = (".mp4", ".mov", ".mkv")


def read_record(path: Path) -> dict[str, Any] | None:
    """What made a file, or None if StereoStyle did not."""
    with suppress(StereoStyleError, KeyError, ValueError, TypeError, OSError):
        if path.suffix.lower() in VIDEOS:
            from .video import read_video_comment

            return dict(json.loads(read_video_comment(path))[RECORD])
        if path.suffix.lower() in PICTURES:
            from .pictures import read_comment

            return dict(json.loads(read_comment(path))[RECORD])
        return dict(json.loads(read_headers(path)[0].header[RECORD]))
    return None


def is_whole(path: Path) -> bool:
    """Our own writing leaves nothing cut short, but a copy between machines may."""
    with suppress(StereoStyleError):
        if path.suffix.lower() == ".exr":
            return bool(read_parts(path))
        from .stills import read_still

        return bool(read_still(path, header_only=False, as_data=True))
    return False


class Output:
    def __init__(self, target: str | Path, suffixes: Sequence[str] = (".exr", *PICTURES, *VIDEOS)) -> None:
        self.pattern = Pattern(Path(target).expanduser())
        self.suffix = self.pattern.path.suffix.lower()
        if self.suffix not in suffixes:
            raise StereoStyleError(f"{target}: is not a kind of file that is written. End it with {' '.join(suffixes)}")
        # All frames go into one file.
        self.is_clip = self.suffix in VIDEOS or (self.suffix in CLIPS and not self.pattern.has_frames)
        if self.suffix in VIDEOS and self.pattern.has_frames:
            raise StereoStyleError(f"{target}: a video holds every frame. Take the frame number out of its name.")

    def paths(self, number: int, views: Sequence[str]) -> dict[Path, list[str]]:
        """A frame's files, and the views that each holds."""
        files: dict[Path, list[str]] = {}
        for view in views:
            files.setdefault(self.pattern.for_view(view or LEFT).for_frame(number), []).append(view)
        if 1 < len(files) < len(views) or (len(files) == 1 < len(views) and self.pattern.has_views):
            raise StereoStyleError(f"{self.pattern}: %v gives several views one name. Use %V.")
        return files

    def check(self, numbers: Sequence[int], views: Sequence[str], inputs: Iterable[Path]) -> None:
        """Refuse a run that would replace anything but what StereoStyle made earlier."""
        if len(numbers) > 1 and not (self.pattern.has_frames or self.is_clip):
            raise StereoStyleError(f"{self.pattern}: is one name for {len(numbers)} frames. Put #### in it.")
        sources = {path.resolve() for path in inputs}
        paths = dict.fromkeys(path for number in numbers for path in self.paths(number, views))
        for path in paths:
            if path.resolve() in sources:
                raise StereoStyleError(f"{path}: is part of the input. Choose another output name.")
            # Farm managers claim a frame by leaving an empty file.
            if path.exists() and path.stat().st_size and read_record(path) is None:
                raise StereoStyleError(f"{path}: exists, and StereoStyle did not paint it. Choose another output name.")
        for folder in {path.parent for path in paths}:
            sweep(folder)
