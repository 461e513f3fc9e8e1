"""Ordinary pictures and clips, in display colour."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from ..errors import StereoStyleError
from ..frame import Pixels
from .atomic import write_bytes

_MOST_ELONGATED = 16
_DESCRIPTION = 270
_PNG_HEADER = 33
_ENCODING: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 1},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"quality": 88, "method": 1},
    "TIFF": {"compression": "tiff_adobe_deflate"},
}


def read_picture(path: Path, short_side: int | None = None) -> Pixels:
    """(H, W, 3) sRGB in 0..1, as a viewer shows it: upright, colour-managed, and over white."""
    try:
        with Image.open(path) as file:
            # Lets a large JPEG be decoded at a fraction of its size.
            file.draft(None, (2 * short_side, 2 * short_side) if short_side else None)
            image = as_srgb(ImageOps.exif_transpose(file))
    except (OSError, ValueError, Image.DecompressionBombError, ImageCms.PyCMSError) as error:
        cause = "does not exist" if not path.exists() else "is not a readable picture"
        raise StereoStyleError(f"{path}: {cause}. Give a JPEG, PNG, TIFF or WebP file.") from error
    if max(image.size) > _MOST_ELONGATED * min(image.size):
        raise StereoStyleError(f"{path}: is over {_MOST_ELONGATED} times longer than it is wide. Crop it.")
    if short_side:
        scale = short_side / min(image.size)
        image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
    return np.asarray(image, np.float32) / 255


def as_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey instead of scaling it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    grey = image.mode in ("L", "LA")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if profile:
        image = image.convert("L" if grey else "CMYK" if image.mode == "CMYK" else "RGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
            or image
        )
    return image.convert("RGB")


def quantized(picture: Pixels, deep: bool = False) -> NDArray[Any]:
    """In 8 bits, or 16."""
    kind = np.uint16 if deep else np.uint8
    if picture.dtype == kind:
        return picture
    return np.ascontiguousarray((picture.clip(0, 1) * np.iinfo(kind).max + 0.5).astype(kind))


def write_pictures(
    path: Path, pictures: Iterable[Pixels], frame_rate: float = 24, comment: str = "", deep: bool = False
) -> None:
    """One picture, or a looping clip of several, in the format that the suffix names. `deep` is for one PNG."""
    encoded, exif, kind = io.BytesIO(), Image.Exif(), Image.registered_extensions()[path.suffix.lower()]
    exif[_DESCRIPTION] = comment
    if deep:
        # Pillow has no 16-bit colour, and OpenCV no metadata.
        pixels = quantized(next(iter(pictures)), deep)
        png = cv2.imencode(".png", pixels[..., [2, 1, 0, 3][: pixels.shape[2]]])[1].tobytes()
        encoded.write(png[:_PNG_HEADER])
        PngImagePlugin.putchunk(encoded, b"eXIf", exif.tobytes().removeprefix(b"Exif\0\0"))
        encoded.write(png[_PNG_HEADER:])
    else:
        first, *rest = (Image.fromarray(quantized(picture)) for picture in pictures)
        details: dict[str, Any] = {"comment": comment} if kind == "GIF" else {"exif": exif}
        if rest:
            details |= {"save_all": True, "append_images": rest, "duration": round(1000 / frame_rate), "loop": 0}
        first.save(encoded, kind, **details, **_ENCODING.get(kind, {}))
    write_bytes(path, encoded.getbuffer())


def read_comment(path: Path) -> str:
    """What `write_pictures` was given."""
    with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(path) as file:
        return str(file.getexif().get(_DESCRIPTION) or file.info.get("comment", b"").decode())
    return ""
