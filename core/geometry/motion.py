"""Between frames, with the faults of Blender's Vector pass put right."""

import numpy as np
import torch
from torch import Tensor

from ..errors import StereoStyleError
from ..frame import Frame, Pixels
from ..stamp import Stamp
from ..tensors import to_tensor
from .correspondence import Correspondence
from .reproject import SKY_DEPTH, depth_tensor, reprojected_offset
from .rig import Matrix, Reprojection, rotation_matrix
from .sky import with_guessed_sky


def to_previous_frame(frame: Frame, previous: Frame, device: torch.device) -> dict[str, Correspondence]:
    """For each view, where its pixels were in `previous`. Empty across a cut."""
    if frame.stamp and frame.stamp.cut:
        return {}
    step = frame.number - previous.number
    correspondences = {}
    for name, view in frame.views.items():
        backward = _offset(frame, previous, name, view.backward, device)
        forward = _offset(previous, frame, name, previous.views[name].forward, device)
        correspondences[name] = Correspondence.from_offsets(backward, forward, slack=step)
    return correspondences


def _offset(frame: Frame, other: Frame, eye: str, vectors: Pixels | None, device: torch.device) -> Tensor:
    if vectors is None:
        raise StereoStyleError(
            f"{frame.label}: has no motion, so paint cannot follow surfaces. "
            "Render multilayer EXR with the Vector pass on, or use --no-temporal."
        )
    # Vectors span one frame whatever the shot's step.
    offset = to_tensor(vectors, device).mul_(abs(frame.number - other.number))
    depth = frame.views[eye].depth
    if frame.stamp is None or other.stamp is None:
        colors = frame.views[eye].color, other.views[eye].color
        return offset if depth is None else with_guessed_sky(offset, depth, *colors)
    if frame.stamp.engine == "CYCLES":
        # Cycles projects the neighbouring frames with this frame's lens shift, which follows the convergence.
        ours, theirs = (stamp.rig.projection(eye, frame.size) for stamp in (frame.stamp, other.stamp))
        centre_move = theirs[:2, 3] - ours[:2, 3] if frame.stamp.rig.ortho_scale else ours[:2, 2] - theirs[:2, 2]
        offset += offset.new_tensor(centre_move)[:, None, None]
    if depth is None or frame.stamp.rig.ortho_scale or other.stamp.rig.ortho_scale:
        return offset
    # Cycles gives the sky no vectors. It is infinitely far, so only the camera's rotation moves it.
    turn = _world_to_screen(other.stamp, eye, frame.size) @ np.linalg.inv(
        _world_to_screen(frame.stamp, eye, frame.size)
    )
    sky_offset = reprojected_offset(Reprojection(turn), offset.new_full((1, 1, 1), SKY_DEPTH).expand(1, *frame.size))
    return torch.where(depth_tensor(depth, device) >= min(frame.stamp.far * 0.999, SKY_DEPTH), sky_offset, offset)


def _world_to_screen(stamp: Stamp, eye: str, size: tuple[int, int]) -> Matrix:
    return stamp.rig.projection(eye, size) @ np.linalg.inv(rotation_matrix(stamp.rotation) @ stamp.rig.placement(eye))
