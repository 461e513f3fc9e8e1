"""Finding styles and reading what they say about themselves, without loading their weights."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path

from .errors import StereoStyleError
from .io.pattern import PICTURE_SUFFIXES

BUNDLED = Path(__file__).parent / "styles"
SUFFIX = ".safetensors"
# As pytorch/examples saves Johnson's network.
CHECKPOINT_SUFFIXES = (".pth", ".pt", ".model")
FORMAT = "stereostyle-style"
FORMAT_VERSION = 1
_LONGEST_HEADER = 1 << 20


@dataclass(frozen=True)
class StyleInfo:
    path: Path
    title: str
    credit: str = ""
    architecture: str = ""
    # JSON that says how it was trained.
    training: str = "{}"

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def thumbnail(self) -> Path:
        return self.path.with_name(f"{self.name}.preview.jpg")


def read_info(path: Path) -> StyleInfo:
    imported = StyleInfo(path, path.stem, architecture="johnson")
    if path.suffix.lower() in CHECKPOINT_SUFFIXES:
        return imported
    if path.suffix.lower() in PICTURE_SUFFIXES:
        raise StereoStyleError(f"{path}: is a picture. Train a style from it, or use the method optimize.")
    # Blender's Python has no safetensors package, and the header is only JSON after its length.
    try:
        with path.open("rb") as file:
            (length,) = struct.unpack("<Q", file.read(8))
            header = json.loads(file.read(min(length, _LONGEST_HEADER)))
        if "conv1.conv2d.weight" in header and header.get("__metadata__", {}).get("format") != FORMAT:
            return imported
        metadata = header["__metadata__"]
        version = int(metadata["format_version"]) if metadata["format"] == FORMAT else 0
        info = StyleInfo(
            path,
            metadata["title"],
            metadata["credit"],
            metadata.get("architecture", ""),
            metadata.get("training", "{}"),
        )
    except (OSError, struct.error, ValueError, KeyError, TypeError, AttributeError):
        version = 0
    if version < 1:
        raise StereoStyleError(f"{path}: is not a style file, or is damaged. Make one with `stereostyle train`.")
    if version > FORMAT_VERSION:
        raise StereoStyleError(f"{path}: was made by a newer StereoStyle. Upgrade to use it.")
    return info


def styles() -> list[StyleInfo]:
    """The bundled styles."""
    return [read_info(path) for path in sorted(BUNDLED.glob(f"*{SUFFIX}"))]


def find_style(style: str) -> StyleInfo:
    """A bundled style by name, or a style file by path."""
    bundled = {info.name: info for info in styles()}
    if style in bundled:
        return bundled[style]
    if not (path := Path(style).expanduser()).is_file():
        raise StereoStyleError(
            f"{style}: is neither a style file nor a bundled style. Choose from: {', '.join(bundled)}."
        )
    return read_info(path)


def find_painting(style: str) -> StyleInfo:
    """The picture that stands for a style where no network does."""
    path = Path(style).expanduser()
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise StereoStyleError(
            f"{style}: is not a picture. The method optimize takes the painting itself as its style."
        )
    return StyleInfo(path, path.stem)
