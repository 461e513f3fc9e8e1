"""All that touches Blender. The networks run in a child process: torch must never load here."""

from typing import Any

import bpy

from . import command, export, gallery, matte_panel, operators, panel, preferences, preview, properties, tasks, worker

_CLASSES = (
    *preferences.CLASSES,
    *properties.CLASSES,
    *operators.CLASSES,
    *matte_panel.CLASSES,
    *export.CLASSES,
    *panel.CLASSES,
)
_commands: list[Any] = []
_shortcuts: list[tuple[Any, Any]] = []


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.stereostyle = bpy.props.PointerProperty(type=properties.StereoStyleSettings)
    _commands.append(bpy.utils.register_cli_command("stereostyle", command.main))
    # So that Esc also works over the preview's window. Blender has no key map without a window.
    if keys := bpy.context.window_manager.keyconfigs.addon:
        keymap = keys.keymaps.new("Window")
        _shortcuts.append((keymap, keymap.keymap_items.new(operators.Cancel.bl_idname, "ESC", "PRESS")))


def unregister() -> None:
    tasks.abandon()
    preview.stop()
    worker.stop()
    gallery.release()
    while _shortcuts:
        keymap, item = _shortcuts.pop()
        keymap.keymap_items.remove(item)
    bpy.utils.unregister_cli_command(_commands.pop())
    del bpy.types.Scene.stereostyle
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
