"""The main job, on files and on arrays."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import StereoStyleError
from ..frame import Frame
from ..io.overlap import overlapped
from ..io.reader import Render
from ..io.writer import Output
from ..mattes.check import check_mattes
from ..progress import Progress, no_progress
from ..settings import Settings, Source
from ..timeline import choose_frames, format_range, plan_run
from ..version import VERSION

RECORD_VERSION = 1


def stylize(
    source: str | Path,
    output: str | Path,
    frames: str | Iterable[int] | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> list[Path]:
    """Paint a render, and return the files written. `options` are the fields of `Settings`."""
    settings = Settings(**options)
    render, target = Render(source, settings), Output(output, settings.hero)
    shot = render.shot()
    wanted = choose_frames(shot, frames)
    plan = plan_run(shot, wanted, settings.remembers)
    render.require(plan.read)
    target.check(wanted, render.paths() + check_mattes(settings, render, wanted))

    # torch takes a second to load, which a mistake in the arguments should not have to wait for.
    from ..pipeline import Pipeline

    pipeline = Pipeline(settings)
    hashes = {
        name: hashlib.sha256(style.path.read_bytes()).hexdigest()
        for name, style in zip(settings.styles, pipeline.styles, strict=True)
    }
    record = {
        "format": RECORD_VERSION,
        "version": VERSION,
        **settings.as_json(),
        "rig": dict(settings.rig),
        "shot_range": format_range(shot),
        "style_sha256": hashes[settings.style],
        "credit": " ".join(style.credit for style in pipeline.styles if style.credit),
        "mattes": [matte.as_json() | {"style_sha256": hashes.get(matte.style or "")} for matte in settings.mattes],
    }

    def write(frame: Frame) -> list[Path]:
        return target.write(frame, record | {"strength": settings.strength_at(frame.number), "strength_keys": None})

    def read_with_progress() -> Iterator[Frame]:
        done = 0
        for frame in overlapped(render.read, plan.read):
            progress("Painting", done, len(plan.painted))
            done += frame.number in plan.painted
            yield frame

    painted = pipeline.run(read_with_progress(), shot.step, plan.painted, set(wanted))
    written = [path for paths in overlapped(write, painted) for path in paths]
    progress("Painting", len(plan.painted), len(plan.painted))
    return written


def stylize_frames(frames: Iterable[Frame], step: int = 1, **options: Any) -> Iterator[Frame]:
    """Paint frames held in memory, lazily. Their numbers rise by `step`."""
    from ..pipeline import Pipeline

    def in_order() -> Iterator[Frame]:
        expected = None
        for frame in frames:
            if expected not in (None, frame.number):
                raise StereoStyleError(
                    f"{frame.label}: comes where frame {expected} should. Number the frames in order."
                )
            expected = frame.number + step
            yield frame

    return Pipeline(Settings(**options)).run(in_order(), step)


def read_frames(source: str | Path, frames: str | Iterable[int] | None = None, **options: Any) -> Iterator[Frame]:
    """Read a render lazily. `options` are the fields of `Source`."""
    render = Render(source, Source(**options))
    return map(render.read, choose_frames(render.shot(), frames))
