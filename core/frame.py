"""One moment of a shot, as it passes from the reader through a method to the writer."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import StereoStyleError
from .stamp import Stamp
from .window import Window

Pixels = NDArray[np.floating[Any]]

LEFT, RIGHT = "left", "right"
# The name of the only view in a render that is not stereo.
MONO = ""
_USUAL_ORDER = [LEFT, "center", "centre", RIGHT]


def from_left_to_right(views: Collection[str]) -> list[str]:
    """In the order given, unless their names say otherwise."""
    if all(name in _USUAL_ORDER for name in views):
        return sorted(views, key=_USUAL_ORDER.index)
    return sorted(views) if all(re.fullmatch(r"view\d\d", name) for name in views) else list(views)


def numbered_view(index: int) -> str:
    return f"view{index:02d}"


@dataclass(frozen=True)
class View:
    """One eye. Arrays run from the top row down. Offsets are (H, W, 2) pixels, x then y, with y down."""

    # (H, W, 4) or (H, W, 3), scene-linear and premultiplied.
    color: Pixels
    # (H, W) planar distance from the camera.
    depth: Pixels | None = None
    # From each pixel to the same point in the previous frame, the next frame and the other eye.
    backward: Pixels | None = None
    forward: Pixels | None = None
    disparity: Pixels | None = None
    # (H, W, 3) in the world. It places cameras that no stamp describes.
    position: Pixels | None = None
    # The file's remaining channels, by name.
    others: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    # In results, on request: the unpainted colour, and the (H, W) masks "occlusion" and "history".
    beauty: Pixels | None = None
    masks: Mapping[str, Pixels] = field(default_factory=dict)


@dataclass(frozen=True)
class Frame:
    # "left" and "right", a single view under any name, or three or more from left to right.
    views: Mapping[str, View]
    number: int = 1
    stamp: Stamp | None = None
    # EXR attributes, the data and display windows among them.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    source: str = ""
    # Where the arrays lie in the EXR's pixel space, which takes in its data and display windows.
    window: Window | None = None
    # True for a picture or video, whose colour has been through a view transform already.
    is_display_referred: bool = False
    # True for what StereoStyle made, whose disparity needs no checking.
    is_painted: bool = False
    # In results: what matched the "eyes" and the "frames".
    matched_by: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.views:
            raise StereoStyleError(f"{self.label}: has no views. Give left and right, or one view.")
        object.__setattr__(self, "views", {name: self.views[name] for name in from_left_to_right(self.views)})
        for name, view in self.views.items():
            allowed: dict[str, list[tuple[int, ...]]] = {"color": [(3,), (4,)], "depth": [()], "position": [(3,)]}
            for part in ("color", "depth", "backward", "forward", "disparity", "position"):
                pixels = getattr(view, part)
                shapes = [self.size + channels for channels in allowed.get(part, [(2,)])]
                if pixels is not None and (pixels.shape not in shapes or pixels.dtype.kind != "f" or not pixels.size):
                    raise StereoStyleError(
                        f"{self.label}: the {name} {part} is {pixels.dtype} {pixels.shape}. "
                        f"Give floats in {shapes[-1]}."
                    )

    @property
    def label(self) -> str:
        return self.source or f"Frame {self.number}"

    @property
    def size(self) -> tuple[int, int]:
        """Height and width."""
        height, width = next(iter(self.views.values())).color.shape[:2]
        return height, width

    @property
    def is_stereo(self) -> bool:
        return len(self.views) == 2

    def hero_first(self, hero: str) -> list[str]:
        """The views' names, from the leftmost or from the rightmost."""
        return list(self.views)[:: 1 if hero == LEFT else -1]

    @property
    def border(self) -> tuple[float, ...]:
        """The part of the camera's frame that the arrays show: left, top, right and bottom, in 0..1."""
        inner = self.stamp.rig.border if self.stamp else (0, 0, 1, 1)
        if self.window is None or "displayWindow" not in self.metadata:
            return inner
        shares = self.window.within(Window.of(self.metadata["displayWindow"]))
        return tuple(inner[i % 2] + share * (inner[i % 2 + 2] - inner[i % 2]) for i, share in enumerate(shares))

    @property
    def pixel_aspect(self) -> float:
        return self.stamp.rig.pixel_aspect if self.stamp else float(self.metadata.get("pixelAspectRatio", 1))
