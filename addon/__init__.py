"""All that touches Blender. The networks run in a child process: torch must never load here."""

import bpy

from . import command, gallery, operators, panel, preferences, preview, properties, tasks, worker

_CLASSES = (*preferences.CLASSES, *properties.CLASSES, *operators.CLASSES, *panel.CLASSES)
_commands: list[object] = []


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.stereostyle = bpy.props.PointerProperty(type=properties.StereoStyleSettings)
    _commands.append(bpy.utils.register_cli_command("stereostyle", command.main))


def unregister() -> None:
    tasks.abandon()
    preview.stop()
    worker.stop()
    gallery.release()
    bpy.utils.unregister_cli_command(_commands.pop())
    del bpy.types.Scene.stereostyle
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
