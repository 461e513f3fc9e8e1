"""The settings that are saved with a scene. Those that the core defines are derived from it."""

from enum import Enum
from typing import Any

import bpy

from ..core.options import Option, options_of
from ..core.settings import Layout, Settings
from . import gallery, preview
from .jobs import SCENE_OPTIONS

_BLEND_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"}


def derived_property(entry: Option, **extras: Any) -> Any:
    """Blender saves a choice as its position, so the core's enums only ever grow at the end."""
    common = {"name": _label(entry.name), "description": entry.help.rstrip("."), "options": set(), **extras}
    if issubclass(entry.kind, Enum):
        items = [(member.value, _label(member.value), "") for member in entry.kind]
        return bpy.props.EnumProperty(items=items, default=entry.default.value, **common)
    if entry.kind in (float, int):
        number = bpy.props.FloatProperty if entry.kind is float else bpy.props.IntProperty
        return number(default=entry.default, min=entry.low, max=entry.high, **common)
    return (bpy.props.BoolProperty if entry.kind is bool else bpy.props.StringProperty)(default=entry.default, **common)


def _label(name: str) -> str:
    return name.replace("_", " ").title().replace(" By ", " by ")


class StereoStyleSettings(bpy.types.PropertyGroup):
    gallery: bpy.props.EnumProperty(
        name="Style",
        description="The painting whose strokes and colours to use",
        items=gallery.items,
        get=gallery.chosen_index,
        set=gallery.choose_index,
        options=set(),
    )
    preview_layout: derived_property(
        Option("show", Layout, Layout.LEFT, "Which eyes the preview shows", 0, 0), update=preview.on_change
    )
    folder: bpy.props.StringProperty(
        name="Folder",
        description="Where passes and painted frames go. If empty, a folder beside the .blend file",
        subtype="DIR_PATH",
        options=_BLEND_RELATIVE,
    )
    sequence: bpy.props.StringProperty(
        name="Sequence",
        description="Any frame of an EXR sequence, to paint it instead of rendering this scene",
        subtype="FILE_PATH",
        options=_BLEND_RELATIVE,
    )


StereoStyleSettings.__annotations__.update(
    {
        entry.name: derived_property(entry, update=preview.on_change)
        for entry in options_of(Settings)
        if entry.name in SCENE_OPTIONS
    }
)

CLASSES = (StereoStyleSettings,)
