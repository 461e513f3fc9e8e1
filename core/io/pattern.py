"""File names with a frame number and a view in them: `shot.####.exr`, `%04d`, `%V` and `%v`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp")
STILL_SUFFIXES = (*PICTURE_SUFFIXES, ".mpo")
VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".m4v", ".avi", ".webm", ".mxf")
_FRAME = re.compile(r"#+|%(\d*)d")
_VIEW = re.compile(r"%[Vv]")


@dataclass(frozen=True)
class Pattern:
    """A frame token counts only in the file's name, where the last one wins, as in Blender."""

    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def has_frames(self) -> bool:
        return bool(_FRAME.search(self.path.name))

    @property
    def has_views(self) -> bool:
        return bool(_VIEW.search(str(self.path)))

    def for_view(self, view: str) -> "Pattern":
        return Pattern(Path(_VIEW.sub(lambda token: view if token[0] == "%V" else view[:1], str(self.path))))

    def for_frame(self, number: int) -> Path:
        if not self.has_frames:
            return self.path
        before, width, after = self._pieces()
        return self.path.with_name(f"{before}{number:0{width}d}{after}")

    def on_disk(self) -> dict[int, Path]:
        """The existing files, by frame. A lone file's frame is the last number in its name, or 1."""
        if not self.has_frames or self.path.is_file():
            numbers = re.findall(r"\d{1,9}", self.path.stem)
            return {int(numbers[-1]) if numbers else 1: self.path} if self.path.is_file() else {}
        if not self.path.parent.is_dir():
            return {}
        before, width, after = self._pieces()
        name = re.compile(re.escape(before) + r"(-?\d{1,9})" + re.escape(after))
        matches = filter(None, map(name.fullmatch, sorted(os.listdir(self.path.parent))))
        # Blender pads a negative number's digits to the full width; printf counts the sign. A lone # is any width.
        return {
            number: self.path.with_name(match[0])
            for match in matches
            if match[1] in (f"{(number := int(match[1])):0{width}d}", f"{number:0{width + (number < 0)}d}")
            or width == 1
        }

    def printf(self) -> str:
        """With the frame as %04d, and every other percent sign but the view's doubled."""

        def escaped(text: str) -> str:
            return re.sub("%(?![Vv])", "%%", text)

        if not self.has_frames or self.path.is_file():
            return escaped(self.path.as_posix())
        before, width, after = self._pieces()
        return f"{escaped(self.path.parent.as_posix())}/{escaped(before)}%0{width}d{escaped(after)}"

    def _pieces(self) -> tuple[str, int, str]:
        *_, token = _FRAME.finditer(self.path.name)
        width = len(token[0]) if token[1] is None else int(token[1] or 1)
        return self.path.name[: token.start()], width, self.path.name[token.end() :]
