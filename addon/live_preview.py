"""Showing the preview, and repainting it when a setting changes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from . import tasks

IMAGE_NAME = "StereoStyle Preview"
_WAIT_SECONDS = 0.05


def show(picture: Path) -> Any:
    image = bpy.data.images.get(IMAGE_NAME)
    if image is None:
        image = bpy.data.images.load(str(picture))
        image.name = IMAGE_NAME
    image.filepath = str(picture)
    image.reload()
    # The view transform is in the picture already.
    image.use_view_as_render = False
    return image


def reveal() -> None:
    """Bring the preview into an image editor, opening a window as a render would if there is none."""
    if bpy.app.background:
        return
    if not _editors():
        bpy.ops.wm.window_new()
        bpy.context.window_manager.windows[-1].screen.areas[0].ui_type = "IMAGE_EDITOR"
    editor = max(_editors(), key=lambda area: (_shows_preview(area), area.width * area.height))
    editor.spaces.active.image = bpy.data.images[IMAGE_NAME]


def on_change(settings: Any, context: Any) -> None:
    if any(map(_shows_preview, _editors())) and not bpy.app.timers.is_registered(_repaint):
        bpy.app.timers.register(_repaint)


def stop() -> None:
    if bpy.app.timers.is_registered(_repaint):
        bpy.app.timers.unregister(_repaint)


def _editors() -> list[Any]:
    windows = bpy.context.window_manager.windows
    return [area for window in windows for area in window.screen.areas if area.ui_type == "IMAGE_EDITOR"]


def _shows_preview(area: Any) -> bool:
    return bool(area.spaces.active.image and area.spaces.active.image.name == IMAGE_NAME)


def _repaint() -> float | None:
    if tasks.current is not None:
        return _WAIT_SECONDS
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]), suppress(RuntimeError):
        # An error has been shown in the panel by the time it is raised here.
        bpy.ops.stereostyle.preview_frame("INVOKE_DEFAULT", render=False)
    return None
