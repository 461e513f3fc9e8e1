"""The main job, on files and on arrays."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..choices import Geometry
from ..errors import StereoStyleError
from ..frame import Frame
from ..io.output import Output
from ..io.overlap import overlapped
from ..io.reader import Render
from ..mattes.check import check_mattes
from ..progress import Progress, no_progress
from ..settings import PLAIN_VIEW, Settings, Source
from ..timeline import choose_frames, format_frames, plan_run
from .delivery import Delivery
from .record import Records, is_current

if TYPE_CHECKING:
    from ..views.parts import Parts


class Written(list[Path]):
    """The files of the frames that were asked for."""

    def __init__(self, paths: Iterable[Path], skipped: list[int], notes: list[str]) -> None:
        super().__init__(dict.fromkeys(paths))
        # The frames that were finished and current already.
        self.skipped = skipped
        # Sentences that say what was done: what matched the eyes and the frames, and what was skipped.
        self.notes = notes + ([f"Skipped as current: {format_frames(skipped)}."] if skipped else [])


def stylize(
    source: str | Path,
    output: str | Path,
    frames: str | Iterable[int] | None = None,
    progress: Progress = no_progress,
    overwrite: bool = False,
    replace: "Parts | None" = None,
    **options: Any,
) -> Written:
    """Paint a shot, skipping frames that are current unless told to `overwrite`. `options` are `Settings`' fields."""
    settings = Settings(**options)
    render, target = Render(source, settings), Output(output)
    if render.is_display_referred and target.suffix != ".exr":
        settings = dataclasses.replace(settings, view=PLAIN_VIEW, ocio=None, look=None, exposure=0)
    shot = render.shot()
    wanted = choose_frames(shot, frames)
    render.require(plan_run(shot, wanted, settings.remembers).read)
    # Estimated motion to the next frame is written, and needs that frame.
    looks_ahead = settings.geometry == Geometry.ESTIMATE or not render.has_motion(wanted[0])
    render.require(plan_run(shot, wanted, settings.remembers, looks_ahead).read)
    mattes = check_mattes(settings, render, wanted)
    delivery = Delivery(target, settings, render, wanted)
    delivery.check(render.paths() + [path for footage in mattes for path in footage.all_paths()])
    records = Records(settings, render, mattes, looks_ahead, has_own_parts=replace is not None)
    may_skip = not (overwrite or target.is_clip or replace)
    skipped = [n for n in wanted if may_skip and is_current(delivery.paths(n), partial(records.fingerprint, n))]
    due = set(wanted) - set(skipped)
    plan = plan_run(shot, sorted(due), settings.remembers, looks_ahead)
    matched: dict[str, list[int]] = defaultdict(list)

    begun = count()

    def read(number: int) -> Frame:
        records.note_input(number)
        return render.read(number, keep_others=settings.keep_layers or bool(settings.mattes))

    def announced(frame: Frame) -> Frame:
        if frame.number in plan.painted:
            progress("Painting", next(begun), len(plan.painted))
        return frame

    def record_of(frame: Frame) -> dict[str, Any]:
        for what, how in frame.matched_by.items():
            matched[f"{what.capitalize()} matched by {how}"].append(frame.number)
        return records.of(frame)

    if due:
        progress("Painting", 0, 1)
        shot_frames = map(announced, overlapped(read, plan.read, delivery.pixels))
        # torch takes a second to load. A mistake in the arguments need not wait for that, nor the first read.
        from ..pipeline import Pipeline

        painted = Pipeline(settings, replace).run(shot_frames, shot.step, plan.painted, due)
        delivery.write(painted, record_of, replace)
    progress("Painting", 1, 1)
    notes = [f"{fact}: {format_frames(numbers)}." for fact, numbers in sorted(matched.items())]
    return Written((path for number in wanted for path in delivery.paths(number)), skipped, notes)


def stylize_frames(
    frames: Iterable[Frame], step: int = 1, replace: "Parts | None" = None, **options: Any
) -> Iterator[Frame]:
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

    return Pipeline(Settings(**options), replace).run(in_order(), step)


def read_frames(source: str | Path, frames: str | Iterable[int] | None = None, **options: Any) -> Iterator[Frame]:
    """Read a shot lazily. `options` are the fields of `Source`."""
    render = Render(source, Source(**options))
    return map(render.read, choose_frames(render.shot(), frames))
