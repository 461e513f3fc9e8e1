"""Cycles' equirectangular camera. Depth is the distance along each ray, and each column has an eye of its own."""

import math

import numpy as np
import torch
from torch import Tensor

from ..filters import mixed
from ..rig import Matrix, Mode, Rig
from .warp import pixel_positions

_STEPS = 3


class Panorama:
    def __init__(self, rig: Rig, size: tuple[int, int], device: torch.device) -> None:
        left, top, right, bottom = rig.border
        across, down = math.radians(rig.panorama or 360), math.radians(rig.panorama_height)
        self._rig = rig
        self._per_radian = size[1] / (right - left) / across, -size[0] / (bottom - top) / down
        x, y = pixel_positions(*size, device) + 0.5
        self._longitude = x[:1] / self._per_radian[0] + (left - 0.5) * across + math.radians(rig.panorama_centre[0])
        self._latitude = y[:, :1] / self._per_radian[1] + (0.5 - top) * down + math.radians(rig.panorama_centre[1])

    def to_other_eye(self, eye: str, other: str, depth: Tensor) -> Tensor:
        angles, rig = (self._longitude, self._latitude), self._rig
        ray = _direction(*angles)
        if not rig.spherical:
            placement = np.linalg.inv(rig.placement(other)) @ rig.placement(eye)
            return self._offset(_angles(_turned(placement, ray * depth) + ray.new_tensor(placement[:3, 3:])[..., None]))
        origin = self._origin(eye, *angles)
        if rig.mode != Mode.PARALLEL:
            ray = _unit(rig.convergence * ray - origin)
        point = origin + depth * ray
        # The other eye's place depends on the column that is sought, but only slightly.
        for _ in range(_STEPS):
            origin = self._origin(other, *angles)
            ray = _unit(point - origin)
            if rig.mode != Mode.PARALLEL:
                along = (origin * ray).sum(0)
                reach = (along.square() + rig.convergence**2 - origin.square().sum(0)).clamp_(min=0).sqrt_() - along
                ray = origin + reach * ray
            angles = _angles(ray)
        return self._offset(angles)

    def sky_offset(self, turn: Matrix) -> Tensor:
        """Under a turn from this camera's space to another's."""
        return self._offset(_angles(_turned(turn, _direction(self._longitude, self._latitude))))

    def _origin(self, eye: str, longitude: Tensor, latitude: Tensor) -> Tensor:
        reach = torch.full_like(latitude, self._rig.interocular / (-2 if eye == "left" else 2))
        if self._rig.pole_merge:
            start, end = map(math.radians, self._rig.pole_merge)
            reach *= (((latitude.abs() - start) / max(end - start, 1e-6)).clamp(0, 1) * (math.pi / 2)).cos()
        across = reach * longitude.cos()
        return torch.stack([across, torch.zeros_like(across), reach * longitude.sin()])

    def _offset(self, angles: tuple[Tensor, Tensor]) -> Tensor:
        turn = (angles[0] - self._longitude + math.pi).remainder(2 * math.pi) - math.pi
        return torch.stack([turn * self._per_radian[0], (angles[1] - self._latitude) * self._per_radian[1]])


def _direction(longitude: Tensor, latitude: Tensor) -> Tensor:
    level = latitude.cos()
    return torch.stack(torch.broadcast_tensors(longitude.sin() * level, latitude.sin(), -longitude.cos() * level))


def _angles(direction: Tensor) -> tuple[Tensor, Tensor]:
    x, y, z = direction
    return torch.atan2(x, -z), torch.atan2(y, torch.hypot(x, z))


def _unit(vectors: Tensor) -> Tensor:
    return vectors * vectors.square().sum(0).clamp_(min=1e-20).rsqrt_()


def _turned(matrix: Matrix, vectors: Tensor) -> Tensor:
    return mixed(vectors.new_tensor(matrix[:3, :3]), vectors)
