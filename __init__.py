"""The Blender extension's entry. Imports wait until it is enabled, so tools can read this folder without bpy."""


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
