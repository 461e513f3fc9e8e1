"""One frame, painted and shown as an ordinary picture. A process that stays alive answers again quickly."""

import dataclasses
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

from ..frame import LEFT, Frame
from ..io.pictures import write_pictures
from ..io.reader import Render
from ..layouts import arranged
from ..pipeline import Canvas, Pipeline
from ..settings import Layout, Settings

# The last frame read and the last painted, each under all that it depends on.
_frames: dict[Hashable, Frame] = {}
_canvases: dict[Hashable, Canvas] = {}


def warm_up(**options: Any) -> None:
    """Load all that painting needs, and fail now if any of it is missing."""
    Pipeline(Settings(**options))


def preview(
    source: str | Path, output: str | Path, frame: int | None = None, layout: str = Layout.LEFT, **options: Any
) -> None:
    """It has the final's colours and stroke size, but no earlier frames, so not its exact strokes."""
    settings = Settings(**options)
    render, pipeline = Render(source, settings), Pipeline(settings)
    number = render.numbers[0] if frame is None else frame
    render.require([number])
    files = _versions(paths[number] for paths in render.files.values())
    frame_key = files, settings.layer, settings.passes
    if frame_key not in _frames:
        _frames.clear()
        _frames[frame_key] = render.read(number)
    picture = _frames[frame_key]

    # Strength and layout come after the paint.
    key = files, _versions([pipeline.style.path]), repr(dataclasses.replace(settings, strength=1))
    if key not in _canvases or (layout != Layout.LEFT and _canvases[key].frame is not picture):
        if layout == Layout.LEFT and picture.is_stereo:
            # The left eye leads, so its paint does not depend on the right.
            picture = dataclasses.replace(picture, views={LEFT: picture.views[LEFT]})
        _canvases.clear()
        (_canvases[key],) = pipeline.canvases([picture])
    canvas = _canvases[key]
    views = [layout] if layout in canvas.paint else list(canvas.paint)
    colors = [canvas.plates[view].with_paint(canvas.paint[view], settings.strength) for view in views]
    write_pictures(Path(output), [arranged(colors, Layout(layout), pipeline.view, pipeline.device)])


def _versions(files: Iterable[Path]) -> Hashable:
    return tuple((file, file.stat().st_mtime_ns) for file in files)
