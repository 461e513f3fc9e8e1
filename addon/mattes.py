"""The scene's mattes, as the core takes them."""

from typing import Any

from ..core.errors import StereoStyleError
from ..core.settings import CRYPTOMATTE_KINDS
from . import folders, gallery

# Blender saves a choice as its position, so these only ever grow at the end.
SOURCES = [
    ("object", "Object", "Objects, by Cryptomatte"),
    ("material", "Material", "Materials, by Cryptomatte"),
    ("asset", "Asset", "Objects with all of their children, by Cryptomatte"),
    ("depth", "Depth Range", "All that lies between two distances from the camera"),
    ("channel", "Pass", "An AOV or another pass of the render"),
    ("file", "File", "A picture or a sequence, white where the matte is"),
]


def matte_options(scene: Any) -> list[dict[str, Any]]:
    return [_options(matte) for matte in scene.stereostyle.mattes if matte.enabled]


def needed_passes(scene: Any) -> dict[str, bool]:
    """The view layer settings that the mattes rely on."""
    sources = {matte.source for matte in scene.stereostyle.mattes if matte.enabled}
    return {f"use_pass_cryptomatte_{kind}": True for kind in CRYPTOMATTE_KINDS if kind in sources}


def _options(matte: Any) -> dict[str, Any]:
    options = {
        "invert": matte.invert,
        "strength": matte.strength,
        "style": matte.style and gallery.resolved(matte.style),
    }
    if matte.source == "depth":
        return options | {"near": matte.near, "far": matte.far, "softness": matte.softness}
    if not (value := matte.file if matte.source == "file" else matte.pick):
        raise StereoStyleError(f"A matte has no {matte.source} chosen. Choose one, or turn the matte off.")
    if matte.source == "file":
        path = folders.absolute(value)
        return options | {
            "file": str(folders.sequence_of(path) if matte.is_sequence else path),
            "channel": matte.channel,
        }
    return options | {matte.source: value}
