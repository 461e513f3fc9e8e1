"""Jobs for a render farm's own scheduler, and the ticket that its nodes run."""

import dataclasses
import math
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..catalog import styles
from ..choices import Scheduler
from ..errors import StereoStyleError
from ..io.atomic import write_bytes
from ..io.output import Output
from ..io.reader import Render
from ..options import options_of
from ..progress import Progress, no_progress
from ..scheduling.schedulers import WRITERS
from ..scheduling.steps import Step, chunks_of
from ..scheduling.ticket import read_ticket, write_ticket
from ..settings import SCENE_OPTIONS, FarmSettings, Matte, Settings
from ..timeline import choose_frames, format_range, parse_frames, plan_run
from .record import styles_of
from .stylize import Written, stylize

_MOST_TASKS = 1000
_PATH_OPTIONS = ("passes", "depth_from", "motion_from", "disparity_from", "estimator", "vgg_folder", "file")


def farm(
    source: str | Path, job: str | Path, output: str | Path | None = None, frames: str | None = None, **options: Any
) -> str:
    """Write a job into the folder `job`, and return the command that submits it.

    `source` is a .blend file to render and paint, or frames to paint. `options` are the fields of `FarmSettings`
    and of `Settings`.
    """
    own = {entry.name for entry in options_of(FarmSettings)}
    settings = FarmSettings(**{name: value for name, value in options.items() if name in own})
    painting = _portable({name: value for name, value in options.items() if name not in own})
    folder, source = Path(_absolute(job)), _absolute(source)
    if folder.exists() and any(folder.iterdir()):
        raise StereoStyleError(f"{folder}: is not empty, and a job there may be running. Name a new folder.")
    ticket, is_scene = folder / "ticket.json", source.lower().endswith(".blend")
    if is_scene:
        numbers, step, render = _render_step(source, output, frames, ticket, settings, painting)
        steps = [render]
    else:
        numbers, step, arguments = _painting_job(source, output, frames, painting)
        steps = []
    steps.append(Step("stylize", [settings.command, "run", str(ticket)], chunks_of(numbers, step, settings.chunk)))
    if any(len(each.chunks) > _MOST_TASKS for each in steps):
        raise StereoStyleError(f"The job would have over {_MOST_TASKS} tasks in a step. Give larger chunks.")
    name = re.sub(r"[^A-Za-z0-9]+", "-", f"stereostyle {Path(source).stem}").strip("-")[:100]
    files, submit = WRITERS[Scheduler(settings.scheduler)](name, steps, folder)
    if not is_scene:
        write_ticket(ticket, [arguments])
    for file, text in files.items():
        write_bytes(folder / file, os.fsencode(text))
    return shlex.join(submit)


def run(
    ticket: str | Path, frames: str | Iterable[int] | None = None, progress: Progress = no_progress, **options: Any
) -> list[Written]:
    """Paint what a ticket describes. `options` override it."""
    return [
        stylize(**job | options, frames=frames, progress=progress) for job in read_ticket(Path(ticket).expanduser())
    ]


def _painting_job(
    source: str, output: str | Path | None, frames: str | None, options: Mapping[str, Any]
) -> tuple[list[int], int, dict[str, Any]]:
    if output is None:
        raise StereoStyleError("The painted frames have no name. Give -o painted.####.exr.")
    settings, target = Settings(**options), Output(output)
    if not target.pattern.has_frames:
        raise StereoStyleError(f"{output}: is one name for every node to write. Put #### in it.")
    styles_of(settings)
    render = Render(source, settings)
    shot = render.shot()
    numbers = choose_frames(shot, frames)
    render.require(plan_run(shot, numbers, settings.remembers).read)
    # The range is fixed now, so that all nodes agree on it whatever arrives on the disk meanwhile.
    return (
        numbers,
        shot.step,
        {"source": source, "output": _absolute(output), **options, "shot_range": format_range(shot)},
    )


def _render_step(
    blend: str,
    output: str | Path | None,
    frames: str | None,
    ticket: Path,
    settings: FarmSettings,
    options: Mapping[str, Any],
) -> tuple[list[int], int, Step]:
    if not Path(blend).is_file():
        raise StereoStyleError(f"{blend}: does not exist. Name a saved .blend file.")
    if frames is None:
        raise StereoStyleError(f"{blend}: only Blender can read its range. Give it with --frames.")
    if unknown := [name for name, value in options.items() if name not in SCENE_OPTIONS and value not in ({}, [])]:
        raise StereoStyleError(f"{unknown[0]}: the scene decides this. Set it in {blend}.")
    checked, numbers = Settings(**options), parse_frames(frames)
    given = [entry for entry in options_of(Settings) if entry.name in options]
    command = [settings.blender, "-b", blend, "-c", "stereostyle", "--only=render", f"--ticket={ticket}"]
    command += [entry.as_argument(getattr(checked, entry.name)) for entry in given]
    command += [f"--folder={_absolute(output)}"] if output else []
    command += [f"--scene={settings.scene}"] if settings.scene else []
    step = math.gcd(*(number - numbers[0] for number in numbers)) or 1
    # Each task leaves the job's other frames to the other tasks, and renders any earlier ones that none has.
    command.append(f"--job-frames={frames.replace(' ', '')}")
    return numbers, step, Step("render", command, chunks_of(numbers, step, settings.render_chunk))


def _absolute(path: str | Path) -> str:
    return os.path.abspath(Path(path).expanduser())


def _portable(options: Mapping[str, Any]) -> dict[str, Any]:
    """With paths that mean the same from any folder."""
    bundled = [style.name for style in styles()]

    def portable(name: str, value: Any) -> Any:
        if name == "mattes":
            return [_portable(dataclasses.asdict(Matte.of(matte))) for matte in value]
        is_file = name in ("view", "ocio") and value and Path(value).expanduser().is_file()
        is_path = name in _PATH_OPTIONS or is_file or (name == "style" and value not in bundled)
        return _absolute(value) if value and is_path else value

    return {name: portable(name, value) for name, value in options.items()}
