"""The list of mattes, and its buttons."""

from typing import Any

import bpy

from .preview import on_change

_ICONS = {"object": "OBJECT_DATA", "material": "MATERIAL", "asset": "OUTLINER", "depth": "CAMERA_DATA"}


class MatteList(bpy.types.UIList):
    bl_idname = "STEREOSTYLE_UL_mattes"

    def draw_item(
        self, context: Any, layout: Any, data: Any, matte: Any, icon: int, active_data: Any, active_name: str
    ) -> None:
        text = {"depth": f"{matte.near:.3g} to {matte.far:.3g}", "file": bpy.path.basename(matte.file)}
        label = ("All but " if matte.invert else "") + (text.get(matte.source, matte.pick) or "(none chosen)")
        layout.label(text=label, icon=_ICONS.get(matte.source, "MOD_MASK"))
        layout.prop(matte, "enabled", text="")


class AddMatte(bpy.types.Operator):
    """Give a part of the picture its own strength or style. It starts as the selected objects"""

    bl_idname = "stereostyle.add_matte"
    bl_label = "Add Matte"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.stereostyle
        matte = settings.mattes.add()
        selected = [
            thing.name for thing in context.view_layer.objects.selected if thing.type not in ("CAMERA", "LIGHT")
        ]
        matte.source, matte.pick, matte.strength = "object" if selected else "depth", ", ".join(selected), 0.5
        settings.active_matte = len(settings.mattes) - 1
        return {"FINISHED"}


class RemoveMatte(bpy.types.Operator):
    """Remove the highlighted matte"""

    bl_idname = "stereostyle.remove_matte"
    bl_label = "Remove Matte"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.stereostyle.mattes)

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.stereostyle
        settings.mattes.remove(settings.active_matte)
        settings.active_matte = max(0, settings.active_matte - 1)
        on_change(settings, context)
        return {"FINISHED"}


def draw_mattes(layout: Any, context: Any) -> None:
    settings = context.scene.stereostyle
    row = layout.row()
    row.template_list(MatteList.bl_idname, "", settings, "mattes", settings, "active_matte", rows=2)
    buttons = row.column(align=True)
    buttons.operator(AddMatte.bl_idname, text="", icon="ADD")
    buttons.operator(RemoveMatte.bl_idname, text="", icon="REMOVE")
    if settings.active_matte >= len(settings.mattes):
        return
    matte = settings.mattes[settings.active_matte]
    fields = {"depth": ("near", "far", "softness"), "file": ("file", "is_sequence", "channel")}
    for name in ("source", *fields.get(matte.source, ("pick",)), "invert"):
        layout.prop(matte, name)
    layout.prop(matte, "strength", slider=True)
    layout.prop(matte, "style", placeholder="The main style")


CLASSES = (MatteList, AddMatte, RemoveMatte)
