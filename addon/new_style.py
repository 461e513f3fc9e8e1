"""Training a style from the panel."""

import math
from pathlib import Path

from ..core import catalog
from ..core.errors import StereoStyleError
from ..core.io.pattern import Pattern
from . import folders, gallery
from .camera import shot_range
from .jobs import active_layer
from .passes import render_passes
from .preferences import vgg_options
from .scene_ref import SceneRef
from .tasks import Job
from .viewing import view_options
from .worker import WorkerStep

_FRAMES_TO_RENDER = 4


def new_style(scene: SceneRef, image: Path, minutes: float) -> Job[str]:
    """Train on the shot's own frames, rendering a few if there are none yet."""
    if not image.is_file():
        raise StereoStyleError(f"{image}: does not exist. Choose a picture of the painting.")
    name, scratch = _unused_name(folders.file_name(image.stem)), folders.scratch_folder()
    layer = yield from active_layer(scene)
    vgg = vgg_options()
    yield WorkerStep("Starting", "fetch_vgg", vgg)

    frames = folders.existing_sequence(scene()) or folders.passes_pattern(scene())
    if not scene().stereostyle.sequence and not frames.on_disk():
        shot = shot_range(scene())
        frames = Pattern(scratch / name / "training.####.exr")
        yield from render_passes(scene(), shot[:: math.ceil(len(shot) / _FRAMES_TO_RENDER)], frames, {})
    request = {
        "image": str(image),
        "output": str(gallery.own_styles_folder() / f"{name}{catalog.SUFFIX}"),
        "content": str(frames),
        "content_settings": view_options(scene(), scratch / "views") | {"layer": layer},
        "minutes": minutes,
        "device": scene().stereostyle.device,
    }
    yield WorkerStep("Training", "train", request | vgg)
    gallery.release()
    scene().stereostyle.style = name
    return f"Made the style {name!r}."


def _unused_name(name: str) -> str:
    taken = set(gallery.names())
    return next(free for free in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if free not in taken)
