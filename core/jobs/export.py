"""Review copies, and pictures for stereo and light-field screens."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..frame import Frame
from ..io.footage import Footage
from ..io.output import PICTURES, VIDEOS, Output, read_record
from ..io.overlap import overlapped
from ..io.reader import Render
from ..progress import Progress, no_progress
from ..settings import ExportSettings
from ..timeline import choose_frames
from ..version import VERSION
from .delivery import Delivery
from .record import RECORD_VERSION, fingerprint_of, is_current
from .stylize import Written

if TYPE_CHECKING:
    from ..views.parts import Parts

_VIEW_OPTIONS = ("view", "ocio", "display", "look", "exposure", "primaries")


def export(
    source: str | Path,
    output: str | Path,
    frames: str | Iterable[int] | None = None,
    progress: Progress = no_progress,
    overwrite: bool = False,
    replace: "Parts | None" = None,
    **options: Any,
) -> Written:
    """`options` are the fields of `ExportSettings`. The view is by default the one that the frames were painted for."""
    first = Footage(source).all_paths()[0]
    painted_with = (read_record(first) or {}) if first.suffix.lower() == ".exr" else {}
    as_painted = {name: painted_with[name] for name in _VIEW_OPTIONS if name in painted_with}
    settings = ExportSettings(**(as_painted if options.keys().isdisjoint(_VIEW_OPTIONS[:4]) else {}) | options)
    render, target = Render(source, settings), Output(output, (*PICTURES, *VIDEOS))
    shot = render.shot()
    # A stamp gives the whole shot, of which only a part may have been painted.
    on_disk = range(render.numbers[0], render.numbers[-1] + 1, shot.step)
    wanted = choose_frames(shot, frames or (None if settings.shot_range else on_disk))
    render.require(wanted)
    delivery = Delivery(target, settings, render, wanted)
    delivery.check(render.paths())
    record = {"format": RECORD_VERSION, "version": VERSION, "credit": painted_with.get("credit", "")}

    def fingerprint(number: int) -> str:
        return fingerprint_of(settings, {"inputs": render.digests(number), "own_parts": replace is not None})

    may_skip = not (overwrite or target.is_clip or replace)
    skipped = [n for n in wanted if may_skip and is_current(delivery.paths(n), partial(fingerprint, n))]
    due = sorted(set(wanted) - set(skipped))

    def read_with_progress() -> Iterator[Frame]:
        from ..device import choose_device, general_device
        from ..layouts import with_disparity
        from ..views.light_field import with_views
        from ..views.parts import Parts

        device = general_device(choose_device(settings))
        for done, frame in enumerate(overlapped(partial(render.read, keep_others=False), due, delivery.pixels)):
            progress("Exporting", done, len(due))
            if settings.views:
                frame = with_views(with_disparity(frame, settings, device), settings, replace or Parts(), device)
            yield frame

    if due:
        delivery.write(read_with_progress(), lambda frame: record | {"fingerprint": fingerprint(frame.number)}, replace)
    progress("Exporting", 1, 1)
    return Written((path for number in wanted for path in delivery.paths(number)), skipped, [])
