"""Squeeze the first frames of a render into the shot that ships in the package, which must stay under 8 MB.

python -m sample_scenes.pack 'passes/windmill.####.exr'
"""

import dataclasses
import sys

import numpy as np
import OpenEXR
import stereostyle
from stereostyle.frame import Frame
from stereostyle.io.pattern import Pattern
from stereostyle.sample import SAMPLE_SHOT

_SHOT = range(1, 13)
_VECTOR_STEPS_PER_PIXEL = 16


def _parts(frame: Frame) -> list[OpenEXR.Part]:
    """Blender 5's layout, with lossy colour and with depth and motion rounded to half floats."""
    assert frame.stamp
    note = dataclasses.replace(frame.stamp, shot=_SHOT).to_note()
    parts = []
    for eye, view in frame.views.items():
        assert view.depth is not None and view.backward is not None and view.forward is not None
        vector = np.dstack([view.backward, -view.forward]) * (1, -1, 1, -1)
        rounded = np.rint(vector * _VECTOR_STEPS_PER_PIXEL) / _VECTOR_STEPS_PER_PIXEL + 0.0
        lossy = {"compression": OpenEXR.DWAB_COMPRESSION, "dwaCompressionLevel": 200.0}
        lossless = {"compression": OpenEXR.ZIP_COMPRESSION}
        for name, letters, pixels, header in (
            ("Combined", "RGBA", view.color, lossy),
            ("Depth", "Z", view.depth.clip(max=65504)[..., None], lossless),
            ("Vector", "XYZW", rounded, lossless),
        ):
            channels = {
                f"ViewLayer.{name}.{letter}": np.ascontiguousarray(pixels[..., index], np.float16)
                for index, letter in enumerate(letters)
            }
            parts.append(OpenEXR.Part({**header, "view": eye, "Note": note}, channels, f"ViewLayer.{name}-{eye}"))
    return parts


if __name__ == "__main__":
    SAMPLE_SHOT.parent.mkdir(exist_ok=True)
    for frame in stereostyle.read_frames(sys.argv[1], _SHOT):
        OpenEXR.File(_parts(frame)).write(str(Pattern(SAMPLE_SHOT).for_frame(frame.number)))
