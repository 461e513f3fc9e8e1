"""One frame, painted and shown as an ordinary picture. A process that stays alive answers again quickly."""

import dataclasses
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..frame import LEFT, Frame
from ..io.pictures import write_pictures
from ..io.reader import Render
from ..layouts import arranged
from ..pipeline import Pipeline
from ..settings import Layout, Settings


def warm_up(**options: Any) -> None:
    """Load all that painting needs, and fail now if any of it is missing."""
    Pipeline(Settings(**options))


def preview(
    source: str | Path, output: str | Path, frame: int | None = None, layout: str = Layout.LEFT, **options: Any
) -> None:
    """It has the final's colours and stroke size, but no earlier frames, so not its exact strokes."""
    settings = Settings(**options)
    render = Render(source, settings)
    pipeline = Pipeline(settings)
    picture = render.read(render.numbers[0] if frame is None else frame)
    if layout == Layout.LEFT and picture.is_stereo:
        # The left eye leads, so its paint does not depend on the right.
        picture = dataclasses.replace(picture, views={LEFT: picture.views[LEFT]})
    (painted,) = pipeline.run([picture])
    write_pictures(Path(output), [arranged(painted, Layout(layout), pipeline.view, pipeline.device)])
