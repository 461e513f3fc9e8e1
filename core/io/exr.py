"""EXR files as headers and named arrays, with the library's failures put into words."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import OpenEXR
from numpy.typing import NDArray

from ..errors import StereoStyleError
from .atomic import write_bytes

LONGEST_SIDE = 16384
MOST_PIXELS = 16384 * 8192

OpenEXR.set_global_thread_count(min(16, cv2.getNumberOfCPUs()))


@dataclass(frozen=True)
class Part:
    header: dict[str, Any]
    channel_names: list[str]
    # Empty when only the header was read.
    pixels: dict[str, NDArray[Any]]

    @property
    def window(self) -> tuple[int, ...]:
        """The data window: left, top, right, bottom, inclusive."""
        return tuple(int(edge) for corner in self.header["dataWindow"] for edge in corner)

    @property
    def size(self) -> tuple[int, int]:
        left, top, right, bottom = self.window
        return bottom - top + 1, right - left + 1


def read_headers(path: Path) -> list[Part]:
    parts = _open(path, header_only=True)
    for part in parts:
        height, width = part.size
        if max(height, width) > LONGEST_SIDE or height * width > MOST_PIXELS:
            raise StereoStyleError(
                f"{path}: {width}x{height} is past the limit of 16384x8192 a view. Render it smaller."
            )
        if part.header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile):
            raise StereoStyleError(f"{path}: is a deep image. Flatten it first.")
    return parts


def read_parts(path: Path) -> list[Part]:
    expected = len(read_headers(path))
    parts = _open(path, header_only=False)
    # The library drops a part that it cannot decode, and raises nothing.
    if len(parts) != expected or not all(part.pixels for part in parts):
        raise StereoStyleError(f"{path}: is cut short or damaged. Render it again.")
    return parts


def _open(path: Path, header_only: bool) -> list[Part]:
    try:
        file = OpenEXR.File(str(path), separate_channels=True, header_only=header_only)
        return [
            Part(
                dict(part.header),
                [channel.name for channel in part.header["channels"]],
                {name: channel.pixels for name, channel in part.channels.items()},
            )
            for part in file.parts
        ]
    except (RuntimeError, ValueError, OpenEXR.error) as error:
        raise StereoStyleError(
            f"{path}: is not a readable EXR file. Render it again, as OpenEXR MultiLayer."
        ) from error


def write_exr(path: Path, header: Mapping[str, Any], channels: Mapping[str, NDArray[Any]]) -> None:
    """One losslessly compressed part."""
    planes = {name: np.ascontiguousarray(pixels) for name, pixels in channels.items()}
    # Encoded in memory, since the library does not report a full disk.
    encoded = io.BytesIO()
    OpenEXR.File({**header, "compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}, planes).write(
        encoded
    )
    write_bytes(path, encoded.getbuffer())
