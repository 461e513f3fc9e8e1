"""Delivering the painted shot to a screen: the job, its button and its part of the panel."""

from typing import Any

from ..core.choices import Layout
from . import folders
from .jobs import active_layer, painted_frames
from .operators import JobOperator
from .scene_ref import SceneRef
from .tasks import Job
from .worker import WorkerStep

_MAKES_VIEWS = (Layout.WIGGLE, Layout.QUILT)


def export(scene: SceneRef) -> Job[str]:
    layer = (yield from active_layer(scene)) or ""
    settings, (source, frames) = scene().stereostyle.export, painted_frames(scene(), layer)
    name = f"{folders.file_name(layer or 'painted')}_{settings.layout}"
    if settings.format == "mp4":
        name += ".mp4"
    else:
        name += ".gif" if settings.layout == Layout.WIGGLE and len(frames) == 1 else f".####.{settings.format}"
    options = {key: getattr(settings, key) for key in ("layout", "quilt", "spread", "parallax_shift")}
    options |= {"frame_rate": scene().render.fps / scene().render.fps_base / scene().frame_step}
    files = {"source": str(source), "output": str(folders.shot_folder(scene()) / "export" / name)}
    return f"Exported {(yield WorkerStep('Exporting', 'export', options | files))}."


class Export(JobOperator):
    """Write the painted frames as pictures or video, in display colour"""

    bl_idname = "stereostyle.export"
    bl_label = "Export"

    def job(self, scene: SceneRef) -> Job[str]:
        return export(scene)


def draw_export(layout: Any, context: Any) -> None:
    settings = context.scene.stereostyle.export
    layout.prop(settings, "layout")
    if settings.layout == Layout.QUILT:
        layout.prop(settings, "quilt", text="Display")
    if settings.layout in _MAKES_VIEWS:
        layout.prop(settings, "spread")
        layout.prop(settings, "parallax_shift")
    layout.prop(settings, "format")
    layout.operator("stereostyle.export", icon="EXPORT")


CLASSES = (Export,)
