"""New views: Kohli et al.'s Table I, how true the views are, and how well neighbours agree.

python -m benchmarks.views
"""

import argparse
import dataclasses
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import stereostyle
import torch
from stereostyle import Frame, Parts, View
from stereostyle.color.view import Srgb
from stereostyle.filters import blurred
from stereostyle.geometry.correspondence import Correspondence
from stereostyle.geometry.reproject import depth_tensor
from stereostyle.geometry.stereo import rig_of, rig_offset
from stereostyle.jobs.measure import sharpness, warp_error
from stereostyle.methods.reproject import filtered
from stereostyle.networks.johnson import JohnsonNet
from stereostyle.networks.style_file import save_style
from stereostyle.pipeline import Pipeline
from stereostyle.settings import Settings
from stereostyle.tensors import to_pixels, to_tensor
from stereostyle.views.light_field import LightField
from torch import Tensor

from .shots import HELD_OUT, held_out, rendered
from .timing import heading, row, seconds

_CPU = torch.device("cpu")
_COUNTS = (4, 8, 16)
_PLACES = (0.25, 0.5, 0.75)
_SAMPLES = {"windmill": 32, "parlour": 16, "dancer": 16}


def _shown(view: View) -> Tensor:
    picture: Tensor = Srgb().to_display(to_tensor(view.color[..., :3], _CPU))
    return picture


def _with_paint(view: View, paint: Tensor) -> View:
    return dataclasses.replace(view, color=to_pixels(Srgb().to_linear(paint)))


def _painted(frame: Frame, **options: Any) -> Frame:
    return next(stereostyle.stylize_frames([frame], **options))


def _synthesized(frame: Frame, places: list[float]) -> list[View]:
    field = LightField(frame, Settings(), Parts(), _CPU)
    return [field.view(place) for place in places]


def _spaced(count: int) -> list[float]:
    return [index / (count - 1) for index in range(count)]


def _each_view(paint: Callable[[Tensor], Tensor], frame: Frame, count: int) -> list[Tensor]:
    return [paint(_shown(view)) for view in _synthesized(frame, _spaced(count))]


def _both_eyes(paint: Callable[[Tensor], Tensor], frame: Frame, count: int) -> list[View]:
    views = {name: _with_paint(view, paint(_shown(view))) for name, view in frame.views.items()}
    return _synthesized(dataclasses.replace(frame, views=views), _spaced(count))


def _left_eye_guided(paint: Callable[[Tensor], Tensor], frame: Frame, count: int) -> list[Tensor]:
    left = frame.views["left"]
    alone = dataclasses.replace(frame, views={"left": _with_paint(left, paint(_shown(left)))})
    # A single view counts as lying midway.
    views = zip(
        _synthesized(alone, [0.5 + p for p in _spaced(count)]), _synthesized(frame, _spaced(count)), strict=True
    )
    smooth = (filtered(_shown(view), _shown(natural)) for view, natural in views)
    return [2 * picture - blurred(picture, 1) for picture in smooth]


def table_one() -> None:
    """From a frame in memory to its views in memory, with the networks loaded. Time does not depend on weights."""
    (frame,) = stereostyle.read_frames(rendered("windmill", 1024, 1, 8, height=436))
    with_disparity, johnson = _painted(frame, strength=0), JohnsonNet()

    @torch.inference_mode()
    def paint(picture: Tensor) -> Tensor:
        return torch.Tensor(johnson(picture[None], picture)[0])

    def ours(count: int, **options: Any) -> Callable[[], object]:
        pipeline = Pipeline(Settings(views=count, **options))
        return lambda: list(pipeline.run([frame]))

    paint(_shown(frame.views["left"]))
    with tempfile.TemporaryDirectory() as folder:
        save_style(style := Path(folder) / "johnson.safetensors", johnson, "", "", "{}")
        approaches: dict[str, Callable[[int], Callable[[], object]]] = {
            "Baseline: Johnson on each view": lambda n: partial(_each_view, paint, with_disparity, n),
            "Approach 2: both eyes, then views": lambda n: partial(_both_eyes, paint, with_disparity, n),
            "Approach 3: the left eye, guided": lambda n: partial(_left_eye_guided, paint, with_disparity, n),
            "`reproject`, Johnson's network": partial(ours, method="reproject", style=str(style), precision="full"),
            "`reproject`, our network": partial(ours, method="reproject"),
            "`locked`, our network": ours,
        }
        heading("1024x436, milliseconds", *(f"{count} views" for count in _COUNTS), "At 16 views")
        baseline = 0.0
        for name, prepare in approaches.items():
            times = [seconds(prepare(count), 2 if baseline and count == _COUNTS[-1] else 1) for count in _COUNTS]
            baseline = baseline or times[-1]
            row(name, *(round(1000 * each) for each in times), f"{baseline / times[-1]:.1f}x")


def accuracy() -> None:
    heading("Unpainted views against true renders, dB", *(f"At {place}" for place in _PLACES))
    for scene in HELD_OUT:
        eyes, *truths = (
            next(stereostyle.read_frames(rendered(scene, 640, 1, _SAMPLES[scene], right_eye=place)))
            for place in (1, *_PLACES)
        )
        views = list(_painted(eyes, views=5, strength=0).views.values())[1:-1]
        errors = [(_shown(v) - _shown(t.views["right"])).square().mean() for v, t in zip(views, truths, strict=True)]
        row(scene, *(f"{-10 * error.log10():.1f}" for error in errors))


def agreement() -> None:
    for count, spread in ((4, 1), (8, 1), (8, 4)):
        _agreement(count, spread)


def _agreement(count: int, spread: float) -> None:
    (frame,) = stereostyle.read_frames(held_out("windmill"), [24])
    plain = list(_painted(frame, views=count, spread=spread, strength=0).views.values())
    steps = [
        rig_offset(rig_of(frame, {}), "left", depth_tensor(v.depth, _CPU)) * spread / (count - 1)
        for v in plain
        if v.depth is not None
    ]
    links = [Correspondence.from_offsets(ours, -theirs) for ours, theirs in pairwise(steps)]

    def error(pictures: list[Tensor]) -> float:
        pairs = zip(pairwise(pictures), links, strict=True)
        return statistics.fmean(warp_error(*pair, link) or 0 for pair, link in pairs)

    heading(f"Error between neighbours of {count} views, spread {spread}", "Each view alone", "`locked`", "`reproject`")
    for style in ("starry-night", "udnie", "carceri"):
        alone = [_shown(_painted(Frame({"": view}), method="independent", style=style).views[""]) for view in plain]
        cells = []
        for method in ("locked", "reproject"):
            views = [
                _shown(view)
                for view in _painted(frame, method=method, views=count, spread=spread, style=style).views.values()
            ]
            crisp = min(map(sharpness, views)) / min(map(sharpness, alone))
            cells.append(f"{error(views):.5f}, {error(alone) / error(views):.0f}x lower, {crisp:.0%} as sharp")
        row(style, f"{error(alone):.5f}", *cells)
    row("unpainted", f"{error([_shown(view) for view in plain]):.5f}", "", "")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (table_one, accuracy, agreement)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    only = parser.parse_args().only
    for name in [only] if only else tables:
        tables[name]()
