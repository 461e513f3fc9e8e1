"""The bundled shot, painted, with pictures to look at."""

from pathlib import Path
from typing import Any

import numpy as np

from ..choices import Layout
from ..frame import Frame, Pixels
from ..io.pictures import write_pictures
from ..layouts import Presenter
from ..progress import Progress, no_progress
from ..sample import SAMPLE_SHOT
from ..settings import ExportSettings
from .stylize import read_frames, stylize


def demo(folder: str | Path = "stereostyle-demo", progress: Progress = no_progress, **options: Any) -> list[Path]:
    """Returns the EXR pattern, a before-and-after picture, and two clips. `options` are those of `stylize`."""
    folder = Path(folder).expanduser()
    pattern = folder / "exr" / SAMPLE_SHOT.name
    stylize(SAMPLE_SHOT, pattern, progress=progress, **options)
    painted = list(read_frames(pattern))
    (last_render,) = read_frames(SAMPLE_SHOT, [painted[-1].number])

    def shown(frame: Frame, layout: Layout = Layout.SIDE_BY_SIDE) -> Pixels:
        return Presenter(ExportSettings(layout=layout)).picture(frame)

    written = [pattern, folder / "windmill-before-after.png"]
    write_pictures(written[-1], [np.vstack([shown(last_render), shown(painted[-1])])])
    for layout in (Layout.SIDE_BY_SIDE, Layout.ANAGLYPH):
        written.append(folder / f"windmill-{layout.replace('_', '-')}.webp")
        clip = [shown(frame, layout) for frame in painted]
        # There and back, so that the loop has no jump.
        write_pictures(written[-1], clip + clip[-2:0:-1])
    return written
