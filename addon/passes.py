"""Rendering the colour, depth and motion that painting needs, and leaving the scene as it was."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import StereoStyleError
from ..core.io.atomic import atomic_write
from ..core.io.pattern import Pattern
from ..core.stamp import GEOMETRY_FOLDER
from .camera import cameras_of, has_separate_cameras, stamp_of
from .overrides import overridden, sixteen_bit
from .tasks import Cancelled, Job
from .viewing import scene_linear_space


class RenderStep:
    holds_scene = True

    def __init__(self, scene: Any, file: Path, progress: tuple[str, float, float]) -> None:
        self._scene, self._file, self.progress = scene, file, progress
        self._interactive = False

    def start(self, interactive: bool) -> None:
        self._interactive = interactive
        try:
            with overridden(bpy.context.preferences.view, render_display_type="NONE"):
                context = "INVOKE_DEFAULT" if interactive else "EXEC_DEFAULT"
                bpy.ops.render.render(context, write_still=True, scene=self._scene.name)
        except RuntimeError as error:
            raise StereoStyleError(f"Blender could not render: {str(error).strip()}") from error

    def poll(self, patience: float) -> bool:
        return not (self._interactive and bpy.app.is_job_running("RENDER"))

    def result(self) -> Path:
        if self._file.exists():
            return self._file
        if self._interactive:
            raise Cancelled
        raise StereoStyleError("Blender's render wrote no frame. Its log says why.")

    def cancel(self) -> None:
        """Only Blender can stop its render, which it does on Esc. Otherwise the frame is finished first."""


def rendered_layers(scene: Any) -> list[str]:
    if layers := [layer.name for layer in scene.view_layers if layer.use]:
        return layers
    raise StereoStyleError(f"Scene {scene.name!r} has no view layer to render. Turn on Use for Rendering.")


def render_passes(
    scene: Any, frames: Sequence[int], target: Pattern, extra: Mapping[str, bool], state: str = ""
) -> Job[None]:
    """`extra` holds further passes to turn on."""
    _check_scene(scene)
    with ExitStack() as stack:
        stack.callback(_go_to, scene, scene.frame_current, scene.frame_subframe)
        # Blender expands # and {} in its output path, so it never sees the user's.
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=bpy.app.tempdir))) / "frame.exr"
        _override_output(stack, scene, scratch, extra)
        for done, number in enumerate(frames):
            scene.frame_set(number)
            layer = scene.view_layers[rendered_layers(scene)[0]]
            with bpy.context.temp_override(scene=scene, view_layer=layer):
                stamp = stamp_of(scene, bpy.context.evaluated_depsgraph_get(), state)
            path = target.for_frame(number)
            step = RenderStep(scene, scratch, ("Rendering", done, len(frames)))
            with overridden(scene.render, stamp_note_text=stamp.to_note()):
                beauty = (yield step).rename(scratch.with_stem("beauty"))
                if stamp.separate_geometry:
                    # After the beauty, since EEVEE's first render in Blender 4.5 lacks vectors.
                    with _geometry_overrides(scene):
                        _publish((yield step), path.parent / GEOMETRY_FOLDER / path.name)
            _publish(beauty, path)


def _check_scene(scene: Any) -> None:
    render = scene.render
    if bpy.app.is_job_running("RENDER"):
        raise StereoStyleError("Blender is rendering. Wait for it to finish.")
    if render.engine == "BLENDER_WORKBENCH":
        raise StereoStyleError("Workbench renders no motion. Choose Cycles or EEVEE.")
    for view in render.views if has_separate_cameras(scene) else ():
        if view.use and "." in view.name:
            raise StereoStyleError(f"The view {view.name!r} has a dot in its name, which EXR cannot hold. Rename it.")


def _go_to(scene: Any, frame: int, subframe: float) -> None:
    with suppress(ReferenceError):
        scene.frame_set(frame, subframe=subframe)


def _override_output(stack: ExitStack, scene: Any, file: Path, extra: Mapping[str, bool]) -> None:
    output = scene.render.image_settings
    # Turning a colour override off would lose it, so it is pointed at the scene's own space instead.
    has_override = output.color_management == "OVERRIDE"
    if has_override and (name := output.linear_colorspace_settings.name):
        stack.callback(setattr, output.linear_colorspace_settings, "name", name)
    stack.enter_context(
        overridden(output, **sixteen_bit("OPEN_EXR_MULTILAYER"), exr_codec="ZIP", views_format="MULTIVIEW")
    )
    if has_override:
        output.linear_colorspace_settings.name = scene_linear_space()
    # The user's compositing comes after the paint, so it must not come before it too.
    stack.enter_context(
        overridden(
            scene.render,
            filepath=str(file),
            use_compositing=False,
            use_sequencer=False,
            use_single_layer=False,
            use_stamp=False,
            use_stamp_note=True,
            metadata_input="SCENE",
            use_lock_interface=True,
        )
    )
    for layer in scene.view_layers:
        stack.enter_context(overridden(layer, use_pass_combined=True, use_pass_z=True, use_pass_vector=True))
        stack.enter_context(overridden(layer, **extra))
        if has_separate_cameras(scene):
            # The stamp has no room for each camera, so they are solved from this.
            stack.enter_context(overridden(layer, use_pass_position=True))


def _geometry_overrides(scene: Any) -> ExitStack:
    """One sharp sample at each pixel's centre."""
    with ExitStack() as stack:
        stack.enter_context(overridden(scene.render, use_motion_blur=False, use_freestyle=False, filter_size=0))
        for camera in cameras_of(scene):
            stack.enter_context(overridden(camera.data.dof, use_dof=False))
        stack.enter_context(overridden(scene.eevee, taa_render_samples=1))
        if scene.render.engine == "CYCLES":
            stack.enter_context(overridden(scene.cycles, samples=1, sample_offset=0, use_denoising=False))
        for layer in scene.view_layers:
            stack.enter_context(overridden(layer, samples=0))
        return stack.pop_all()


def _publish(rendered: Path, path: Path) -> None:
    with atomic_write(path) as scratch:
        shutil.move(rendered, scratch)
