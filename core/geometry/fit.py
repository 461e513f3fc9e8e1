"""A rig from the pixels, for renders that carry none.

Optical flow gives a first guess at disparity = a / Z + b. That is refined until both eyes agree on the
brightness and the depth of sampled points, and widened to a toe-in rig if that explains them clearly better.
The fit reads one frame only, so it follows an animated rig and is the same in any run.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from ..frame import Pixels
from ..tensors import to_tensor
from .rig import Reprojection
from .warp import sample

_FLOW_WIDTH = 480
_SMALLEST_SIDE = 16
_POINTS = 2500
_CANDIDATES = 60_000
_GUESSES = 300
# The matrix entries that each parameter moves. The first two are shift and parallax; the rest serve toe-in.
_ENTRIES = [[(0, 2)], [(0, 3)], [(0, 0)], [(2, 0)], [(2, 3)], [(1, 1), (3, 3)], [(1, 0)], [(1, 2)], [(1, 3)]]
_PARALLEL_PARAMETERS = 2


@dataclass(frozen=True)
class _Evidence:
    """Points of the left eye, and a map of the right eye that should agree with them."""

    # (4, N) screen points.
    points: Tensor
    right_map: Tensor
    # What the map should hold at each point. None means the point's own reprojected inverse depth.
    expected: Tensor | None
    # Turns each point's disagreement into pixels.
    slope: Tensor

    def residuals(self, matrices: Tensor) -> Tensor:
        """(M, N), under (M, 4, 4) reprojections."""
        moved = (matrices @ self.points).transpose(0, 1)
        moved = (moved / moved[2]).float()
        found = sample(self.right_map[None], moved[:2], "bilinear")[0]
        return ((found - (moved[3] if self.expected is None else self.expected)) / self.slope).double()


def fit_reprojection(left_color: Pixels, right_color: Pixels, left_depth: Tensor, right_depth: Tensor) -> Reprojection:
    """From left to right. Depths are (1, H, W) on the CPU."""
    height, width = left_depth.shape[1:]
    if min(height, width) < _SMALLEST_SIDE:
        return Reprojection(np.eye(4))
    left, right = _brightness(left_color), _brightness(right_color)
    left_nearness, right_nearness = left_depth[0].reciprocal(), right_depth[0].reciprocal()
    random = np.random.default_rng(0)
    y, x = (torch.from_numpy(random.integers(2, extent - 2, _CANDIDATES)) for extent in (height, width))
    own = left_nearness[y, x]
    nearest = max(own.quantile(0.995).item(), 1e-6)

    around = torch.stack([left_nearness[y + down, x + across] for down in (-2, 0, 2) for across in (-2, 0, 2)])
    bend = (around[:4] + around[5:].flip(0) - 2 * own).abs().amax(0)
    # A silhouette moves with the nearer surface, whichever side of it the pixel's own depth was taken on.
    at_silhouette = bend > 0.02 * nearest
    points = torch.stack([x, y, torch.ones_like(x), torch.where(at_silhouette, around.amax(0), own)]).double()

    depth_slope = (around[5] - around[3]).abs() / 4
    sloping = torch.nonzero((depth_slope > 1e-5 * own + 1e-9) & (bend < depth_slope))[:_POINTS, 0]
    by_depth = _Evidence(points[:, sloping], right_nearness, None, depth_slope[sloping])

    def by_brightness(blur: float) -> _Evidence:
        ours, theirs = (torch.from_numpy(cv2.GaussianBlur(eye, (0, 0), blur)) for eye in (left, right))
        slope = torch.hypot(ours[y, x + 1] - ours[y, x - 1], (ours[y + 1, x] - ours[y - 1, x]) / 4) / 2
        best = slope.topk(2 * _POINTS).indices[::2]
        return _Evidence(points[:, best], theirs, ours[y, x][best], slope[best] + 1e-4)

    coarse, fine = by_brightness(2.5), by_brightness(0.8)
    basis = _basis(height, width, nearest)
    guess = _first_guess(left, right, fine.points, nearest, random)
    fits = []
    for count in (_PARALLEL_PARAMETERS, len(_ENTRIES)):
        parameters = torch.cat([guess, guess.new_zeros(count - len(guess))])
        for evidence in ([coarse], [fine, by_depth]):
            parameters, misfit = _refine(parameters, basis[:count], evidence)
        fits.append((misfit, _matrices(parameters[None], basis[:count])[0]))
    (parallel_misfit, parallel), (toe_misfit, toe) = fits
    return Reprojection((toe if toe_misfit < parallel_misfit - 0.1 else parallel).numpy())


def _brightness(color: Pixels) -> Pixels:
    grey = to_tensor(color[..., :3], torch.device("cpu")).clamp_(min=0).mean(0)
    return (grey / (grey + 0.5)).sqrt_().numpy()


def _basis(height: int, width: int, nearest: float) -> Tensor:
    """A matrix for each parameter, scaled so that one unit moves points by up to about a pixel."""
    half = width / 2
    to_unit = np.array([[1 / half, 0, -1, 0], [0, 1 / half, -height / width, 0], [0, 0, 1, 0], [0, 0, 0, 1 / nearest]])
    basis = np.zeros((len(_ENTRIES), 4, 4))
    for matrix, entries in zip(basis, _ENTRIES, strict=True):
        matrix[tuple(zip(*entries, strict=True))] = 1 / half
    return torch.from_numpy(np.linalg.inv(to_unit) @ basis @ to_unit)


def _matrices(parameters: Tensor, basis: Tensor) -> Tensor:
    return torch.eye(4) + torch.tensordot(parameters, basis, 1)


def _first_guess(left: Pixels, right: Pixels, points: Tensor, nearest: float, random: np.random.Generator) -> Tensor:
    """The shift and parallax that most of the optical flow at `points` agrees with."""
    height, width = left.shape
    small_size = _FLOW_WIDTH, int(np.clip(_FLOW_WIDTH * height / width, 64, 4 * _FLOW_WIDTH))
    gain = 255 / max(float(left.max()), float(right.max()), 1e-3)
    small = [
        cv2.convertScaleAbs(cv2.resize(eye, small_size, interpolation=cv2.INTER_AREA), alpha=gain)
        for eye in (left, right)
    ]
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(small[0], small[1], np.empty(0))
    pixel = width / _FLOW_WIDTH
    x, y, _, nearness = points.numpy()
    disparity = flow[(y * small_size[1] / height).astype(int), (x / pixel).astype(int), 0] * pixel
    nearness = nearness / nearest
    first, second = random.integers(len(x), size=(2, _GUESSES))
    apart = nearness[first] - nearness[second]
    # Nearer points always move left, and two points at one depth say nothing about parallax.
    parallax = np.minimum((disparity[first] - disparity[second]) * apart / (apart**2 + 1e-4), 0)
    shift = disparity[first] - parallax * nearness[first]
    miss = (shift[:, None] + parallax[:, None] * nearness - disparity) / max(pixel, 0.5)
    best = np.minimum(miss**2, 1).sum(1).argmin()
    return torch.tensor([shift[best], parallax[best]], dtype=torch.float64)


def _refine(parameters: Tensor, basis: Tensor, evidence: list[_Evidence]) -> tuple[Tensor, float]:
    """Gauss-Newton with Cauchy weights. Also returns the log of the typical residual, to compare fits by."""
    count = len(parameters)
    nudges = torch.cat([torch.zeros(1, count), 0.25 * torch.eye(count), -0.25 * torch.eye(count)])
    for _ in range(12):
        matrices = _matrices(parameters + nudges, basis)
        hessian, gradient, misfit = torch.eye(count, dtype=torch.float64), torch.zeros_like(parameters), 0.0
        for source in evidence:
            if source.points.shape[1] < 20:
                continue
            residuals = source.residuals(matrices).nan_to_num_(0, 0, 0)
            jacobian = (residuals[1 : count + 1] - residuals[count + 1 :]) * 2
            spread = residuals[0].abs().median().item() + 2e-3
            # A slope far above one means that a nudge crossed a silhouette.
            weighted = jacobian * (jacobian.abs().amax(0) < 4) / (residuals[0].square() + 4 * spread**2)
            hessian += weighted @ jacobian.T
            gradient += weighted @ residuals[0]
            misfit += math.log(spread)
        change = torch.linalg.solve(hessian, gradient)
        parameters = parameters - change
        if change.abs().max() < 2e-3:
            break
    return parameters, misfit
