"""The settings that are saved with a scene. Those that the core defines are derived from it."""

from collections.abc import Container
from enum import Enum
from typing import Any

import bpy

from ..core.choices import Layout
from ..core.options import Option, options_of
from ..core.settings import SCENE_OPTIONS, Matte, Settings
from . import gallery, preview
from .mattes import SOURCES

_BLEND_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"}


def derived_property(entry: Option, without: Container[Enum] = (), **extras: Any) -> Any:
    """Blender saves a choice as its position, so the core's enums only ever grow at the end."""
    common = {"name": _label(entry.name), "description": entry.help.rstrip("."), "options": set(), **extras}
    if issubclass(entry.kind, Enum):
        items = [(member.value, _label(member.value), "") for member in entry.kind if member not in without]
        return bpy.props.EnumProperty(items=items, default=entry.default.value, **common)
    if entry.kind in (float, int):
        number = bpy.props.FloatProperty if entry.kind is float else bpy.props.IntProperty
        return number(default=entry.default or 0, min=entry.low, max=entry.high, **common)
    return (bpy.props.BoolProperty if entry.kind is bool else bpy.props.StringProperty)(
        default=entry.default or entry.kind(), **common
    )


def _label(name: str) -> str:
    return name.replace("_", " ").title().replace(" By ", " by ")


def _matte_property(option: str, default: Any = None, **extras: Any) -> Any:
    entry = next(entry for entry in options_of(Matte) if entry.name == option)
    return derived_property(entry._replace(default=default or entry.default), update=preview.on_change, **extras)


def _names_to_pick(matte: Any, context: Any, typed: str) -> list[str]:
    things = {"material": bpy.data.materials, "channel": context.view_layer.aovs}
    return [thing.name for thing in things.get(matte.source, context.scene.objects)]


class MatteSettings(bpy.types.PropertyGroup):
    enabled: bpy.props.BoolProperty(
        name="Enabled", description="Use this matte", default=True, options=set(), update=preview.on_change
    )
    source: bpy.props.EnumProperty(
        name="Source", description="What makes the matte", items=SOURCES, options=set(), update=preview.on_change
    )
    pick: bpy.props.StringProperty(
        name="Name",
        description="What to pick. For Cryptomatte, commas separate names, and * matches anything",
        search=_names_to_pick,
        options=set(),
        update=preview.on_change,
    )
    is_sequence: bpy.props.BoolProperty(
        name="Sequence",
        description="The file is one frame of many, and the number in its name is the frame's",
        default=True,
        options=set(),
        update=preview.on_change,
    )
    file: _matte_property("file", subtype="FILE_PATH", options=_BLEND_RELATIVE)
    channel: _matte_property("channel")
    near: _matte_property("near", unit="LENGTH")
    far: _matte_property("far", 5.0, unit="LENGTH")
    softness: _matte_property("softness", 1.0, unit="LENGTH")
    invert: _matte_property("invert")
    strength: _matte_property("strength")
    style: _matte_property("style", search=lambda matte, context, typed: gallery.names())


def _export_property(option: str, default: Any = None) -> Any:
    entry = next(entry for entry in options_of(Settings) if entry.name == option)
    return derived_property(entry._replace(default=default or entry.default))


class ExportSettings(bpy.types.PropertyGroup):
    layout: _export_property("layout", Layout.SIDE_BY_SIDE)
    quilt: _export_property("quilt")
    spread: _export_property("spread")
    parallax_shift: _export_property("parallax_shift")
    format: bpy.props.EnumProperty(
        name="Format",
        description="The kind of file to write",
        items=[("mp4", "H.264 Video", ""), ("png", "PNG", ""), ("jpg", "JPEG", "")],
        options=set(),
    )


class StereoStyleSettings(bpy.types.PropertyGroup):
    export: bpy.props.PointerProperty(name="Export", description="How Export writes the shot", type=ExportSettings)
    mattes: bpy.props.CollectionProperty(
        name="Mattes", description="Parts with a strength or style of their own", type=MatteSettings
    )
    active_matte: bpy.props.IntProperty(name="Matte", description="The matte to edit", min=0, options=set())
    gallery: bpy.props.EnumProperty(
        name="Style",
        description="The painting whose strokes and colours to use",
        items=gallery.items,
        get=gallery.chosen_index,
        set=gallery.choose_index,
        options=set(),
    )
    preview_layout: derived_property(
        Option("show", Layout, Layout.LEFT, "Which eyes the preview shows", 0, 0),
        without=(Layout.WIGGLE, Layout.QUILT),
        update=preview.on_change,
    )
    folder: bpy.props.StringProperty(
        name="Folder",
        description="Where passes and painted frames go. If empty, a folder beside the .blend file",
        subtype="DIR_PATH",
        options=_BLEND_RELATIVE,
    )
    sequence: bpy.props.StringProperty(
        name="Sequence",
        description="A video, or any frame of an EXR or picture sequence, to paint instead of rendering this scene",
        subtype="FILE_PATH",
        options=_BLEND_RELATIVE,
    )


StereoStyleSettings.__annotations__.update(
    {
        entry.name: derived_property(
            entry, update=preview.on_change, options={"ANIMATABLE"} if entry.name == "strength" else set()
        )
        for entry in options_of(Settings)
        if entry.name in SCENE_OPTIONS
    }
)

CLASSES = (MatteSettings, ExportSettings, StereoStyleSettings)
