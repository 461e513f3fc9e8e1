"""Painting a shot, as jobs that the operators and the command both run."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import StereoStyleError
from ..core.settings import FINEST_STROKES, Settings
from ..core.timeline import choose_frames, format_range, parse_frames, plan_run
from . import compositor, folders, gallery
from .camera import shot_range
from .keyframes import strength_keys
from .mattes import matte_options
from .passes import render_passes, rendered_layers
from .preferences import vgg_options
from .scene_ref import SceneRef
from .tasks import Job
from .viewing import view_options
from .worker import WorkerStep

# The scene supplies the rest: its range, its layers, its view transform and its camera.
SCENE_OPTIONS = (
    *("style", "method", "strength", "stroke_size", "keep_colors", "seed", "hero"),
    *("temporal", "beauty", "masks", "iterations", "device", "precision"),
)


def paint_options(scene: Any, folder: Path) -> dict[str, Any]:
    """The core's settings for a scene. Its view transform is baked into `folder`."""
    options = {name: getattr(scene.stereostyle, name) for name in SCENE_OPTIONS}
    options |= {"style": gallery.resolved(options["style"]), "mattes": matte_options(scene)}
    # The slider passes through sizes too fine to paint.
    options["stroke_size"] = options["stroke_size"] and max(options["stroke_size"], FINEST_STROKES)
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


def render(scene: SceneRef, frames: str | None = None) -> Job[str]:
    """Render the frames, and the earlier ones that painting them needs unless those are up to date."""
    folders.settle_folder(scene())
    shot, target, settings = shot_range(scene()), folders.passes_pattern(scene()), scene().stereostyle
    wanted = choose_frames(shot, frames)
    saved = bpy.data.filepath and not bpy.data.is_dirty
    changed_at = Path(bpy.data.filepath).stat().st_mtime if saved else float("inf")
    current = {number for number, path in target.on_disk().items() if path.stat().st_mtime > changed_at}
    plan = plan_run(shot, wanted, Settings(method=settings.method, temporal=settings.temporal).remembers)
    needed = set(plan.read) - current | set(wanted)
    yield from render_passes(scene(), sorted(needed), target)
    return f"Rendered {_count(needed)}."


def stylize(scene: SceneRef, frames: str | None = None) -> Job[str]:
    folders.settle_folder(scene())
    outputs = {layer: folders.painted_pattern(scene(), layer) for layer in (yield from layers_to_paint(scene))}
    options = paint_options(scene(), folders.shot_folder(scene())) | {"frames": frames}
    source = folders.existing_sequence(scene())
    if source is None:
        source = folders.passes_pattern(scene())
        options["shot_range"] = format_range(shot_range(scene()))
        if not source.on_disk():
            raise StereoStyleError(f"{source.path.parent}: holds no passes. Press Render Passes first.")
    options["strength_keys"] = strength_keys(scene(), parse_frames(frames) if frames else source.on_disk())
    for layer, output in outputs.items():
        files = {"source": str(source), "output": str(output), "layer": layer or None}
        yield WorkerStep("Painting", "stylize", options | files)
    return f"Painted to {output.path.parent}."


def load_result(scene: SceneRef) -> Job[str]:
    notes = []
    for layer in (yield from layers_to_paint(scene)):
        pattern = folders.painted_pattern(scene(), layer)
        frames = pattern.on_disk()
        if not frames:
            raise StereoStyleError(f"{pattern}: no painted frames. Press Stylize first.")
        notes += compositor.wire_in(scene(), layer, frames, folders.existing_sequence(scene()))
        if missing := [number for number in shot_range(scene()) if number not in frames]:
            notes.append(f"Not painted: {_count(missing)} of the scene's range, from frame {missing[0]}.")
    return " ".join(["Loaded into the compositor. Render Animation writes the final frames.", *dict.fromkeys(notes)])


def render_and_stylize(scene: SceneRef, frames: str | None = None) -> Job[str]:
    folders.settle_folder(scene())
    if folders.existing_sequence(scene()) is None:
        yield check_worker(scene(), folders.shot_folder(scene()))
        yield from render(scene, frames)
    return (yield from stylize(scene, frames))


def paint_shot(scene: SceneRef) -> Job[str]:
    yield from render_and_stylize(scene)
    return (yield from load_result(scene))


def _count(frames: Collection[int]) -> str:
    return f"{len(frames)} frame{'' if len(frames) == 1 else 's'}"
