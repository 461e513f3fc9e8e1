"""A new style from a painting."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch

from ..catalog import SUFFIX, StyleInfo, read_info
from ..choices import Layout
from ..device import choose_device, choose_precision, general_device
from ..errors import StereoStyleError
from ..io.pictures import read_picture
from ..perception.download import vgg_weights
from ..perception.vgg import VggFeatures
from ..progress import Progress, no_progress
from ..sample import SAMPLE_SHOT
from ..settings import Source, TrainingSettings
from ..training.checkpoint import Checkpoint, Effort
from ..training.content import Content
from ..training.setup import named_start, nearest_start, recipe_maker, with_strokes
from ..training.trainer import Trainer
from .preview import preview

_SAVE_EVERY_SECONDS = 10


def train(
    image: str | Path,
    output: str | Path,
    content: Iterable[str | Path] | str | Path = (),
    content_settings: dict[str, Any] | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> StyleInfo:
    """Train a style, and write it with a preview picture beside it. A run that was stopped is resumed.

    `options` are the fields of `TrainingSettings`, and `content_settings` those of `Source`, for EXR content.
    """
    settings = TrainingSettings(**options)
    image, output = Path(image).expanduser(), Path(output).expanduser()
    if output.suffix != SUFFIX:
        raise StereoStyleError(f"{output}: is not a style file's name. End it with {SUFFIX}.")
    if output.exists():
        raise StereoStyleError(f"{output}: already exists. Choose another name, or delete it first.")
    painting = read_picture(image, settings.painting_size)
    checkpoint = Checkpoint(image, output, settings)
    network, effort = checkpoint.resume() or (named_start(settings), Effort())
    content = [content] if isinstance(content, str | Path) else list(content)
    subjects = Content(content or [SAMPLE_SHOT], Source(**content_settings or {}) if content else Source())

    device = general_device(choose_device(settings))
    # float16 would need its gradients scaled, so a GPU trains in float32.
    precision = choose_precision(settings, device) if device.type == "cpu" else torch.float32
    winograd = device.type == "cpu" and precision == torch.float32
    vgg = VggFeatures(vgg_weights(settings, progress), settings.vgg, winograd).to(device)
    make_recipe = recipe_maker(
        settings, painting, subjects, vgg, device, checkpoint.open_estimator(effort.steps > 0, device)
    )
    network = with_strokes(network or nearest_start(make_recipe, subjects, device), settings.strokes)
    trainer = Trainer(make_recipe(network), subjects, device, precision, effort.steps)

    saved_at = -float("inf")
    for fraction in _schedule(settings, effort, progress):
        if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
            checkpoint.save(network, effort)
            saved_at = time.monotonic()
        trainer.step(fraction)
    checkpoint.finish(network, effort)
    style = read_info(output)
    preview(SAMPLE_SHOT, style.thumbnail, layout=Layout.LEFT, style=str(output), device=settings.device)
    return style


def _schedule(settings: TrainingSettings, effort: Effort, progress: Progress) -> Iterator[float]:
    """Before each step, how far through the run it is. The step is then added to `effort`."""
    total = settings.steps or settings.minutes * 60
    while (done := effort.steps if settings.steps else effort.seconds) < total:
        progress("Training", done, total)
        began = time.monotonic()
        yield done / total
        effort.steps += 1
        effort.seconds += time.monotonic() - began
    progress("Training", total, total)
