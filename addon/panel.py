"""The StereoStyle tab, in the sidebars of the viewport, the image editor and the compositor."""

from collections.abc import Callable
from typing import Any

import bpy

from ..core.choices import MethodName
from . import widgets
from .camera import has_separate_cameras
from .export import draw_export
from .matte_panel import draw_mattes
from .preferences import draw_runtime, runtime_problem
from .prepare import missing_settings


def _draw_main(layout: Any, context: Any) -> None:
    scene = context.scene
    settings = scene.stereostyle
    if runtime_problem():
        draw_runtime(layout.box(), context)

    layout.template_icon_view(settings, "gallery", show_labels=True, scale=7, scale_popup=7)
    row = layout.row(align=True)
    row.prop(settings, "gallery", text="")
    row.operator("stereostyle.new_style", text="", icon="ADD")
    row = layout.row()
    row.use_property_decorate = True
    row.prop(settings, "strength", slider=True)
    layout.prop(settings, "preview_layout")

    if not settings.sequence:
        _draw_stereo(layout, scene)
    column = layout.column()
    column.enabled = not runtime_problem()
    column.operator("stereostyle.preview_frame", icon="RENDER_STILL")
    main_button = column.row()
    main_button.scale_y = 1.5
    main_button.operator("stereostyle.paint_shot", icon="BRUSH_DATA")
    widgets.draw_activity(layout, context)


def _draw_stereo(layout: Any, scene: Any) -> None:
    if missing_settings(scene):
        layout.operator("stereostyle.prepare_scene", icon="CAMERA_STEREO")
    elif scene.camera and scene.camera.type == "CAMERA" and not has_separate_cameras(scene):
        column = layout.column(align=True)
        column.prop(scene.camera.data.stereo, "convergence_distance", text="Converge At")
        column.prop(scene.camera.data.stereo, "interocular_distance", text="Interocular")


def _draw_direction(layout: Any, context: Any) -> None:
    settings = context.scene.stereostyle
    layout.prop(settings, "stroke_size", text="Stroke Size" if settings.stroke_size else "Size (Auto)")
    layout.prop(settings, "keep_colors", slider=True)
    layout.prop(settings, "seed")
    layout.row().prop(settings, "hero", text="Hero Eye", expand=True)
    draw_mattes(layout, context)


def _draw_steps(layout: Any, context: Any) -> None:
    settings = context.scene.stereostyle
    layout.prop(settings, "folder", placeholder="Beside the .blend")
    layout.prop(settings, "sequence", placeholder="Render this scene")
    if settings.sequence:
        layout.prop(settings, "packing")
    extras = layout.column(heading="Also Write", align=True)
    for name in ("beauty", "masks", "keep_layers"):
        extras.prop(settings, name)
    column = layout.column(align=True)
    if not settings.sequence:
        column.operator("stereostyle.render_passes", icon="RENDER_ANIMATION")
    column.operator("stereostyle.stylize", icon="BRUSH_DATA")
    column.operator("stereostyle.load_result", icon="NODE_COMPOSITING")


def _draw_advanced(layout: Any, context: Any) -> None:
    settings = context.scene.stereostyle
    iterations = ["iterations"] if settings.method == MethodName.OPTIMIZE else []
    for name in ("style", "method", *iterations, "temporal", "bits", "compression", "device", "precision"):
        layout.prop(settings, name)


def _panel(space: str, label: str, contents: Callable[[Any, Any], None]) -> type:
    class Panel(bpy.types.Panel):
        bl_idname = f"STEREOSTYLE_PT_{space.lower()}{contents.__name__}"
        bl_label = label
        bl_space_type = space
        bl_region_type = "UI"
        bl_category = widgets.TAB
        bl_options = set() if label == widgets.TAB else {"DEFAULT_CLOSED"}

        @classmethod
        def poll(cls, context: Any) -> bool:
            return space != "NODE_EDITOR" or context.space_data.tree_type == "CompositorNodeTree"

        def draw(self, context: Any) -> None:
            self.layout.use_property_split, self.layout.use_property_decorate = True, False
            contents(self.layout, context)

    return Panel


CLASSES = tuple(
    _panel(space, label, contents)
    for space in ("VIEW_3D", "IMAGE_EDITOR", "NODE_EDITOR")
    for label, contents in (
        (widgets.TAB, _draw_main),
        ("Art Direction", _draw_direction),
        ("Steps and Files", _draw_steps),
        ("Export", draw_export),
        ("Advanced", _draw_advanced),
    )
)
