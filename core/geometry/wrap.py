"""A picture that goes all the way round is painted with an apron from its other end on each side."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..frame import Frame, Pixels, View
from ..window import Window

_APRON_SHARE = 1 / 16
_SMALLEST_APRON = 96
_FULL_TURN = 359.99


def goes_all_round(frame: Frame, rig: Mapping[str, Any]) -> bool:
    """`rig` holds the user's overrides."""
    degrees = rig.get("panorama", frame.stamp.rig.panorama if frame.stamp else None) or 0
    left, _, right, _ = frame.stamp.rig.border if frame.stamp else (0, 0, 1, 1)
    return bool(degrees * (right - left) >= _FULL_TURN)


def apron_of(width: int) -> int:
    return min(width // 2, max(_SMALLEST_APRON, 8 * round(width * _APRON_SHARE / 8)))


def with_apron(frame: Frame) -> Frame:
    width = frame.size[1]
    apron, window = apron_of(width), frame.window or Window.sized(*frame.size)

    def padded(name: str, pixels: Pixels) -> Pixels:
        pixels = np.concatenate([pixels[:, -apron:], pixels, pixels[:, :apron]], 1)
        if name in ("backward", "forward", "disparity"):
            # A point that crosses the seam has gone a little way, not the whole width back.
            pixels[..., 0] -= np.round(pixels[..., 0] / width) * width
        return pixels

    return dataclasses.replace(
        frame,
        views={name: _mapped(view, padded) for name, view in frame.views.items()},
        window=window._replace(left=window.left - apron, right=window.right + apron),
        metadata={"displayWindow": window.corners, "dataWindow": window.corners, **frame.metadata},
    )


def without_apron(frame: Frame) -> Frame:
    assert frame.window
    width = Window.of(frame.metadata["displayWindow"]).size[1]
    apron = (frame.size[1] - width) // 2
    reach = max(1, apron // 4)
    # Both copies of the seam have nearly the same paint. What differs is faded out on either side.
    fade = np.linspace(0.5, 0, reach, dtype=np.float32)[:, None]

    def cut(name: str, pixels: Pixels) -> Pixels:
        kept = pixels[:, apron:-apron]
        if name == "color":
            kept, after, before = kept.copy(order="K"), pixels[:, -apron:][:, :reach], pixels[:, apron - reach : apron]
            for own, copy, share in ((kept[:, :reach], after, fade), (kept[:, -reach:], before, fade[::-1])):
                with np.errstate(invalid="ignore"):
                    own[..., :3] += np.nan_to_num((copy - own)[..., :3] * share, posinf=0, neginf=0)
        return kept

    window = frame.window._replace(left=frame.window.left + apron, right=frame.window.right - apron)
    return dataclasses.replace(frame, views={n: _mapped(view, cut) for n, view in frame.views.items()}, window=window)


def _mapped(view: View, change: Callable[[str, Pixels], Pixels]) -> View:
    def changed(name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: change("", pixels) for key, pixels in value.items()}
        return None if value is None else change(name, value)

    return View(**{name: changed(name, value) for name, value in vars(view).items()})
