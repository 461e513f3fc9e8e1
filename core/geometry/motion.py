"""Between frames, with the faults of Blender's Vector pass put right."""

import numpy as np
import torch
from torch import Tensor

from ..frame import Frame, Pixels
from ..rig import Matrix, rotation_matrix
from ..stamp import Stamp
from ..tensors import to_tensor
from .correspondence import Correspondence
from .panorama import Panorama
from .reproject import SKY_DEPTH, depth_tensor, sky_offset
from .sky import with_guessed_sky
from .splat import splat
from .stereo import rig_of


def linked_by_vectors(frame: Frame, previous: Frame, view: str, device: torch.device) -> Correspondence | None:
    """Where a view's pixels were in `previous`. None without vectors. Those of one direction are enough."""
    backward, forward = (
        None if vectors is None else _offset(ours, theirs, view, vectors, device)
        for ours, theirs, vectors in (
            (frame, previous, frame.views[view].backward),
            (previous, frame, previous.views[view].forward),
        )
    )
    if backward is None:
        if forward is None:
            return None
        backward = _reversed(forward)
    forward = _reversed(backward) if forward is None else forward
    return Correspondence.from_offsets(backward, forward, slack=frame.number - previous.number)


def _reversed(offset: Tensor) -> Tensor:
    return -splat(offset, offset, torch.ones_like(offset[:1], dtype=torch.bool))[0]


def _offset(frame: Frame, other: Frame, eye: str, vectors: Pixels, device: torch.device) -> Tensor:
    # Vectors span one frame whatever the shot's step.
    offset = to_tensor(vectors, device).mul_(abs(frame.number - other.number))
    depth = frame.views[eye].depth
    if frame.stamp is None or other.stamp is None or frame.stamp.separate_cameras:
        colors = frame.views[eye].color, other.views[eye].color
        return offset if depth is None else with_guessed_sky(offset, depth, *colors)
    rig = frame.stamp.rig
    if frame.stamp.engine == "CYCLES" and not rig.panorama:
        # Cycles projects the neighbouring frames with this frame's lens shift, which follows the convergence.
        ours, theirs = (stamp.rig.projection(eye, frame.size) for stamp in (frame.stamp, other.stamp))
        centre_move = theirs[:2, 3] - ours[:2, 3] if rig.ortho_scale else ours[:2, 2] - theirs[:2, 2]
        offset += offset.new_tensor(centre_move)[:, None, None]
    if depth is None or rig.ortho_scale or other.stamp.rig.ortho_scale:
        return offset
    # Cycles gives the sky no vectors. It is infinitely far, so only the camera's rotation moves it.
    if rig.panorama:
        turn = np.linalg.inv(rotation_matrix(other.stamp.rotation)) @ rotation_matrix(frame.stamp.rotation)
        sky = Panorama(rig_of(frame, {}), frame.size, device).sky_offset(turn)
    else:
        here, there = (_world_to_screen(stamp, eye, frame.size) for stamp in (frame.stamp, other.stamp))
        sky = sky_offset(there @ np.linalg.inv(here), frame.size, device)
    return torch.where(depth_tensor(depth, device) >= min(frame.stamp.far * 0.999, SKY_DEPTH), sky, offset)


def _world_to_screen(stamp: Stamp, eye: str, size: tuple[int, int]) -> Matrix:
    return stamp.rig.projection(eye, size) @ np.linalg.inv(rotation_matrix(stamp.rotation) @ stamp.rig.placement(eye))
