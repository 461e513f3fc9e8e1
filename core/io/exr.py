"""EXR files as headers and named arrays, with the library's failures put into words."""

import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import OpenEXR

from ..errors import StereoStyleError
from .atomic import write_bytes
from .exr_zip import ROWS_IN_A_BLOCK, zipped
from .part import Part

OpenEXR.set_global_thread_count(min(16, cv2.getNumberOfCPUs()))


def read_headers(path: Path) -> list[Part]:
    parts = _open(path, header_only=True)
    for part in parts:
        part.window.checked(path)
        if part.header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile):
            raise StereoStyleError(f"{path}: is a deep image. Flatten it first.")
        if any(channel.xSampling * channel.ySampling > 1 for channel in part.header["channels"]):
            raise StereoStyleError(f"{path}: is stored as luminance and subsampled chroma. Convert it to RGB.")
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
        if path.is_file() and not path.stat().st_size:
            raise StereoStyleError(f"{path}: is empty. Wait for its render, or render it again.") from error
        raise StereoStyleError(
            f"{path}: is not a readable EXR file. Render it again, as OpenEXR MultiLayer."
        ) from error


def write_exr(path: Path, parts: Sequence[Part]) -> None:
    """Each part's header gives its compression by name."""
    # Encoded in memory, since the library does not report a full disk.
    part, *others = parts
    if others or part.header["compression"] not in ROWS_IN_A_BLOCK:
        write_bytes(path, _encoded(parts))
    else:
        write_bytes(path, zipped(part, bytes(_encoded([_first_row(part)])), OpenEXR.global_thread_count() or 1))


def _first_row(part: Part) -> Part:
    window = part.window._replace(bottom=part.window.top)
    pixels = {name: plane[:1] for name, plane in part.pixels.items()}
    return Part(part.header | {"dataWindow": window.corners}, part.channel_names, pixels)


def _encoded(parts: Sequence[Part]) -> memoryview:
    encoded = io.BytesIO()
    OpenEXR.File(list(map(_for_library, parts))).write(encoded)
    return encoded.getbuffer()


def _for_library(part: Part) -> OpenEXR.Part:
    compression = getattr(OpenEXR, f"{part.header['compression'].upper().replace('NONE', 'NO')}_COMPRESSION")
    header = part.header | {"compression": compression, "type": OpenEXR.scanlineimage}
    return OpenEXR.Part(header, {name: np.ascontiguousarray(plane) for name, plane in part.pixels.items()})
