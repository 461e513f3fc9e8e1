"""Seeded scenes of flying things with exact truth: photographs on slanted and curved cut-outs, seen twice."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator

from ..frame import Pixels
from .clips import Pair

Size = tuple[int, int]

# Surfaces reach this far beyond the picture, since the second view sees more of them.
_APRON = 64


def _smooth_noise(random: Generator, size: Size, cell: float, channels: int = 1) -> Pixels:
    knots = random.standard_normal((int(size[0] / cell) + 2, int(size[1] / cell) + 2, channels), np.float32)
    return np.atleast_3d(cv2.resize(knots, size[::-1], interpolation=cv2.INTER_CUBIC))


def _log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _texture(random: Generator, photos: Sequence[Pixels], size: Size) -> Pixels:
    photo = photos[random.integers(len(photos))]
    if random.random() < 0.08:
        top, left, side = *random.integers(0, 200, 2), random.integers(5, 40)
        photo = photo[top : top + side, left : left + side]
    place = cv2.getRotationMatrix2D((0, 0), random.choice([0, 90, random.uniform(0, 360)]), random.uniform(0.45, 1.3))
    place[:, 2] = random.uniform(0, 400, 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    texture = cv2.warpAffine(photo, place, size[::-1], None, flags, cv2.BORDER_REFLECT).astype(np.float32) / 255
    if random.random() < 0.35:
        # Paint, plastic and plain walls, which only their shading and a faint grain set apart.
        tint = (random.uniform(0.05, 0.85) + random.normal(0, 0.13, 3)).astype(np.float32)
        texture = (texture - 0.45) * _log_uniform(random, 0.01, 0.4) + tint
    grain = _smooth_noise(random, size, random.uniform(1.2, 3)) * _log_uniform(random, 0.001, 0.04)
    return np.asarray(texture * (1 + grain + _smooth_noise(random, size, random.uniform(25, 120)) * 0.08), np.float32)


def _cutout(random: Generator, size: Size) -> Pixels:
    mask, kind = np.zeros(size, np.uint8), random.random()
    corners = (random.uniform(0.03, 0.97, (12, 2)) * size[::-1]).astype(np.int32)
    if kind < 0.22:
        for start, end in corners.reshape(-1, 2, 2)[: random.integers(1, 5)]:
            cv2.line(mask, start, end, (255,), round(_log_uniform(random, 2, 14)), cv2.LINE_AA)
    elif kind < 0.45:
        cv2.fillPoly(mask, [cv2.convexHull(corners[:7]) if kind < 0.36 else corners[:6]], (255,), cv2.LINE_AA)
    elif kind < 0.55:
        mask[2:-2, 2:-2] = 255
    else:
        y, x = np.ogrid[-1 : 1 : size[0] * 1j, -1 : 1 : size[1] * 1j]
        lumps = _smooth_noise(random, size, min(size) * random.uniform(0.12, 0.6))[..., 0] * random.uniform(0, 0.5)
        inside = np.minimum(0.6 - x * x - y * y + lumps, 0.95 - np.maximum(abs(x), abs(y)))
        return np.asarray((inside * min(size) / 3).clip(0, 1), np.float32)
    return mask / np.float32(255)


def _bends(random: Generator, size: Size, stereo: bool, is_ground: bool) -> Pixels:
    """(H, W, 2): how the offset varies over one surface."""
    y, x = (np.arange(side, dtype=np.float32) - side / 2 for side in size)
    slants = random.normal(0, _log_uniform(random, 0.004, 0.07), (2, 2)).astype(np.float32)
    if is_ground:
        slants[1, 0] = -random.uniform(0.05, 0.5)
    cell = _log_uniform(random, 18, 150)
    bumps = _smooth_noise(random, size, cell, 2) * cell * _log_uniform(random, 0.002, 0.07) * (random.random() < 0.6)
    return np.asarray(
        (x[:, None] * slants[0] + y[:, None, None] * slants[1] + bumps) * np.array([1, not stereo], np.float32)
    )


class FlyingThings:
    def __init__(self, photos: Sequence[Pixels], stereo: bool) -> None:
        """`photos` are (H, W, 3) bytes."""
        self._photos, self._stereo = photos, stereo

    def random_pair(self, random: Generator, size: int) -> Pair:
        """Twice as wide as it is high."""
        shape = size, 2 * size + 2 * _APRON
        colors, offsets = np.zeros((2, *shape, 3), np.float32), np.zeros((2, *shape, 2), np.float32)
        depths = np.full((2, *shape), np.inf, np.float32)
        spread = random.uniform(4, 56) if self._stereo else _log_uniform(random, 1, 24)
        far = np.array([spread * random.uniform(0.1, 0.9), 0]) if self._stereo else random.normal(0, spread / 3, 2)
        for layer in range(random.integers(4, 18)):
            is_ground = layer == 1 and self._stereo and random.random() < 0.4
            whole = layer == 0 or is_ground
            extent = shape if whole else (int(_log_uniform(random, 24, 260)), int(_log_uniform(random, 24, 260)))
            corner = np.zeros(2) if whole else random.uniform(0, (shape[1] - _APRON, size)) - np.array(extent[::-1]) / 2
            own = np.array([-spread * random.random(), 0]) if self._stereo else random.normal(0, spread / 2, 2)
            offset = _bends(random, extent, self._stereo, is_ground) + (far + own * bool(layer)).astype(np.float32)
            if is_ground:
                offset[..., 0] += far[0] - offset[int(size * random.uniform(0.2, 0.8)), size, 0]
            cover = np.ones(extent, np.float32) if whole else _cutout(random, extent)
            depth = offset[..., 0] if self._stereo else np.full(extent, -layer, np.float32)
            surface = np.dstack([_texture(random, self._photos, extent), cover]), np.dstack([offset, depth])
            for view in (0, 1):
                _draw(surface, corner.round(), view, whole, (colors[view], offsets[view], depths[view]))
        pictures = [_photographed(random, color[:, _APRON:-_APRON], self._stereo) for color in colors]
        there, back = torch.from_numpy(offsets[:, :, _APRON:-_APRON].transpose(0, 3, 1, 2).copy())
        return Pair.from_offsets(pictures, there, -back, self._stereo)


def _draw(surface: tuple[Pixels, Pixels], corner: Pixels, view: int, whole: bool, onto: Sequence[Pixels]) -> None:
    """Adds a surface to the first or second view's colour, offsets and depth, wherever it is the nearest."""
    look, shape = surface
    moves = shape[::4, ::4, :2].reshape(-1, 2) * view
    start = np.maximum(corner + moves.min(0) - 2, 0).astype(int) * (not whole)
    stop = np.minimum(corner + look.shape[1::-1] + moves.max(0) + 2 + 1000 * whole, onto[0].shape[1::-1]).astype(int)
    if (stop <= start).any():
        return
    here = (np.dstack(np.meshgrid(*map(np.arange, start, stop))) - corner).astype(np.float32)
    source = here - moves.mean(0)
    for _ in range(4 * view):
        source = here - cv2.remap(shape, source, np.empty(0), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[..., :2]
    geometry = cv2.remap(shape, source, np.empty(0), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    border = cv2.BORDER_REFLECT if whole else cv2.BORDER_CONSTANT
    seen = cv2.remap(look, source, np.empty(0), cv2.INTER_CUBIC, None, border)
    color, offset, depth = (each[start[1] : stop[1], start[0] : stop[0]] for each in onto)
    alpha = seen[..., 3].clip(0, 1) * (geometry[..., 2] < depth)
    color += (seen[..., :3] - color) * alpha[..., None]
    # As in a render, colour is antialiased and geometry is not.
    np.copyto(offset, geometry[..., :2], where=alpha[..., None] > 0.5)
    np.copyto(depth, geometry[..., 2], where=alpha > 0.5)


def _photographed(random: Generator, color: Pixels, stereo: bool) -> torch.Tensor:
    """Through a camera of its own: its exposure, gloss, lens, noise, and a slight vertical error."""
    size, unlike = (color.shape[0], color.shape[1]), _log_uniform(random, 0.005, 0.15)
    lift = np.array([[1, 0, 0], [0, 1, random.normal(0, 0.15) * stereo]])
    color = cv2.GaussianBlur(color, (0, 0), random.uniform(0.3, 0.8)).astype(np.float32)
    color = cv2.warpAffine(color, lift, size[::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE).clip(1e-4, 1)
    gain = (1 + random.normal(0, unlike) + random.normal(0, unlike / 3, 3)).astype(np.float32)
    gloss = _smooth_noise(random, size, random.uniform(10, 80)) * _log_uniform(random, 0.001, 0.02)
    noise = _smooth_noise(random, size, random.uniform(1, 2), 3) * _log_uniform(random, 0.001, 0.015)
    color = color ** float(np.exp(random.normal(0, unlike))) * gain + gloss + noise
    return (torch.from_numpy(color.astype(np.float32)).permute(2, 0, 1).clamp(0, 1) * 255).round() / 255
