"""Between two views of one frame, by their depth."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from ..frame import LEFT, RIGHT, Frame
from ..rig import Rig
from .cameras import solved_reprojection
from .correspondence import Correspondence
from .fit import fit_reprojection
from .panorama import Panorama
from .reproject import depth_tensor, reprojected_offset

# From the first view to the second, and back.
Links = tuple[Correspondence, Correspondence]


def rig_of(frame: Frame, overrides: Mapping[str, Any]) -> Rig:
    """The stamped rig, or Blender's default one, with the user's overrides."""
    rig = frame.stamp.rig if frame.stamp else Rig(pixel_aspect=frame.pixel_aspect)
    return dataclasses.replace(rig, **{"border": frame.border, **overrides})


def has_rig(frame: Frame, overrides: Mapping[str, Any]) -> bool:
    return len(frame.views) <= 2 and bool(overrides or (frame.stamp and not frame.stamp.separate_cameras))


def rig_offset(rig: Rig, eye: str, depth: Tensor) -> Tensor:
    """From an eye's pixels to the other eye's."""
    size = depth.shape[1], depth.shape[2]
    if rig.panorama:
        return Panorama(rig, size, depth.device).to_other_eye(eye, RIGHT if eye == LEFT else LEFT, depth)
    reprojection = rig.left_to_right(size)
    return reprojected_offset(reprojection if eye == LEFT else reprojection.reversed(), depth)


def both_ways(there: Tensor, back: Tensor, slack: float = 1.0) -> Links:
    return Correspondence.from_offsets(there, back, slack), Correspondence.from_offsets(back, there, slack)


def linked_by_depth(
    frame: Frame, names: tuple[str, str], overrides: Mapping[str, Any], device: torch.device
) -> Links | None:
    """The first of the two views is the one on the left. None if either has no depth."""
    left, right = (frame.views[name] for name in names)
    if left.depth is None or right.depth is None:
        return None
    depths = depth_tensor(left.depth, device), depth_tensor(right.depth, device)
    if has_rig(frame, overrides):
        rig = rig_of(frame, overrides)
        return both_ways(rig_offset(rig, LEFT, depths[0]), rig_offset(rig, RIGHT, depths[1]))
    there = solved_reprojection(left, right) or fit_reprojection(left.color, right.color, left.depth, right.depth)
    return both_ways(reprojected_offset(there, depths[0]), reprojected_offset(there.reversed(), depths[1]))
