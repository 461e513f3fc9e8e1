"""Public stereo pairs and clips with ground truth, for evaluation only."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from stereostyle.geometry.correspondence import Correspondence
from stereostyle.io.pictures import read_picture
from torch import Tensor

_V2_DIVISORS = {"cones": 4, "teddy": 4, "tsukuba": 16, "venus": 8}


@dataclass(frozen=True)
class TruePair:
    name: str
    files: tuple[Path, Path]
    # (H, W) at the left eye's pixels: x_left - x_right, where that is known, and where the right eye sees the point.
    disparity: NDArray[Any]
    known: NDArray[np.bool_]
    visible: NDArray[np.bool_]

    @property
    def pictures(self) -> list[Tensor]:
        return [picture_tensor(file) for file in self.files]

    @property
    def link(self) -> Correspondence:
        across = -torch.from_numpy(np.where(self.known, self.disparity, 0)).float()
        return Correspondence(torch.stack([across, torch.zeros_like(across)]), torch.from_numpy(self.visible)[None])


def picture_tensor(path: Path) -> Tensor:
    return torch.from_numpy(read_picture(path)).permute(2, 0, 1).contiguous()


def grey(path: Path) -> NDArray[np.float32]:
    return np.asarray(Image.open(path).convert("L"), np.float32)


def _pfm(path: Path) -> NDArray[np.float32]:
    _, size, _, values = path.read_bytes().split(b"\n", 3)
    return np.frombuffer(values, "<f4").reshape(*map(int, size.split()[::-1]))[::-1].copy()


def middlebury(folder: Path) -> Iterator[TruePair]:
    for name, divisor in _V2_DIVISORS.items():
        at = folder / "middlebury_v2" / name
        known, visible = (grey(at / f"{mask}.png") > 127 for mask in ("all", "nonocc"))
        yield TruePair(name, (at / "imL.png", at / "imR.png"), grey(at / "groundtruth.png") / divisor, known, visible)
    for at in sorted((folder / "middlebury_2005_2006").iterdir()):
        # These have no mask, so a point is visible if the right eye's truth agrees to within a pixel.
        left, right = (grey(at / f"disp{view}.png") / 3 for view in (1, 5))
        column = np.rint(np.arange(left.shape[1]) - left).astype(int)
        agrees = np.abs(np.take_along_axis(right, column.clip(0), 1) - left) <= 1
        yield TruePair(
            at.name, (at / "view1.png", at / "view5.png"), left, left > 0, (left > 0) & (column >= 0) & agrees
        )
    at = folder / "middlebury_2014" / "Motorcycle"
    mask = grey(at / "mask0nocc.png")
    yield TruePair(at.name, (at / "im0.png", at / "im1.png"), _pfm(at / "disp0GT.pfm"), mask > 0, mask == 255)


def flying_things(folder: Path) -> TruePair:
    (at,) = (folder / "flyingthings3d").iterdir()
    disparity, visible = np.abs(_pfm(at / "disp_left.pfm")), grey(at / "occ_left.png") == 0
    return TruePair("FlyingThings3D", (at / "left.png", at / "right.png"), disparity, np.ones_like(visible), visible)


def sintel(folder: Path) -> Iterator[tuple[str, list[Tensor], Tensor, Tensor]]:
    """Each clip's name, its frames 2 and 3, the true flow between them, and where that is visible."""
    for at in sorted((folder / "sintel_flow").iterdir()):
        pictures = [picture_tensor(at / f"frame_000{number}.png") for number in (2, 3)]
        flow = torch.from_numpy(np.fromfile(at / "flow_0002.flo", "<f4")[3:]).view(*pictures[0].shape[1:], 2)
        visible = (grey(at / "occlusions_0002.png") == 0) & (grey(at / "invalid_0002.png") == 0)
        yield at.name, pictures, flow.permute(2, 0, 1), torch.from_numpy(visible)
