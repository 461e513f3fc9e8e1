"""Between the eyes."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import torch

from ..errors import StereoStyleError
from ..frame import LEFT, RIGHT, Frame
from .correspondence import Correspondence
from .fit import fit_reprojection
from .reproject import depth_tensor, reprojected_offset
from .rig import Rig


def known_rig(frame: Frame, overrides: Mapping[str, Any]) -> Rig | None:
    """The stamped rig, or Blender's default one, with the user's overrides. None if there are neither."""
    if frame.stamp is None and not overrides:
        return None
    return dataclasses.replace(frame.stamp.rig if frame.stamp else Rig(), **overrides)


def has_depth(frame: Frame) -> bool:
    return all(view.depth is not None for view in frame.views.values())


def between_eyes(frame: Frame, overrides: Mapping[str, Any], device: torch.device) -> dict[str, Correspondence]:
    """For each eye of a stereo frame, where its pixels are in the other."""
    left, right = frame.views[LEFT], frame.views[RIGHT]
    if left.depth is None or right.depth is None:
        raise StereoStyleError(
            f"{frame.label}: has no depth, so the eyes cannot be matched. "
            "Render multilayer EXR with the Z pass on, or use --method independent."
        )
    left_depth, right_depth = depth_tensor(left.depth, device), depth_tensor(right.depth, device)
    rig = known_rig(frame, overrides)
    if rig is None:
        reprojection = fit_reprojection(left.color, right.color, left.depth, right.depth)
    else:
        reprojection = rig.left_to_right(frame.size)
    to_right = reprojected_offset(reprojection, left_depth)
    to_left = reprojected_offset(reprojection.reversed(), right_depth)
    return {LEFT: Correspondence.from_offsets(to_right, to_left), RIGHT: Correspondence.from_offsets(to_left, to_right)}
