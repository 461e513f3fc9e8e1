"""Buttons. Each runs a job: to its end when a script calls it, and in the background when a person does."""

import sys
from collections.abc import Callable
from typing import Any

import bpy
from bpy_extras.io_utils import ImportHelper

from ..core.errors import StereoStyleError
from ..core.options import options_of
from ..core.progress import ProgressLines
from ..core.settings import TrainingSettings
from . import jobs, tasks
from .folders import absolute
from .install import install_runtime
from .new_style import new_style
from .prepare import prepare_scene
from .preview import preview_frame
from .properties import derived_property
from .scene_ref import SceneRef
from .tasks import Cancelled, Job, Task

_TICK_SECONDS = 0.03


class JobOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("StereoStyle is busy")
        return tasks.current is None

    def job(self, scene: SceneRef) -> Job[str]:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        task = Task(self.job(SceneRef(context.scene)), interactive=False)
        return self._outcome(lambda: task.finish(ProgressLines(sys.stdout)))

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.start(context)

    def start(self, context: Any) -> set[str]:
        self._task = Task(self.job(SceneRef(context.scene)), interactive=True)
        self._status: tuple[str, float] | None = None
        # In the main window, so that closing the preview's does not end the job.
        with context.temp_override(window=context.window.parent or context.window):
            self._timer = context.window_manager.event_timer_add(_TICK_SECONDS, window=context.window)
            context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self._task.cancel()
            return {"RUNNING_MODAL"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL" if self._task.step and self._task.step.holds_scene else "PASS_THROUGH"}
        state = {"CANCELLED"}
        try:
            state = self._outcome(self._task.advance)
        finally:
            if state != {"PASS_THROUGH"}:
                self.cancel(context)
            if state != {"PASS_THROUGH"} or self._status != self._task.status():
                self._status = self._task.status()
                _redraw(context)
        return state

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._task.close()

    def _outcome(self, run: Callable[[], str | None]) -> set[str]:
        try:
            if (message := run()) is None:
                return {"PASS_THROUGH"}
            level, state = "INFO", "FINISHED"
        except Cancelled:
            message, level, state = "Cancelled. Finished frames are kept.", "INFO", "CANCELLED"
        except (StereoStyleError, OSError) as error:
            message, level, state = str(error), "ERROR", "CANCELLED"
        tasks.last_outcome = message, level == "ERROR"
        self.report({level}, message)
        return {state}


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            # Redrawing a whole viewport for a progress bar would slow the job down.
            for region in area.regions:
                if region.type == "UI" or area.type in ("PREFERENCES", "IMAGE_EDITOR"):
                    region.tag_redraw()


def _frames_property() -> Any:
    description = "As 1001-1100 or 1,5,9-12. If empty, the scene's range"
    return bpy.props.StringProperty(name="Frames", description=description, options={"SKIP_SAVE", "HIDDEN"})


class PrepareScene(bpy.types.Operator):
    """Turn on stereoscopy and the Z and Vector passes"""

    bl_idname = "stereostyle.prepare_scene"
    bl_label = "Prepare Scene"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Any) -> set[str]:
        tasks.last_outcome = prepare_scene(context.scene), False
        self.report({"INFO"}, tasks.last_outcome[0])
        return {"FINISHED"}


class PaintShot(JobOperator):
    """Render the scene's frame range, paint it, and load it into the compositor"""

    bl_idname = "stereostyle.paint_shot"
    bl_label = "Paint Shot"
    bl_options = {"UNDO"}

    def job(self, scene: SceneRef) -> Job[str]:
        return jobs.paint_shot(scene)


class RenderPasses(JobOperator):
    """Render the colour, depth and motion that painting needs. Your output settings stay as they are"""

    bl_idname = "stereostyle.render_passes"
    bl_label = "Render Passes"

    frames: _frames_property()

    def job(self, scene: SceneRef) -> Job[str]:
        return jobs.render(scene, self.frames or None)


class Stylize(JobOperator):
    """Paint the rendered passes, or the chosen sequence, without rendering"""

    bl_idname = "stereostyle.stylize"
    bl_label = "Stylize"

    frames: _frames_property()

    def job(self, scene: SceneRef) -> Job[str]:
        return jobs.stylize(scene, self.frames or None)


class LoadResult(JobOperator):
    """Put the painted frames into the compositor, in place of the render"""

    bl_idname = "stereostyle.load_result"
    bl_label = "Load Result"
    bl_options = {"UNDO"}

    def job(self, scene: SceneRef) -> Job[str]:
        return jobs.load_result(scene)


class PreviewFrame(JobOperator):
    """Render and paint the current frame. While it is shown, it follows the settings"""

    bl_idname = "stereostyle.preview_frame"
    bl_label = "Preview Frame"

    render: bpy.props.BoolProperty(
        name="Render",
        description="Render first, rather than repaint the last frame",
        default=True,
        options={"SKIP_SAVE"},
    )

    def job(self, scene: SceneRef) -> Job[str]:
        return preview_frame(scene, self.render)


class NewStyle(ImportHelper, JobOperator):
    """Train a style from a picture of a painting, on this shot's own frames"""

    bl_idname = "stereostyle.new_style"
    bl_label = "New Style from Image"

    filter_image: bpy.props.BoolProperty(description="Show pictures", default=True, options={"HIDDEN"})
    filter_folder: bpy.props.BoolProperty(description="Show folders", default=True, options={"HIDDEN"})
    minutes: derived_property(next(entry for entry in options_of(TrainingSettings) if entry.name == "minutes"))

    def job(self, scene: SceneRef) -> Job[str]:
        return new_style(scene, absolute(self.filepath), self.minutes)

    def execute(self, context: Any) -> set[str]:
        # The file browser ends by calling this.
        return self.start(context) if self.options.is_invoke else super().execute(context)

    def cancel(self, context: Any) -> None:
        # And by calling this when it is dismissed, before any job has started.
        if hasattr(self, "_task"):
            super().cancel(context)


class InstallRuntime(JobOperator):
    """Install PyTorch and the other packages that painting needs, in this extension's own folder"""

    bl_idname = "stereostyle.install_runtime"
    bl_label = "Install Runtime"

    def job(self, scene: SceneRef) -> Job[str]:
        return install_runtime()


class Cancel(bpy.types.Operator):
    """Stop what StereoStyle is doing, as Esc does. Finished frames are kept"""

    bl_idname = "stereostyle.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return tasks.current is not None

    def execute(self, context: Any) -> set[str]:
        if tasks.current:
            tasks.current.cancel()
        return {"FINISHED"}


CLASSES = (PrepareScene, PaintShot, RenderPasses, Stylize, LoadResult, PreviewFrame, NewStyle, InstallRuntime, Cancel)
