"""What each button does, as jobs that the operators and the command both run."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import bpy

from ..core import catalog
from ..core.errors import StereoStyleError
from ..core.io.pattern import Pattern
from ..core.settings import Settings
from ..core.timeline import choose_frames, format_range, plan_run
from . import compositor, folders, gallery, live_preview, worker
from .camera import shot_range
from .passes import render_passes, rendered_layers
from .preferences import can_install, preferences, runtime_folder
from .properties import SCENE_OPTIONS
from .tasks import Job
from .viewing import view_options
from .worker import WorkerStep

_TRAINING_FRAMES = 4


def _paint_options(scene: Any) -> dict[str, Any]:
    options = {name: getattr(scene.stereostyle, name) for name in SCENE_OPTIONS}
    return options | {"style": gallery.resolved(options["style"])}


def _check(scene: Any, view_folder: Path) -> Job[None]:
    """Find a broken runtime, style or view before hours of rendering, not after."""
    yield WorkerStep("Starting", "check", _paint_options(scene) | view_options(scene, view_folder))


def _layers(scene: Any) -> Job[list[str]]:
    sequence = folders.existing_sequence(scene)
    if sequence is None:
        return rendered_layers(scene)
    layers: list[str] = yield WorkerStep("Reading", "layers", {"source": str(sequence)})
    return layers or [""]


def _shown_layer(scene: Any) -> Job[str | None]:
    """The one layer that a preview or a training run uses."""
    layers = yield from _layers(scene)
    active = bpy.context.view_layer.name
    return (active if active in layers else next(iter(layers), "")) or None


def render(scene: Any, frames: str | None = None) -> Job[str]:
    """Render the frames, and the earlier ones that painting them needs unless those are up to date."""
    folders.settle_folder(scene)
    shot, target = shot_range(scene), folders.passes_pattern(scene)
    wanted = choose_frames(shot, frames)
    saved = bpy.data.filepath and not bpy.data.is_dirty
    changed_at = Path(bpy.data.filepath).stat().st_mtime if saved else float("inf")
    current = {number for number, path in target.on_disk().items() if path.stat().st_mtime > changed_at}
    needed = set(plan_run(shot, wanted, Settings(**_paint_options(scene)).remembers).read) - current | set(wanted)
    yield from render_passes(scene, sorted(needed), target)
    return f"Rendered {_count(needed)} to {target.path.parent}."


def stylize(scene: Any, frames: str | None = None) -> Job[str]:
    folders.settle_folder(scene)
    source = folders.existing_sequence(scene)
    options = _paint_options(scene) | view_options(scene, folders.shot_folder(scene) / "views") | {"frames": frames}
    if source is None:
        source = folders.passes_pattern(scene)
        options["shot_range"] = format_range(shot_range(scene))
        if not source.on_disk():
            raise StereoStyleError(f"{source.path.parent}: holds no passes. Press Render Passes first.")
    # The scene may be edited while the worker runs, so it is read only up to here.
    outputs = {layer: folders.painted_pattern(scene, layer) for layer in (yield from _layers(scene))}
    for layer, output in outputs.items():
        yield WorkerStep(
            "Painting", "stylize", options | {"source": str(source), "output": str(output), "layer": layer or None}
        )
    return f"Painted to {output.path.parent}."


def load_result(scene: Any) -> Job[str]:
    sequence = folders.existing_sequence(scene)
    notes = []
    for layer in (yield from _layers(scene)):
        pattern = folders.painted_pattern(scene, layer)
        frames = pattern.on_disk()
        if not frames:
            raise StereoStyleError(f"{pattern}: no painted frames. Press Stylize first.")
        notes += compositor.wire_in(scene, layer, frames, sequence)
        if missing := [number for number in shot_range(scene) if number not in frames]:
            notes.append(f"Not painted: {_count(missing)} of the scene's range, from frame {missing[0]}.")
    return " ".join(["Loaded into the compositor.", *dict.fromkeys(notes)])


def render_and_stylize(scene: Any, frames: str | None = None) -> Job[str]:
    folders.settle_folder(scene)
    if folders.existing_sequence(scene) is None:
        yield from _check(scene, folders.shot_folder(scene) / "views")
        yield from render(scene, frames)
    return (yield from stylize(scene, frames))


def paint_shot(scene: Any) -> Job[str]:
    name = scene.name
    painted = yield from render_and_stylize(scene)
    # An undo meanwhile may have replaced the scene.
    return f"{painted} {(yield from load_result(bpy.data.scenes.get(name, scene)))}"


# The pattern and frame that the preview shows.
_previewed: tuple[Pattern, int] | None = None


def preview_frame(scene: Any, render_first: bool) -> Job[str]:
    global _previewed
    scratch = folders.scratch_folder()
    layer = yield from _shown_layer(scene)
    if render_first or _previewed is None:
        source = folders.existing_sequence(scene)
        if source is None:
            source = Pattern(scratch / "preview.####.exr")
            yield from _check(scene, scratch)
            for stale in source.on_disk().values():
                stale.unlink()
            yield from render_passes(scene, [scene.frame_current], source)
        _previewed = source, scene.frame_current
    source, frame = _previewed
    picture = scratch / "preview.png"
    request = {
        "source": str(source),
        "output": str(picture),
        "frame": frame,
        "layout": scene.stereostyle.preview_layout,
    }
    yield WorkerStep(
        "Previewing", "preview", request | {"layer": layer} | _paint_options(scene) | view_options(scene, scratch)
    )
    live_preview.show(picture)
    if render_first:
        live_preview.reveal()
    return f"Previewed frame {frame}."


def new_style(scene: Any, image: Path, minutes: float) -> Job[str]:
    """Train on the shot's own frames, rendering a few if there are none yet."""
    if not image.is_file():
        raise StereoStyleError(f"{image}: does not exist. Choose a picture of the painting.")
    scene_name, scratch = scene.name, folders.scratch_folder()
    name = _unused_style_name(folders.file_name(image.stem))
    content_settings = view_options(scene, scratch) | {"layer": (yield from _shown_layer(scene))}
    vgg_folder = preferences().vgg_folder
    vgg = {"vgg_folder": str(folders.absolute(vgg_folder)) if vgg_folder else None, "download": bpy.app.online_access}
    yield WorkerStep("Starting", "fetch_vgg", vgg)
    frames = folders.existing_sequence(scene) or folders.passes_pattern(scene)
    if not scene.stereostyle.sequence and not frames.on_disk():
        shot = shot_range(scene)
        frames = Pattern(scratch / name / "training.####.exr")
        yield from render_passes(scene, shot[:: -(-len(shot) // _TRAINING_FRAMES)], frames)
    request = {"image": str(image), "output": str(gallery.own_styles_folder() / f"{name}{catalog.SUFFIX}")}
    request |= {"content": str(frames), "device": scene.stereostyle.device}
    yield WorkerStep("Training", "train", request | vgg | {"minutes": minutes, "content_settings": content_settings})
    gallery.release()
    bpy.data.scenes.get(scene_name, scene).stereostyle.style = name
    return f"Made the style {name!r}."


def install_runtime() -> Job[str]:
    if not can_install():
        raise StereoStyleError("Online access is off. Allow it in Preferences > System, or name a Wheels Folder.")
    wheels = preferences().wheels_folder
    request = {
        "folder": str(runtime_folder()),
        "gpu": preferences().build == "GPU",
        "wheels": str(folders.absolute(wheels)) if wheels else None,
    }
    try:
        yield WorkerStep("Installing", "install", request, python=Path(sys.executable))
    finally:
        worker.stop()
    return "The runtime is installed."


def _unused_style_name(name: str) -> str:
    taken = {style.name for style in catalog.styles()} | {path.stem for path in gallery.own_styles_folder().glob("*")}
    return next(free for free in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if free not in taken)


def _count(frames: Collection[int]) -> str:
    return f"{len(frames)} frame{'' if len(frames) == 1 else 's'}"
