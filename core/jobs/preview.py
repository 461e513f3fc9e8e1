"""One frame, painted and shown as an ordinary picture. A process that stays alive answers again quickly."""

import dataclasses
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

from ..canvas import Canvas
from ..frame import Frame
from ..io.pictures import write_pictures
from ..io.reader import Render
from ..layouts import arranged
from ..mattes.check import check_mattes
from ..pipeline import Pipeline
from ..settings import Layout, MethodName, Settings

# These apply after the paint, so changing them paints nothing again.
_FINISHING = ("strength", "strength_keys", "keep_colors", "mattes")
_HERO_STANDS_ALONE = (MethodName.LOCKED, MethodName.INDEPENDENT)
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
    check_mattes(settings, render, [number])
    is_enough = layout == settings.hero and picture.is_stereo and settings.method in _HERO_STANDS_ALONE
    paint_settings = {name: value for name, value in vars(settings).items() if name not in _FINISHING}
    key = files, _versions(style.path for style in pipeline.styles), repr((settings.styles, paint_settings))
    if key not in _canvases or (not is_enough and _canvases[key].frame is not picture):
        if is_enough:
            picture = dataclasses.replace(picture, views={layout: picture.views[layout]})
        _canvases.clear()
        (_canvases[key],) = pipeline.canvases([picture])
    canvas = _canvases[key]
    colors = pipeline.finish.colors(canvas, [layout] if layout in canvas.plates else canvas.plates)
    write_pictures(Path(output), [arranged(list(colors.values()), Layout(layout), pipeline.view, pipeline.device)])


def _versions(files: Iterable[Path]) -> Hashable:
    return tuple((file, file.stat().st_mtime_ns) for file in files)
