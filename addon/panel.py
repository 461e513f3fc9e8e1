"""The StereoStyle panel, under Render Properties."""

from typing import Any

import bpy

from . import widgets
from .preferences import draw_runtime, runtime_problem
from .prepare import missing_settings


class _InRenderProperties(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"

    def split_layout(self) -> Any:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        return self.layout


class MainPanel(_InRenderProperties):
    bl_idname = "STEREOSTYLE_PT_main"
    bl_label = "StereoStyle"

    def draw(self, context: Any) -> None:
        layout, scene = self.split_layout(), context.scene
        settings = scene.stereostyle
        if runtime_problem():
            draw_runtime(layout.box(), context)

        layout.template_icon_view(settings, "gallery", show_labels=True, scale=7, scale_popup=7)
        row = layout.row(align=True)
        row.prop(settings, "gallery")
        row.operator("stereostyle.new_style", text="", icon="ADD")
        layout.prop(settings, "strength", slider=True)
        layout.prop(settings, "preview_layout")

        if not settings.sequence and missing_settings(scene):
            layout.operator("stereostyle.prepare_scene", icon="CAMERA_STEREO")
        column = layout.column()
        column.enabled = not runtime_problem()
        column.operator("stereostyle.preview_frame", icon="RENDER_STILL")
        main_button = column.row()
        main_button.scale_y = 1.5
        main_button.operator("stereostyle.paint_shot", icon="BRUSH_DATA")
        widgets.draw_activity(layout, context)


class StepsPanel(_InRenderProperties):
    bl_idname = "STEREOSTYLE_PT_steps"
    bl_label = "Steps and Files"
    bl_parent_id = MainPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, settings = self.split_layout(), context.scene.stereostyle
        layout.prop(settings, "folder", placeholder="Beside the .blend file")
        layout.prop(settings, "sequence", placeholder="Render this scene")
        column = layout.column(align=True)
        if not settings.sequence:
            column.operator("stereostyle.render_passes", icon="RENDER_ANIMATION")
        column.operator("stereostyle.stylize", icon="BRUSH_DATA")
        column.operator("stereostyle.load_result", icon="NODE_COMPOSITING")


class AdvancedPanel(_InRenderProperties):
    bl_idname = "STEREOSTYLE_PT_advanced"
    bl_label = "Advanced"
    bl_parent_id = MainPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout = self.split_layout()
        for name in ("style", "method", "temporal", "device", "precision"):
            layout.prop(context.scene.stereostyle, name)


CLASSES = (MainPanel, StepsPanel, AdvancedPanel)
