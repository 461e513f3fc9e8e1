"""The sky's motion in a render with no stamp. Cycles gives the sky no vectors, and nothing says how the camera turned.

A small turn moves the sky by a quadratic in the pixel's position, of six numbers. They are found from the sky's own
pattern, or, if it has none, from how the landscape moves at each depth.
"""

import math

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..frame import Pixels
from .reproject import SKY_DEPTH, depth_tensor
from .warp import pixel_positions

Array = NDArray[np.float64]

_WORKING_WIDTH = 320
_FEWEST_SAMPLES = 100
# The change in brightness, root mean square, below which a sky has too little pattern to show that it moved.
_VISIBLE_CHANGE = 0.002
_TURN_TERMS = 6


def with_guessed_sky(offset: Tensor, depth: Pixels, color: Pixels, other_color: Pixels) -> Tensor:
    """`offset` with the sky's part filled in, unless the renderer gave it one."""
    gap = math.ceil(depth.shape[1] / _WORKING_WIDTH)
    nearness = 1 / depth_tensor(depth[::gap, ::gap], torch.device("cpu"))[0].double().numpy()
    moves, sky = offset[:, ::gap, ::gap].cpu().numpy() / gap, nearness <= 1.01 / SKY_DEPTH
    if sky.sum() < _FEWEST_SAMPLES or np.median(np.abs(moves[:, sky]).sum(0)) > 0:
        return offset
    height, width = sky.shape
    y, x = (np.mgrid[:height, :width] - np.array([height, width])[:, None, None] / 2) / width
    terms = np.array([[np.ones_like(x), 0 * x, x, -y, x * x, x * y], [0 * x, np.ones_like(x), y, x, x * y, y * y]])
    turn = _likeliest_turn(terms, moves, nearness, sky, [_brightness(each, gap) for each in (color, other_color)])
    if not turn.any():
        return offset
    right, down, zoom, roll, pan, tilt = (turn * gap).tolist()
    across, below = (
        pixel_positions(*depth.shape, offset.device) / gap - offset.new_tensor([[[width / 2]], [[height / 2]]])
    ) / width
    stretch = zoom + pan * across + tilt * below
    guess = torch.stack([right + stretch * across - roll * below, down + stretch * below + roll * across])
    return torch.where(depth_tensor(depth, offset.device) >= SKY_DEPTH, guess, offset)


def _brightness(color: Pixels, gap: int) -> NDArray[np.float32]:
    light = np.nan_to_num(color[::gap, ::gap, :3].astype(np.float32)).clip(0, 1).mean(2)
    return np.asarray(cv2.GaussianBlur(np.sqrt(light), (0, 0), 1), np.float32)


def _likeliest_turn(
    terms: Array, moves: Array, nearness: Array, sky: NDArray[np.bool_], pictures: list[NDArray[np.float32]]
) -> Array:
    """The landscape's answer, unless the sky's own pattern clearly bears out another."""
    open_sky = cv2.erode(sky.astype(np.uint8), np.ones((9, 9), np.uint8)) > 0
    still = np.zeros(_TURN_TERMS)
    first_guess = _from_landscape(terms, moves, nearness, sky)
    if open_sky.sum() < _FEWEST_SAMPLES:
        return first_guess
    places = np.mgrid[: sky.shape[0], : sky.shape[1]][::-1]

    def change(turn: Array) -> float:
        across, down = (places + np.tensordot(turn, terms, (0, 1))).astype(np.float32)
        moved = cv2.remap(pictures[1], across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        # Without the mean, which a fade changes, and without the worst, where something has moved in front.
        errors = np.sort(np.square((difference := (moved - pictures[0])[open_sky]) - np.median(difference)))
        return math.sqrt(errors[: len(errors) * 9 // 10].mean())

    if (first_change := change(first_guess)) < _VISIBLE_CHANGE:
        return first_guess
    best = min(still, _from_pattern(terms, open_sky, pictures), key=change)
    return best if change(best) < 0.7 * first_change else first_guess


def _from_landscape(terms: Array, moves: Array, nearness: Array, sky: NDArray[np.bool_]) -> Array:
    """Only ground that spans the frame is taken to be still. A lone object may be turning by itself."""
    ground = ~sky
    ground[1::2] = False
    if ground.sum() < _FEWEST_SAMPLES or not (ground[:, 0].any() and ground[:, -1].any()):
        return np.zeros(_TURN_TERMS)
    # Travel moves a point in proportion to its nearness, so it leaves the sky alone.
    travel = terms[:, :3] * (nearness / nearness[ground].mean())
    return _robust_fit(np.concatenate([terms, travel], 1)[..., ground], moves[:, ground])[:_TURN_TERMS]


def _from_pattern(terms: Array, open_sky: NDArray[np.bool_], pictures: list[NDArray[np.float32]]) -> Array:
    if min(open_sky.shape) < 16:
        return np.zeros(_TURN_TERMS)
    low, high = np.percentile(pictures[0][open_sky], (0.1, 99.9))
    first, second = (((picture - low) / (high - low + 1e-3)).clip(0, 1) * 255 for picture in pictures)
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(
        first.astype(np.uint8), second.astype(np.uint8), np.zeros((*open_sky.shape, 2), np.float32)
    )
    slope = np.hypot(*np.gradient(first))
    patterned = open_sky & (slope >= np.percentile(slope[open_sky], 70))
    return _robust_fit(terms[..., patterned], flow[patterned].T.astype(np.float64))


def _robust_fit(terms: Array, moves: Array) -> Array:
    """Least squares over (2, K, N) terms and (2, N) moves, reweighted so that stray points lose their say."""
    rows, targets = terms.transpose(0, 2, 1).reshape(-1, terms.shape[1]), moves.reshape(-1)
    # One flat ground cannot tell a zoom from travel, and a zoom is the rarer.
    reluctance = np.diag(np.where(np.arange(terms.shape[1]) == 2, 1e-4, 1e-8))
    weights = np.ones(len(rows))
    for _ in range(8):
        weighted = rows.T * weights / weights.sum()
        fit: Array = np.linalg.solve(weighted @ rows + reluctance, weighted @ targets)
        misses = np.abs(rows @ fit - targets)
        weights = 1 / (1 + np.square(misses / (2 * np.median(misses) + 1e-3)))
    return fit
