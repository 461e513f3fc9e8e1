"""PNG, JPEG, TIFF, WebP and MPO files as input."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps

from ..errors import StereoStyleError
from ..frame import LEFT, RIGHT
from ..window import MOST_PIXELS, Window
from .part import WHITE_LEVEL, Part
from .pictures import as_srgb

_ORIENTATION, _TIFF_BITS, _MP_ENTRIES = 274, 258, 0xB002
# Our own limit is checked from the header.
Image.MAX_IMAGE_PIXELS = 2 * MOST_PIXELS


def read_still(path: Path, header_only: bool, as_data: bool) -> list[Part]:
    """Upright, with straight alpha. Colour is brought to sRGB by its profile, and data is left as stored."""
    try:
        with Image.open(path) as file:
            Window.sized(file.height, file.width).checked(path)
            parts = []
            for view, index in _views(file).items():
                file.seek(index)
                parts.append(_part(file, path, header_only, as_data, {"view": view} if view else {}))
            return parts
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError, ImageCms.PyCMSError) as error:
        raise StereoStyleError(f"{path}: is not a readable picture. Give a whole PNG, JPEG or TIFF file.") from error


def _views(file: Image.Image) -> dict[str, int]:
    """A phone's JPEG may hold a preview or a gain map too, which is no eye."""
    entries = getattr(file, "mpinfo", {}).get(_MP_ENTRIES, [])
    eyes = [index for index, entry in enumerate(entries) if "Disparity" in entry["Attribute"]["MPType"]]
    if len(eyes) < 2 and len(entries) > 1 and str(getattr(file, "filename", "")).lower().endswith(".mpo"):
        eyes = [0, 1]
    return {LEFT: eyes[0], RIGHT: eyes[-1]} if len(eyes) > 1 else {"": 0}


def _part(file: Image.Image, path: Path, header_only: bool, as_data: bool, header: dict[str, str]) -> Part:
    is_grey = file.mode in ("1", "L", "F") or file.mode.startswith("I")
    names = "Y" if is_grey and as_data else "RGBA" if file.has_transparency_data else "RGB"
    is_deep = file.mode.startswith("I") or any(";16" in str(tile[3]) for tile in getattr(file, "tile", ()))
    is_deep |= 16 in getattr(file, "tag_v2", {}).get(_TIFF_BITS, ())
    white = 1 if file.mode == "F" else 65535 if is_deep else 255
    if header_only:
        # Asking a PNG for its orientation would decode it.
        turned = file.format != "PNG" and file.format != "TIFF" and file.getexif().get(_ORIENTATION, 1) > 4
        size = (file.width, file.height) if turned else (file.height, file.width)
        return Part.of_picture(size, names, None, **header, **{WHITE_LEVEL: white})
    image = ImageOps.exif_transpose(file)
    if is_grey and white != 255:
        pixels = np.repeat(np.asarray(image, np.float32)[..., None] / white, len(names), 2)
    else:
        stored = image.convert("RGBA" if "A" in names else "RGB")
        pixels = np.array(stored, np.float32)
        low_bits = _low_bits(path, pixels) if is_deep else 0
        if image.info.get("icc_profile") and not as_data:
            opaque = image if image.mode in ("L", "CMYK") else image.convert("L" if image.mode == "LA" else "RGB")
            opaque.info.pop("transparency", None)
            pixels[..., :3] = as_srgb(opaque)
        pixels = ((pixels + low_bits) / 255).clip(0, 1)
    return Part.of_picture((image.height, image.width), names, pixels, **header, **{WHITE_LEVEL: white})


def _low_bits(path: Path, coarse: np.typing.NDArray[np.float32]) -> np.typing.NDArray[np.float32] | int:
    """What Pillow, which reads colour in 8 bits, leaves out of a 16-bit picture that is stored upright."""
    exact = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if exact is None or exact.shape != coarse.shape:
        return 0
    rest = exact[..., [2, 1, 0, 3][: exact.shape[2]]] / np.float32(257) - coarse
    return rest if np.abs(rest).max() <= 1 else 0
