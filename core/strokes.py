"""Stroke size. A network's strokes are a fixed number of pixels, so the frame is painted larger or smaller."""

import math

from torch import Tensor

from .filters import luma, resized
from .frame import Frame

# At stroke size 1, a frame is painted with a long side of this many pixels.
_LONG_SIDE = 1920
_LONGEST_UNSHRUNK = 2560
_DETAIL_KEPT = 0.7


def painting_size(frame: Frame, stroke_size: float) -> tuple[int, int]:
    """The height and width at which to paint."""
    # In square pixels, or strokes would be stretched on the screen.
    height, width = frame.size[0] * max(1, 1 / frame.pixel_aspect), frame.size[1] * max(1, frame.pixel_aspect)
    left, top, right, bottom = frame.border
    long_side = max(width / (right - left), height / (bottom - top))
    if stroke_size:
        scale = _LONG_SIDE / stroke_size / long_side
    else:
        to_full_size = 1 / frame.stamp.scale if frame.stamp else 1
        scale = to_full_size / math.ceil(round(long_side * to_full_size) / _LONGEST_UNSHRUNK)
    return max(1, round(height * scale)), max(1, round(width * scale))


def at_frame_size(paint: Tensor, painted_picture: Tensor, picture: Tensor) -> Tensor:
    """`paint` of `painted_picture`, which is `picture` resized. Enlarged paint gets the edges that it never saw."""
    size = picture.shape[1], picture.shape[2]
    if paint.shape[2] < size[1]:
        return (
            resized(paint - _DETAIL_KEPT * luma(painted_picture), size)
            .add_(luma(picture), alpha=_DETAIL_KEPT)
            .clamp_(0, 1)
        )
    return paint if paint.shape == picture.shape else resized(paint, size).clamp_(0, 1)
