"""Table 2 of Chen et al. on the sample scenes, for the published mosaic, candy and udnie networks.

python -m benchmarks.table2 BASELINE_FOLDER [--content FOLDER] [--steps N]

The folder holds each network as NAME.safetensors or NAME.pth, and its painting as NAME.jpg. The tuned networks are
kept in build/benchmarks/, so only the first run trains.
"""

import argparse
import statistics
import time
from collections import defaultdict
from pathlib import Path

import stereostyle
import torch
from stereostyle.color.view import Srgb
from stereostyle.frame import Frame
from stereostyle.geometry.stereo import linked_by_depth
from stereostyle.io.pictures import read_picture
from stereostyle.jobs.measure import warp_error
from stereostyle.perception.chen_losses import PerceptualLoss, two_way_loss
from stereostyle.perception.download import vgg_weights
from stereostyle.perception.vgg import VggFeatures
from stereostyle.pipeline import Pipeline
from stereostyle.settings import Judge, Settings
from stereostyle.tensors import to_tensor

from .shots import FOLDER, held_out, practice_shots

_STYLES = ("mosaic", "candy", "udnie")
_FIGURES = {
    "Disparity loss, the paper's": ".5f",
    "Stereo error, ours": ".5f",
    "Perceptual loss": ".1f",
    "Seconds a pair": ".2f",
}
_PAINTING_SIZE = 384
_CPU = torch.device("cpu")


def _tuned(published: Path, painting: Path, content: list[Path], steps: int) -> Path:
    path = FOLDER / "tuned" / f"{published.stem}-{steps}.safetensors"
    if not path.exists():
        options = {"recipe": "chen", "start": str(published), "steps": steps, "painting_size": _PAINTING_SIZE}
        stereostyle.train(painting, path, content + practice_shots(), **options)
    return path


def _figures(pipeline: Pipeline, frame: Frame, loss: PerceptualLoss) -> list[float]:
    began = time.perf_counter()
    (painted,) = pipeline.run([frame])
    seconds = time.perf_counter() - began
    eyes, subjects = (
        [Srgb().to_display(to_tensor(v.color[..., :3], _CPU)) for v in f.views.values()] for f in (painted, frame)
    )
    links = linked_by_depth(frame, ("left", "right"), {}, _CPU) or ()
    return [
        two_way_loss(eyes, links).item(),
        statistics.fmean(warp_error(eyes[eye], eyes[1 - eye], links[eye]) or 0 for eye in (0, 1)),
        statistics.fmean(loss(eye, loss.content_of(seen)).item() for eye, seen in zip(eyes, subjects, strict=True)),
        seconds,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--content", type=Path, action="append", default=[], help="Photographs to tune on too.")
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--ours", type=Path, help="A style that `train` made from the mosaic, for a last row.")
    arguments = parser.parse_args()
    frames = [next(stereostyle.read_frames(held_out(scene), [24])) for scene in ("windmill", "parlour")]
    vgg = VggFeatures(vgg_weights(Judge()), winograd=True)
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in _STYLES:
        painting = arguments.baseline / f"{name}.jpg"
        published = next(path for path in sorted(arguments.baseline.glob(f"{name}.*")) if path != painting)
        tuned = _tuned(published, painting, arguments.content, arguments.steps)
        loss = PerceptualLoss(vgg, to_tensor(read_picture(painting, _PAINTING_SIZE), _CPU))
        rows = {
            "published, each eye alone": (published, "independent"),
            "tuned, each eye alone": (tuned, "independent"),
            "tuned, `middle`": (tuned, "middle"),
            "published, `locked`": (published, "locked"),
        } | ({"our network, `locked`": (arguments.ours, "locked")} if arguments.ours and name == "mosaic" else {})
        for row, (style, method) in rows.items():
            pipeline = Pipeline(Settings(style=str(style), method=method))
            results = zip(*(_figures(pipeline, frame, loss) for frame in frames), strict=True)
            for (figure, form), values in zip(_FIGURES.items(), results, strict=True):
                cells[figure, row].append(format(statistics.fmean(values), form))
    print(f"| Figure | Network and method | {' | '.join(_STYLES)} |\n|---|---|---|---|---|")
    for figure in _FIGURES:
        for index, row in enumerate(row for of, row in cells if of == figure):
            filled = [*cells[figure, row], "", ""][: len(_STYLES)]
            print(f"| {'' if index else figure} | {row} | {' | '.join(filled)} |")


if __name__ == "__main__":
    main()
