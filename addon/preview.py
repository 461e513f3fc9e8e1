"""The preview: making it, showing it, and repainting it when a setting changes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ..core.io.pattern import Pattern
from . import folders, tasks
from .jobs import active_layer, check_worker, paint_options
from .mattes import needed_passes
from .passes import render_passes
from .scene_ref import SceneRef
from .tasks import Job
from .widgets import TAB
from .worker import WorkerStep

IMAGE_NAME = "StereoStyle Preview"
_WAIT_SECONDS = 0.05

# By scene: the unpainted frames that its preview was made from, which of them, and the mattes' passes in it.
_sources: dict[int, tuple[Pattern, int, set[str]]] = {}


def preview_frame(scene: SceneRef, render_first: bool) -> Job[str]:
    scratch, identity = folders.scratch_folder(), scene().session_uid
    layer = yield from active_layer(scene)
    passes = set(needed_passes(scene()))
    if render_first or identity not in _sources or not passes <= _sources[identity][2]:
        source = folders.existing_sequence(scene())
        if source is None:
            yield check_worker(scene(), scratch)
            source = Pattern(scratch / f"preview-{identity}.exr")
            yield from render_passes(scene(), [scene().frame_current], source, needed_passes(scene()))
        _sources[identity] = source, scene().frame_current, passes
    source, frame, _ = _sources[identity]
    picture = scratch / "preview.png"
    request = {
        "source": str(source),
        "output": str(picture),
        "frame": frame if source.has_frames else None,
        "layer": layer,
        "layout": scene().stereostyle.preview_layout,
    }
    yield WorkerStep("Previewing", "preview", request | paint_options(scene(), scratch))
    _load(picture)
    if render_first and not bpy.app.background:
        # Later, because Blender loses track of a modal operator that opens a window.
        bpy.app.timers.register(_reveal)
    return f"Previewed frame {frame}."


def _load(picture: Path) -> None:
    image = bpy.data.images.get(IMAGE_NAME)
    if image is None:
        image = bpy.data.images.load(str(picture))
        image.name = IMAGE_NAME
    image.filepath = str(picture)
    image.reload()
    # The view transform is in the picture already.
    image.use_view_as_render = False


def _reveal() -> None:
    """Bring the preview into an image editor, opening a window as a render would if there is none."""
    if not _editors():
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            bpy.ops.wm.window_new()
        area = bpy.context.window_manager.windows[-1].screen.areas[0]
        area.ui_type = "IMAGE_EDITOR"
        area.spaces.active.show_region_ui = True
        bpy.app.timers.register(_choose_tab, first_interval=0.3)
    editor = max(_editors(), key=lambda area: (_shows_preview(area), area.width * area.height))
    editor.spaces.active.image = bpy.data.images[IMAGE_NAME]


def _choose_tab() -> None:
    """A sidebar has tabs only once it has been drawn."""
    for area in filter(_shows_preview, _editors()):
        with suppress(AttributeError, TypeError):
            next(region for region in area.regions if region.type == "UI").active_panel_category = TAB


def on_change(settings: Any, context: Any) -> None:
    is_live = settings.id_data.session_uid in _sources and any(map(_shows_preview, _editors()))
    if is_live and not bpy.app.timers.is_registered(_repaint):
        bpy.app.timers.register(_repaint)


def stop() -> None:
    _sources.clear()
    for timer in filter(bpy.app.timers.is_registered, (_repaint, _reveal, _choose_tab)):
        bpy.app.timers.unregister(timer)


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
