"""A rig from the pixels, for renders that carry none.

Optical flow gives a first guess at disparity = a / Z + b. That is refined until both eyes agree on brightness,
silhouettes and depth at sampled points, and widened to a toe-in rig if that explains them clearly better.
The fit reads one frame only, so it follows an animated rig and is the same in any run.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from ..frame import Pixels
from ..rig import Reprojection
from ..tensors import to_tensor
from .reproject import SKY_DEPTH, depth_tensor
from .warp import sample

_CPU = torch.device("cpu")
_FLOW_WIDTH = 480
_SMALLEST_SIDE = 16
_INSET = 4
_CANDIDATES = 60_000
_POINTS = 2000
_FEWEST_POINTS = 20
_GUESSES = 300
# The matrix entries that each parameter moves. The first two are shift and parallax; the rest serve toe-in.
_ENTRIES = [[(0, 2)], [(0, 3)], [(0, 0)], [(2, 0)], [(2, 3)], [(1, 1), (3, 3)], [(1, 0)], [(1, 2)], [(1, 3)]]
_PARALLEL_PARAMETERS = 2
_CLEARLY_BETTER = 0.3
_NOISE_PIXELS = 0.01


@dataclass(frozen=True)
class _Evidence:
    """Points of the left eye, and a map of the right eye that should agree with them."""

    # (4, N) screen points.
    points: Tensor
    right_map: Tensor
    # What the map should hold at each point. None means the point's own reprojected nearness.
    expected: Tensor | None
    # Turns each point's disagreement into pixels.
    slope: Tensor

    def residuals(self, matrices: Tensor) -> Tensor:
        """(M, N), under (M, 4, 4) reprojections."""
        moved = (matrices @ self.points).transpose(0, 1)
        moved = (moved / moved[2]).float()
        found = sample(self.right_map[None], moved[:2], "bilinear")[0]
        return ((found - (moved[3] if self.expected is None else self.expected)) / self.slope).double()


class _Candidates:
    """Random pixels of the left eye, from which the telling ones are picked. Nearness is 1 / Z."""

    def __init__(self, nearness: Tensor, window: cv2.typing.Rect, random: np.random.Generator) -> None:
        left, top, columns, rows = window
        self._x = x = torch.from_numpy(left + random.integers(_INSET, columns - _INSET, _CANDIDATES))
        self._y = y = torch.from_numpy(top + random.integers(_INSET, rows - _INSET, _CANDIDATES))
        self._around = around = torch.stack([nearness[y + j, x + i] for j in (-1, 0, 1) for i in (-1, 0, 1)])
        self._own = own = around[4]
        self._bend = (around[:4] + around[5:].flip(0) - 2 * own).abs().amax(0)
        self._width = nearness.shape[1]
        self.nearest = max(own.quantile(0.995).item(), 1e-6)
        self.at_silhouette = self._bend > 0.03 * self.nearest
        # A silhouette moves with the nearer surface, whichever side of it the pixel's own depth was taken on.
        moving = torch.where(self.at_silhouette, around.amax(0), own)
        self.points = torch.stack([x, y, torch.ones_like(x), moving]).double()

    def by_edges(self, left: Pixels, right: Pixels, blur: float, among: Tensor) -> _Evidence:
        ours, theirs = (torch.from_numpy(cv2.GaussianBlur(eye, (0, 0), blur)) for eye in (left, right))
        x, y = self._x, self._y
        slope = torch.hypot(ours[y, x + 1] - ours[y, x - 1], (ours[y + 1, x] - ours[y - 1, x]) / 4) / 2
        strength, best = (slope * among).topk(2 * _POINTS)
        best = best[strength > 1e-4][::2]
        return _Evidence(self.points[:, best], theirs, ours[y, x][best], slope[best])

    def by_depth(self, right_nearness: Tensor, among: Tensor) -> list[_Evidence]:
        across, down = ((self._around[4 + step] - self._around[4 - step]).abs() / 2 for step in (1, 3))
        # Turning an eye changes depth directly, as well as by moving the point along a slope.
        slope = torch.hypot(across, down) + 2 * self._own / self._width
        smooth = among & ~self.at_silhouette & (self._bend < slope / 2) & (self._own > 1e-6)
        # Floors agree under any horizontal disparity, so they are judged apart from surfaces that can disagree.
        floors = across < slope / 10
        groups = (torch.nonzero(smooth & kind)[:_POINTS, 0] for kind in (floors, ~floors))
        return [_Evidence(self.points[:, group], right_nearness, None, slope[group]) for group in groups]


def fit_reprojection(left_color: Pixels, right_color: Pixels, left_depth: Pixels, right_depth: Pixels) -> Reprojection:
    """From left to right."""
    window, right_window = _filled_window(left_color, left_depth), _filled_window(right_color, right_depth)
    if min(window[2:]) < _SMALLEST_SIDE:
        return Reprojection(np.eye(4))
    left, right = _brightness(left_color), _brightness(right_color)
    left_nearness, right_nearness = (1 / depth_tensor(depth, _CPU)[0] for depth in (left_depth, right_depth))
    random = np.random.default_rng(0)
    candidates = _Candidates(left_nearness, window, random)
    basis = _basis(left.shape[0], left.shape[1], candidates.nearest)
    textured = candidates.by_edges(left, right, 1, torch.ones(_CANDIDATES)).points
    guess = _first_guess(left, right, textured, candidates.nearest, random)

    landing = (_matrices(guess, basis[:_PARALLEL_PARAMETERS]) @ candidates.points)[0] - right_window[0]
    in_view = (landing > _INSET) & (landing < right_window[2] - _INSET)
    outlines = [(nearness / candidates.nearest).numpy() for nearness in (left_nearness, right_nearness)]
    coarse = [candidates.by_edges(left, right, 2.5, in_view)]
    fine = [
        candidates.by_edges(left, right, 0.8, in_view & ~candidates.at_silhouette),
        candidates.by_edges(outlines[0], outlines[1], 1, in_view & candidates.at_silhouette),
        *candidates.by_depth(right_nearness, in_view),
    ]
    fits = []
    for count in (_PARALLEL_PARAMETERS, len(_ENTRIES)):
        parameters = torch.cat([guess, guess.new_zeros(count - len(guess))])
        for evidence in (coarse, fine):
            parameters, misfit = _refine(parameters, basis[:count], evidence)
        fits.append((misfit, _matrices(parameters, basis[:count])))
    (parallel_misfit, parallel), (toe_misfit, toe) = fits
    return Reprojection((toe if toe_misfit < parallel_misfit - _CLEARLY_BETTER else parallel).numpy())


def _filled_window(color: Pixels, depth: Pixels) -> cv2.typing.Rect:
    """The search keeps inside this, since the edge of a render border stays put between the eyes."""
    filled = (depth > 0) & (depth < np.float32(SKY_DEPTH))
    filled |= color[..., 3] > 0 if color.shape[2] == 4 else True
    return cv2.boundingRect(np.ascontiguousarray(filled, np.uint8))


def _brightness(color: Pixels) -> Pixels:
    grey = to_tensor(color[..., :3], _CPU).clamp_(min=0).mean(0)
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
    return torch.eye(4) + torch.einsum("...p,pij->...ij", parameters, basis)


def _first_guess(left: Pixels, right: Pixels, points: Tensor, nearest: float, random: np.random.Generator) -> Tensor:
    """The shift and parallax that most of the optical flow at `points` agrees with."""
    if points.shape[1] < _FEWEST_POINTS:
        return torch.zeros(_PARALLEL_PARAMETERS, dtype=torch.float64)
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
    # The noise floor starts high, so that a few planes that agree by chance cannot outvote the rest.
    for floor in np.geomspace(0.2, 1e-6, 20).clip(min=_NOISE_PIXELS):
        matrices = _matrices(parameters + nudges, basis)
        hessian, gradient, misfit = torch.eye(count, dtype=torch.float64), torch.zeros_like(parameters), 0.0
        for source in evidence:
            if source.points.shape[1] < _FEWEST_POINTS:
                continue
            residuals = source.residuals(matrices).nan_to_num_(0, 0, 0)
            jacobian = (residuals[1 : count + 1] - residuals[count + 1 :]) * 2
            spread = residuals[0].abs().median().item() + floor
            # A slope far above one means that a nudge crossed a silhouette.
            weighted = jacobian * (jacobian.abs().amax(0) < 4) / (residuals[0].square() + 4 * spread**2)
            hessian += weighted @ jacobian.T
            gradient += weighted @ residuals[0]
            misfit += math.log(spread)
        change = torch.linalg.solve(hessian, gradient)
        parameters = parameters - change
        if floor == _NOISE_PIXELS and change.abs().max() < 2e-3:
            break
    return parameters, misfit
