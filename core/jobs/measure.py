"""How consistent, how sharp and how like its painting a painted shot is."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..choices import Packing
from ..color.view import Srgb, view_transform
from ..errors import StereoStyleError
from ..frame import Frame
from ..geometry.correspondence import Correspondence
from ..io.overlap import overlapped
from ..io.pictures import read_picture
from ..io.reader import Render
from ..linker import Linker
from ..perception.download import vgg_weights
from ..perception.vgg import VggFeatures, gram, style_distance
from ..progress import Progress, no_progress
from ..settings import Judge, Source, TrainingSettings
from ..tensors import to_tensor
from ..timeline import choose_frames

_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Figures:
    """On display RGB in 0..1. A figure is None where the shot cannot give it."""

    stereo_error: float | None
    temporal_error: float | None
    sharpness: float
    style_distance: float | None


@dataclass(frozen=True)
class Measurement:
    styled: Figures
    # The unpainted render's errors are the floor: its own noise, shading and aliasing.
    render: Figures


def warp_error(picture: Tensor, other: Tensor, link: Correspondence) -> float | None:
    """Mean squared difference over the pixels visible in both."""
    errors = (picture - link.warp(other)).square().mean(0)[link.visible[0]]
    return errors.mean().item() if len(errors) else None


def sharpness(picture: Tensor) -> float:
    kernel = picture.new_tensor([[0, 1, 0], [1, -4, 1], [0, 1, 0]])
    return (
        F.conv2d(F.pad(picture.mean(0)[None], (1, 1, 1, 1), "replicate"), kernel[None, None]).std(correction=0).item()
    )


def measure(
    source: str | Path,
    styled: str | Path,
    frames: str | Iterable[int] | None = None,
    painting: str | Path | None = None,
    vgg_folder: Path | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Measurement:
    """Measure `styled` with the geometry of `source`. Style distance needs the `painting`, and VGG-16."""
    settings = Source(**options)
    packing = Packing.NONE if str(styled).lower().endswith(".exr") else settings.packing
    render, result = Render(source, settings), Render(styled, Source(packing=packing))
    shot = render.shot()
    numbers = result.numbers if frames is None else choose_frames(shot, frames)
    render.require(numbers)
    result.require(numbers)
    linker = Linker(settings, _CPU)

    def seen(frame: Frame) -> dict[str, Tensor]:
        view = Srgb() if frame.is_display_referred else view_transform(settings, _CPU, frame.metadata)
        return {name: view.to_display(to_tensor(eye.color[..., :3], _CPU)) for name, eye in frame.views.items()}

    errors: dict[tuple[str, str], list[float | None]] = defaultdict(list)
    previous: Frame | None = None
    shown: dict[str, dict[str, Tensor]] = {}
    for done, (frame, painted) in enumerate(overlapped(lambda n: (render.read(n), result.read(n)), numbers)):
        progress("Measuring", done, len(numbers))
        if frame.size != painted.size or list(frame.views) != list(painted.views):
            raise StereoStyleError(
                f"{painted.label}: differs in size or views from {frame.label}. Give its own render."
            )
        before, shown = shown, {"render": seen(frame), "styled": seen(painted)}
        for left, right in pairwise(frame.views):
            there, back = linker.between(frame, left, right)[0]
            for kind, eyes in shown.items():
                errors[kind, "stereo"] += [
                    warp_error(eyes[left], eyes[right], there),
                    warp_error(eyes[right], eyes[left], back),
                ]
        for eye in frame.views if previous and frame.number == previous.number + shot.step else ():
            if previous and (link := linker.to_previous(frame, previous, eye)[0]):
                for kind, eyes in shown.items():
                    errors[kind, "temporal"].append(warp_error(eyes[eye], before[kind][eye], link))
        previous = frame
    progress("Measuring", len(numbers), len(numbers))

    distances = _style_distances(shown, Path(painting), vgg_folder) if painting else {}
    return Measurement(
        **{
            kind: Figures(
                _mean(errors[kind, "stereo"]),
                _mean(errors[kind, "temporal"]),
                min(sharpness(picture) for picture in eyes.values()),
                distances.get(kind),
            )
            for kind, eyes in shown.items()
        }
    )


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def _style_distances(
    shown: Mapping[str, Mapping[str, Tensor]], painting: Path, vgg_folder: Path | None
) -> dict[str, float]:
    picture = to_tensor(read_picture(painting, TrainingSettings().painting_size), _CPU)
    vgg = VggFeatures(vgg_weights(Judge(vgg_folder=vgg_folder)))
    grams = [gram(activation) for activation in vgg(picture[None])]
    return {
        kind: statistics.fmean(style_distance(vgg(eye[None]), grams).item() for eye in eyes.values())
        for kind, eyes in shown.items()
    }
