"""A new style from a painting."""

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch

from ..catalog import SUFFIX, StyleInfo, find_style, read_info
from ..device import choose_device, choose_precision, general_device
from ..errors import StereoStyleError
from ..networks.style_file import load_style, save_style
from ..progress import Progress, no_progress
from ..sample import SAMPLE_SHOT
from ..settings import SCRATCH, Layout, Source, TrainingSettings
from ..tensors import to_tensor
from ..training.content import content_sources, read_painting
from ..training.crops import color_sample
from ..training.download import vgg_weights
from ..training.losses import LossWeights, PaintingLoss
from ..training.trainer import Trainer
from ..training.vgg import VggFeatures
from .preview import preview

_SAVE_EVERY_SECONDS = 60


def train(
    image: str | Path,
    output: str | Path,
    content: Iterable[str | Path] | str | Path = (),
    content_settings: dict[str, Any] | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> StyleInfo:
    """Train a style, and write it with a preview picture beside it.

    `options` are the fields of `TrainingSettings`, and `content_settings` those of `Source`, for EXR content.
    """
    settings = TrainingSettings(**options)
    image, output = Path(image).expanduser(), Path(output).expanduser()
    if output.suffix != SUFFIX:
        raise StereoStyleError(f"{output}: is not a style file's name. End it with {SUFFIX}.")
    if output.exists():
        raise StereoStyleError(f"{output}: already exists. Choose another name, or delete it first.")
    painting = read_painting(image, settings.painting_size)
    start = None if settings.start == SCRATCH else load_style(find_style(settings.start))
    content = [content] if isinstance(content, str | Path) else list(content)
    sources = content_sources(content or [SAMPLE_SHOT], Source(**content_settings or {}) if content else Source())

    device = general_device(choose_device(settings))
    # float16 would need its gradients scaled, so a GPU trains in float32.
    precision = choose_precision(settings, device) if device.type == "cpu" else torch.float32
    winograd = device.type == "cpu" and precision == torch.float32
    vgg = VggFeatures(vgg_weights(settings, progress), settings.vgg, winograd).to(device)
    weights = LossWeights().scaled(settings.style_weight, settings.stability)
    loss = PaintingLoss(vgg, to_tensor(painting, device), color_sample(sources).to(device), weights)
    trainer = Trainer(start, loss, sources, device, precision)

    def save(path: Path) -> None:
        recipe = {name: getattr(settings, name) for name in ("vgg", "painting_size", "style_weight", "stability")}
        training = json.dumps(recipe | {"steps": trainer.steps, "start": Path(settings.start).stem})
        save_style(path, trainer.network, settings.title or image.stem, settings.credit, training)

    checkpoint = output.with_suffix(f".checkpoint{SUFFIX}")
    saved_at = -float("inf")
    for fraction in _schedule(settings, progress):
        if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
            save(checkpoint)
            saved_at = time.monotonic()
        trainer.step(fraction)
    save(output)
    checkpoint.unlink()
    style = read_info(output)
    preview(SAMPLE_SHOT, style.thumbnail, layout=Layout.LEFT, style=str(output), device=settings.device)
    return style


def _schedule(settings: TrainingSettings, progress: Progress) -> Iterator[float]:
    """Before each step, how far through the run it is."""
    total = settings.steps or settings.minutes * 60
    began, steps, done = time.monotonic(), 0, 0.0
    while done < total:
        progress("Training", done, total)
        yield done / total
        steps += 1
        done = steps if settings.steps else time.monotonic() - began
    progress("Training", total, total)
