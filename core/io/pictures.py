"""Ordinary pictures and clips, in display colour."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps

from ..errors import StereoStyleError
from ..frame import Pixels
from .atomic import write_bytes

_MOST_ELONGATED = 16


def read_picture(path: Path, short_side: int | None = None) -> Pixels:
    """(H, W, 3) sRGB in 0..1, as a viewer shows it: upright, colour-managed, and over white."""
    try:
        with Image.open(path) as file:
            # Lets a large JPEG be decoded at a fraction of its size.
            file.draft(None, (2 * short_side, 2 * short_side) if short_side else None)
            image = _as_srgb(ImageOps.exif_transpose(file))
    except (OSError, ValueError, Image.DecompressionBombError, ImageCms.PyCMSError) as error:
        cause = "does not exist" if not path.exists() else "is not a readable picture"
        raise StereoStyleError(f"{path}: {cause}. Give a JPEG, PNG, TIFF or WebP file.") from error
    if max(image.size) > _MOST_ELONGATED * min(image.size):
        raise StereoStyleError(f"{path}: is over {_MOST_ELONGATED} times longer than it is wide. Crop it.")
    if short_side:
        scale = short_side / min(image.size)
        image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
    return np.asarray(image, np.float32) / 255


def read_matte_picture(path: Path) -> dict[str, Pixels]:
    """R, G, B and A as stored, with no colour management, but premultiplied."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise StereoStyleError(f"{path}: is not a readable picture. Give an EXR, PNG or TIFF file.") from error
    if image.mode.startswith(("I", "F")):
        return {"R": np.asarray(image, np.float32) / (1 if image.mode == "F" else 65535)}
    return dict(
        zip("RGBA", np.moveaxis(np.asarray(image.convert("RGBA").convert("RGBa"), np.float32) / 255, 2, 0), strict=True)
    )


def _as_srgb(image: Image.Image) -> Image.Image:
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


def write_pictures(path: Path, pictures: Sequence[Pixels], frame_rate: float = 24) -> None:
    """One picture, or a looping clip of several, in the format that the suffix names."""
    first, *rest = (Image.fromarray((picture.clip(0, 1) * 255 + 0.5).astype(np.uint8)) for picture in pictures)
    clip = {"save_all": True, "append_images": rest, "duration": round(1000 / frame_rate), "loop": 0} if rest else {}
    encoded = io.BytesIO()
    first.save(encoded, Image.registered_extensions()[path.suffix], quality=88, compress_level=1, method=1, **clip)
    write_bytes(path, encoded.getbuffer())
