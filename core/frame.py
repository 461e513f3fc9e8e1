"""One moment of a shot, as it passes from the reader through a method to the writer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import StereoStyleError
from .stamp import Stamp

Pixels = NDArray[np.floating[Any]]

LEFT, RIGHT = "left", "right"
# The name of the only view in a render that is not stereo.
MONO = ""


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
    # The file's remaining channels, by name.
    others: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    # In results, on request: the unpainted colour, and the (H, W) masks "occlusion" and "history".
    beauty: Pixels | None = None
    masks: Mapping[str, Pixels] = field(default_factory=dict)


@dataclass(frozen=True)
class Frame:
    # "left" and "right", or a single view under any name.
    views: Mapping[str, View]
    number: int = 1
    stamp: Stamp | None = None
    # EXR attributes, the data and display windows among them.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    source: str = ""

    def __post_init__(self) -> None:
        if len(self.views) != 1 and set(self.views) != {LEFT, RIGHT}:
            raise StereoStyleError(f"{self.label}: has the views {list(self.views)}. Give left and right, or one view.")
        # The left eye comes first, however the views were given.
        object.__setattr__(self, "views", dict(sorted(self.views.items())))
        for name, view in self.views.items():
            allowed: dict[str, list[tuple[int, ...]]] = {"color": [(3,), (4,)], "depth": [()]}
            for part in ("color", "depth", "backward", "forward", "disparity"):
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
