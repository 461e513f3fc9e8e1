"""Changing the user's settings for a moment."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy


@contextmanager
def overridden(owner: Any, **values: Any) -> Iterator[None]:
    """Set in the order given and put back in the same order, since one setting can reset those after it."""
    before = {name: getattr(owner, name) for name in values}
    try:
        assign(owner, **values)
        yield
    finally:
        # The owner is gone if another file was opened meanwhile.
        with suppress(ReferenceError):
            assign(owner, **before)


def assign(owner: Any, **values: Any) -> None:
    for name, value in values.items():
        # A choice that does not apply to the current format reads as "", and cannot be given that.
        if value != "" or owner.bl_rna.properties[name].type != "ENUM":
            setattr(owner, name, value)


def sixteen_bit(file_format: str) -> dict[str, str]:
    """The image settings that choose a format, in the order that Blender needs them."""
    media_type = "MULTI_LAYER_IMAGE" if file_format == "OPEN_EXR_MULTILAYER" else "IMAGE"
    kind = {"media_type": media_type} if bpy.app.version >= (5, 0) else {}
    return kind | {"file_format": file_format, "color_mode": "RGBA", "color_depth": "16"}
