"""One view in, one view out (Kohli et al., section III-C), and the blend of two (III-E)."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from ..geometry.forward import carried_disparity, filled_from_behind
from ..geometry.warp import pixel_positions, sample
from .inpaint import Inpainter

# Two views that differ by less than this in disparity show the same surface.
_SAME_SURFACE = 1.0


class Layered(NamedTuple):
    # (C, H, W).
    image: Tensor
    # x_right - x_left, and for a source also y. It is lowest for what is nearest, and infinite in holes.
    disparity: Tensor


class ViewSynthesis(Protocol):
    def __call__(self, source: Layered, share: float, shift: float) -> Layered:
        """What is seen from `share` of the eyes' distance to the right, moved `shift` pixels to the right."""


def forward_warp(source: Layered, share: float, shift: float) -> Layered:
    """Only disparity is sent forward. Colour is then fetched along it, which keeps it sharp and leaves no cracks."""
    seen = carried_disparity(source.disparity, share, shift)
    offset = torch.cat([seen.nan_to_num(0, 0, 0), source.disparity[1:]]).mul_(-share)
    offset[0] -= shift
    return Layered(sample(source.image, offset.add_(pixel_positions(*seen.shape[1:], seen.device)), "bicubic"), seen)


def blended(views: Sequence[Layered], weight: float) -> Layered:
    """The nearer surface, and where both show the same one, `weight` of the second."""
    if len(views) == 1:
        return views[0]
    first, second = views
    nearer = (first.disparity - second.disparity).nan_to_num_(0)
    share = torch.where(nearer.abs() < _SAME_SURFACE, weight, (nearer > 0).float())
    return Layered(first.image.lerp(second.image, share), torch.minimum(first.disparity, second.disparity))


def completed(view: Layered, inpainter: Inpainter) -> Layered:
    holes = view.disparity.isinf()
    if not holes.any():
        return view
    return Layered(inpainter(view.image, holes, view.disparity), filled_from_behind(view.disparity, holes))


def with_soft_joins(view: Layered) -> Layered:
    """In place. One surface was laid over another on whole pixels, and that cut would crawl between views."""
    rows, before = (view.disparity[0].diff().abs_() > _SAME_SURFACE).nonzero().T
    first, second = view.image[:, rows, before], view.image[:, rows, before + 1]
    view.image[:, rows, before], view.image[:, rows, before + 1] = first.lerp(second, 0.3), second.lerp(first, 0.3)
    return view
