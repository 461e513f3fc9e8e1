"""Painting a shot, as jobs that the operators and the command both run."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import StereoStyleError
from ..core.io.pattern import Pattern
from ..core.settings import FINEST_STROKES, SCENE_OPTIONS, Settings
from ..core.timeline import choose_frames, format_range, parse_frames, plan_run
from . import compositor, folders, gallery
from .camera import shot_range
from .keyframes import strength_keys
from .mattes import matte_options, needed_passes
from .passes import render_passes, rendered_layers
from .preferences import vgg_options
from .saved_state import was_rendered_from
from .scene_ref import SceneRef
from .tasks import Job
from .viewing import view_options
from .worker import WorkerStep


def paint_options(scene: Any, folder: Path) -> dict[str, Any]:
    """The core's settings for a scene. Its view transform is baked into `folder`."""
    options = {name: getattr(scene.stereostyle, name) for name in SCENE_OPTIONS}
    options |= {"style": gallery.resolved(options["style"]), "mattes": matte_options(scene)}
    # The slider passes through sizes too fine to paint.
    options["stroke_size"] = options["stroke_size"] and max(options["stroke_size"], FINEST_STROKES)
    if not scene.stereostyle.sequence:
        del options["packing"]
    return options | vgg_options() | view_options(scene, folder / "views")


def check_worker(scene: Any, folder: Path) -> WorkerStep:
    """Finds a broken runtime, style or view before hours of rendering, not after."""
    return WorkerStep("Starting", "check", paint_options(scene, folder))


def layers_to_paint(scene: SceneRef) -> Job[list[str]]:
    """A sequence without view layers has one named ""."""
    sequence = folders.existing_sequence(scene())
    if sequence is None:
        return rendered_layers(scene())
    layers: list[str] = yield WorkerStep("Reading", "layers", {"source": str(sequence)})
    return layers or [""]


def active_layer(scene: SceneRef) -> Job[str | None]:
    """The one layer that a preview or a training run uses."""
    active = bpy.context.view_layer.name
    layers = yield from layers_to_paint(scene)
    return (active if active in layers else layers[0]) or None


def render(scene: SceneRef, frames: str | None = None, state: str = "", redo: bool = True, job: str = "") -> Job[str]:
    """Render the frames, and the earlier ones that painting them needs.

    Those rendered from the same saved `state` are kept, unless they were asked for and are to be redone.
    `job` is all of a farm job's frames, whose other tasks render their own.
    """
    folders.settle_folder(scene())
    shot, target, settings = shot_range(scene()), folders.passes_pattern(scene()), scene().stereostyle
    wanted, shared = choose_frames(shot, frames), choose_frames(shot, job) if job else []
    remembers = Settings(method=settings.method, temporal=settings.temporal).remembers
    others = {*shared, *plan_run(shot, [number for number in shared if number < wanted[0]], remembers).read}
    needed = set(plan_run(shot, wanted, remembers).read) - others | set(wanted)
    due = {n for n in needed if (redo and n in wanted) or not was_rendered_from(target.for_frame(n), state)}
    yield from render_passes(scene(), sorted(due), target, needed_passes(scene()), state)
    return f"Rendered {_count(due)}." + (f" Kept {_count(needed - due)}, as current." if needed - due else "")


def paint_requests(scene: SceneRef, frames: str | None) -> Job[list[dict[str, Any]]]:
    """For each view layer, the arguments of the core's `stylize`."""
    folders.settle_folder(scene())
    outputs = {layer: folders.painted_pattern(scene(), layer) for layer in (yield from layers_to_paint(scene))}
    options = paint_options(scene(), folders.shot_folder(scene()))
    source, numbers = folders.existing_sequence(scene()), set(shot_range(scene()))
    if source is None:
        source = folders.passes_pattern(scene())
        options["shot_range"] = format_range(shot_range(scene()))
        if not source.on_disk():
            raise StereoStyleError(f"{source.path.parent}: holds no passes. Press Render Passes first.")
    keyed = parse_frames(frames) if frames else sorted(numbers | set(source.on_disk()))
    options |= {"source": str(source), "strength_keys": strength_keys(scene(), keyed)}
    return [options | {"output": str(output), "layer": layer or None} for layer, output in outputs.items()]


def stylize(scene: SceneRef, frames: str | None = None, overwrite: bool = False) -> Job[str]:
    notes = []
    for request in (yield from paint_requests(scene, frames)):
        notes += yield WorkerStep("Painting", "stylize", request | {"frames": frames, "overwrite": overwrite})
    return " ".join([f"Painted to {Path(request['output']).parent}.", *dict.fromkeys(notes)])


def painted_frames(scene: Any, layer: str) -> tuple[Pattern, dict[int, Path]]:
    pattern = folders.painted_pattern(scene, layer)
    if frames := pattern.on_disk():
        return pattern, frames
    raise StereoStyleError(f"{pattern}: no painted frames. Press Stylize first.")


def load_result(scene: SceneRef) -> Job[str]:
    notes = []
    for layer in (yield from layers_to_paint(scene)):
        _, frames = painted_frames(scene(), layer)
        notes += compositor.wire_in(scene(), layer, frames, folders.existing_sequence(scene()))
        if missing := [number for number in shot_range(scene()) if number not in frames]:
            notes.append(f"Not painted: {_count(missing)} of the scene's range, from frame {missing[0]}.")
    return " ".join(["Loaded into the compositor. Render Animation writes the final frames.", *dict.fromkeys(notes)])


def paint_shot(scene: SceneRef) -> Job[str]:
    folders.settle_folder(scene())
    if folders.existing_sequence(scene()) is None:
        yield check_worker(scene(), folders.shot_folder(scene()))
        yield from render(scene)
    yield from stylize(scene)
    return (yield from load_result(scene))


def _count(frames: Collection[int]) -> str:
    return f"{len(frames)} frame{'' if len(frames) == 1 else 's'}"
