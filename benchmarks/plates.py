"""The estimators, on public data with ground truth.

python -m benchmarks.plates FOLDER
"""

import argparse
import statistics
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import stereostyle
import torch
from numpy.typing import NDArray
from stereostyle import Frame, View
from stereostyle.choices import FlowName
from stereostyle.color.view import Srgb
from stereostyle.estimation.disparity import estimate_disparity
from stereostyle.estimation.flow import estimate_flow
from stereostyle.estimation.tracks import Tracks
from stereostyle.geometry.correspondence import Correspondence
from stereostyle.geometry.stereo import Links
from stereostyle.jobs.measure import sharpness, warp_error
from stereostyle.networks.dispoccnet import DispOccNet
from stereostyle.networks.johnson import JohnsonNet
from stereostyle.networks.shipped import shipped
from stereostyle.tensors import to_pixels, to_tensor

from .stereo_sets import TruePair, flying_things, middlebury, sintel
from .timing import heading, row, seconds

_CPU = torch.device("cpu")
_SGBM_DISPARITIES = 96


def _sgbm(pair: TruePair) -> NDArray[Any]:
    """Padded so that it answers at the left edge too, and with its holes filled from the left."""
    left, right = (
        np.pad(np.rint(to_pixels(picture) * 255).astype(np.uint8), ((0, 0), (_SGBM_DISPARITIES, 0), (0, 0)), "edge")
        for picture in pair.pictures
    )
    matcher = cv2.StereoSGBM.create(0, _SGBM_DISPARITIES, 3, 216, 864, 0, 0, 10, 100, 2, cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    found = np.asarray(matcher.compute(left, right), np.float32)[:, _SGBM_DISPARITIES:] / 16
    last_found = np.maximum.accumulate(np.where(found >= 0, np.arange(found.shape[1]), 0), 1)
    return np.asarray(np.take_along_axis(found, last_found, 1).clip(0))


def _frame(pair: TruePair) -> Frame:
    colors = (to_pixels(Srgb().to_linear(picture)) for picture in pair.pictures)
    return Frame({eye: View(color) for eye, color in zip(("left", "right"), colors, strict=True)})


def _estimate(frame: Frame) -> Links:
    left, right = (view.color for view in frame.views.values())
    pictures = Srgb().to_display(to_tensor(left, _CPU)), Srgb().to_display(to_tensor(right, _CPU))
    return estimate_disparity(shipped(DispOccNet, _CPU), *pictures, Tracks.between(left, right))


def _f_score(link: Correspondence, pair: TruePair) -> float:
    found, true = ~link.visible[0].numpy()[pair.known], ~pair.visible[pair.known]
    return float(2 * (found & true).sum() / (found.sum() + true.sum()))


def _painted(frame: Frame, pair: TruePair, method: str) -> tuple[float, float]:
    """Stereo error under the true disparity, and sharpness."""
    views = next(stereostyle.stylize_frames([frame], method=method)).views.values()
    left, right = (Srgb().to_display(to_tensor(view.color, _CPU)) for view in views)
    return warp_error(left, right, pair.link) or 0, min(sharpness(left), sharpness(right))


def _figures(pair: TruePair) -> list[float]:
    frame = _frame(pair)
    there, back = _estimate(frame)
    errors = [np.abs(each - pair.disparity)[pair.visible].mean() for each in (-there.offset[0].numpy(), _sgbm(pair))]
    # The usual check: the two disparities must agree to within a pixel.
    checked = Correspondence.from_offsets(there.offset, back.offset, slack=2)
    (alone, sharp_alone), (locked, sharp) = (_painted(frame, pair, method) for method in ("independent", "locked"))
    return [*errors, _f_score(there, pair), _f_score(checked, pair), alone, locked, sharp / sharp_alone]


def _row(name: str, figures: list[float]) -> None:
    ours, sgbm, mask, check, alone, locked, sharp = figures
    row(
        name,
        f"{ours:.2f}",
        f"{sgbm:.2f}",
        f"{mask:.3f}",
        f"{check:.3f}",
        f"{alone / locked:.1f}x lower",
        f"{sharp:.0%}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="With Middlebury's, FlyingThings3D's and Sintel's samples.")
    folder = parser.parse_args().folder
    heading("Pair", "Error, px", "SGBM's", "Occlusion F", "Left-right check's", "Painted stereo error", "Sharpness")
    table = []
    for pair in middlebury(folder):
        table.append(_figures(pair))
        _row(pair.name, table[-1])
    _row("**Mean of the ten**", [statistics.fmean(column) for column in zip(*table, strict=True)])
    things = flying_things(folder)
    _row(things.name, _figures(things))

    heading("960x540", "Seconds")
    row("Both disparities and masks", f"{seconds(partial(_estimate, _frame(things)), 3):.2f}")
    with torch.inference_mode():
        johnson = partial(JohnsonNet(), things.pictures[0][None], None)
        row("Johnson's network, one view, fp32", f"{seconds(johnson, 3):.2f}")

    heading("Flow", "Estimator", "Error where visible, px", "Everywhere", "Seconds, both ways")
    for name, (first, second), truth, visible in sintel(folder):
        for estimator in FlowName:
            run = partial(estimate_flow, first, second, estimator)
            errors = (run()[0] - truth).norm(dim=0)
            row(name, estimator, f"{errors[visible].mean():.2f}", f"{errors.mean():.2f}", f"{seconds(run, 2):.2f}")


if __name__ == "__main__":
    main()
