"""The lattice of linear colours on which a view transform is baked, and the file that carries the result.

Each axis is logarithmic, in quarter stops from 0 up to 128, with a point exactly at 1.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..io.atomic import write_bytes

SIZE = 65
STOPS = 16
# linear = (2 ** (STOPS * position) - 1) / GAIN, for a position in 0..1.
GAIN = 511


def lattice() -> NDArray[np.float32]:
    """(SIZE, SIZE, SIZE, 3) linear colours, indexed by red, green and blue."""
    levels = (2 ** np.linspace(0, STOPS, SIZE) - 1) / GAIN
    return np.asarray(np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), -1), np.float32)


def write_clf(path: Path, display: NDArray[np.float32]) -> None:
    """Save the lattice's display colours in the Common LUT Format, which OpenColorIO and Nuke read."""
    codes = np.rint(display.clip(0, 1) * 65535).astype(int).ravel().tolist()
    text = (
        f"""<?xml version="1.0" encoding="UTF-8"?>
<ProcessList id="stereostyle-view" compCLFversion="3.0">
<Description>Scene-linear to display, as the scene was viewed in Blender</Description>
<Log inBitDepth="32f" outBitDepth="32f" style="linToLog">
<LogParams base="2" linSideSlope="{GAIN}" linSideOffset="1" logSideSlope="{1 / STOPS}" logSideOffset="0"/>
</Log>
<LUT3D inBitDepth="32f" outBitDepth="16i" interpolation="tetrahedral">
<Array dim="{SIZE} {SIZE} {SIZE} 3">
"""
        + "%d %d %d\n" * SIZE**3 % tuple(codes)
        + """</Array>
</LUT3D>
</ProcessList>
"""
    )
    write_bytes(path, text.encode())
