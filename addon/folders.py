"""Where the add-on keeps things."""

import os
import re
import time
import zlib
from pathlib import Path
from typing import Any

import bpy

from ..core.io.pattern import VIDEO_SUFFIXES, Pattern

EXTENSION = __name__.removesuffix(".addon.folders")


def user_folder() -> Path:
    """Survives upgrades, and is writable where the add-on's own folder is not."""
    return Path(bpy.utils.extension_path_user(EXTENSION))


def absolute(path: str) -> Path:
    return Path(os.path.normpath(Path(bpy.path.abspath(path)).expanduser().absolute()))


def file_name(text: str) -> str:
    """A name that is safe on every system, and differs for different texts."""
    safe = re.sub(r"[^\w -]", "_", text).strip()
    return safe if safe == text else f"{safe}-{zlib.crc32(text.encode()):08x}"


def scratch_folder() -> Path:
    """Blender deletes it on quitting."""
    return Path(bpy.app.tempdir) / "stereostyle"


def settle_folder(scene: Any) -> None:
    """Give an unsaved file a lasting folder, which stays its folder once it is saved."""
    settings = scene.stereostyle
    if not bpy.data.filepath and (not settings.folder or settings.folder.startswith("//")):
        settings.folder = str(Path.home() / "StereoStyle" / time.strftime("untitled-%Y%m%d-%H%M%S"))


def shot_folder(scene: Any) -> Path:
    folder = scene.stereostyle.folder or f"//{Path(bpy.data.filepath).stem}_stereostyle"
    return absolute(folder) / file_name(scene.name)


def passes_pattern(scene: Any) -> Pattern:
    return Pattern(shot_folder(scene) / "passes" / "passes.####.exr")


def painted_pattern(scene: Any, layer: str) -> Pattern:
    return Pattern(shot_folder(scene) / "painted" / f"{file_name(layer or 'painted')}.####.exr")


def existing_sequence(scene: Any) -> Pattern | None:
    """The sequence that the user chose instead of rendering."""
    return sequence_of(absolute(scene.stereostyle.sequence)) if scene.stereostyle.sequence else None


def sequence_of(path: Path) -> Pattern:
    """Any one frame names its sequence, as everywhere in Blender."""
    if (Pattern(path).has_frames and not path.is_file()) or path.suffix.lower() in VIDEO_SUFFIXES:
        return Pattern(path)
    stem = re.sub(r"\d+(?=\D*$)", lambda digits: "#" * len(digits[0]), path.stem)
    return Pattern(path.parent / (stem + path.suffix))
