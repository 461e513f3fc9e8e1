"""One frame, painted and shown as an ordinary picture. A process that stays alive answers again quickly."""

import dataclasses
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

from ..canvas import Canvas
from ..choices import Layout, MethodName
from ..finish import Finish
from ..frame import Frame, View
from ..io.pictures import write_pictures
from ..io.reader import Render
from ..layouts import Presenter
from ..mattes.check import check_mattes
from ..pipeline import Pipeline, unwrapped
from ..settings import Settings, Source
from .record import styles_of

# These apply after the paint, so changing them paints nothing again.
_FINISHING = ("strength", "strength_keys", "keep_colors", "mattes", "layout")
_HERO_STANDS_ALONE = (MethodName.LOCKED, MethodName.INDEPENDENT, MethodName.REPROJECT)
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
    options |= {"layout": layout, "views": None}
    settings = Settings(**options)
    render = Render(source, settings)
    number = render.numbers[0] if frame is None else frame
    frame_key = number, _versions(render.footage.paths(number).values()), repr(settings.only(Source))
    if frame_key not in _frames:
        _frames.clear()
        _frames[frame_key] = render.read(number)
    picture = _frames[frame_key]
    check_mattes(settings, render, [number])
    hero = picture.hero_first(settings.hero)[0]
    is_enough = layout == settings.hero and settings.method in _HERO_STANDS_ALONE
    paint_settings = {name: value for name, value in vars(settings).items() if name not in _FINISHING}
    styles = _versions(style.path for style in styles_of(settings).values())
    key = frame_key, styles, repr(paint_settings)
    if key not in _canvases or (not is_enough and len(_canvases[key].plates) < len(picture.views)):
        _canvases.clear()
        needed = dataclasses.replace(picture, views={hero: picture.views[hero]}) if is_enough else picture
        (_canvases[key],) = Pipeline(settings).canvases([needed])
    canvas = _canvases[key]
    shown = canvas.frame.hero_first(layout)[:1] if layout in (Layout.LEFT, Layout.RIGHT) else canvas.plates
    colors = Finish(settings).colors(canvas, shown)
    painted = dataclasses.replace(canvas.frame, views={name: View(color) for name, color in colors.items()})
    write_pictures(Path(output), [Presenter(settings).picture(unwrapped(painted, settings))])


def _versions(files: Iterable[Path]) -> Hashable:
    return tuple((file, file.stat().st_mtime_ns) for file in files)
