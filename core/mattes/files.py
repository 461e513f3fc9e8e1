"""Mattes that come as channels of the render, or as pictures of their own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..frame import Frame, Pixels
from ..io.channels import ONE_CHANNEL, named
from ..io.footage import Footage
from ..io.part import WHITE_LEVEL
from ..window import Window


def named_channel(channels: Mapping[str, NDArray[Any]], name: str, layer: str | None, source: str) -> Pixels:
    """By its whole name or the end of it, or by the name of a pass, whose first channel is meant."""
    return np.asarray(named(channels, name, ONE_CHANNEL, layer, source)[0], np.float32)


def read_matte(footage: Footage, channel: str | None, frame: Frame) -> dict[str, Pixels]:
    """By view, (H, W) over the matte's display window."""
    mattes = {}
    for view, planes in footage.read(frame.number).items():
        header = next(iter(planes.values())).header
        channels = {name: plane.on(Window.of(header["displayWindow"])) for name, plane in planes.items()}
        if WHITE_LEVEL in header:
            alpha = channels.get("A", np.ones_like(next(iter(channels.values()))))
            channels = {name: channels.get(name, channels.get("Y")) * alpha for name in "RGB"} | {"A": alpha}
        name = channel or (next(iter(channels)) if len(channels) == 1 else "R")
        mattes[view] = named_channel(channels, name, None, str(footage.pattern))
    return mattes
