"""`blender -b shot.blend -c stereostyle`."""

import argparse
import sys
from pathlib import Path

import bpy

from ..core.cli.flags import Parser, add_flags, given
from ..core.errors import StereoStyleError
from ..core.options import options_of
from ..core.progress import ProgressLines, tell_scheduler
from ..core.scheduling.ticket import write_ticket
from ..core.settings import SCENE_OPTIONS, Settings
from ..core.timeline import parse_frames
from . import folders, jobs, worker
from .keyframes import mute_strength_keys
from .saved_state import saved_state
from .scene_ref import SceneRef
from .tasks import Job, Task


def build_parser() -> Parser:
    parser = Parser(
        prog="blender -b shot.blend -c stereostyle",
        description="Render the shot's passes and paint them. The .blend file is not changed.",
    )
    parser.add_argument("--frames", help="The frames to paint, as 1001-1100 or 1,5,9-12. Default: the scene's range.")
    parser.add_argument("--only", choices=("render", "stylize"), help="Do one of the two steps.")
    parser.add_argument("--scene", help="Default: the active scene.")
    parser.add_argument("--folder", help="Where passes and painted frames go. Default: the scene's setting.")
    parser.add_argument("--overwrite", action="store_true", help="Also redo frames that are finished and current.")
    parser.add_argument("--ticket", metavar="FILE", help="Write the scene's settings here, for `stereostyle run`.")
    parser.add_argument(
        "--job-frames", metavar="FRAMES", default="", help="Frames that other tasks of a farm job render."
    )
    skipped = [entry.name for entry in options_of(Settings) if entry.name not in SCENE_OPTIONS]
    add_flags(parser, "painting (the scene's own settings come before these defaults)", Settings, skipped)
    return parser


def _job(scene: SceneRef, arguments: argparse.Namespace) -> Job[str]:
    frames, folder, messages = arguments.frames, folders.shot_folder(scene()), []
    if arguments.only != "stylize" and folders.existing_sequence(scene()) is None:
        if arguments.only is None:
            yield jobs.check_worker(scene(), folder)
        state = saved_state(folder)
        messages.append((yield from jobs.render(scene, frames, state, arguments.overwrite, arguments.job_frames)))
    # One task of a job is enough to write it.
    is_first = not (arguments.job_frames and frames) or parse_frames(arguments.job_frames)[0] in parse_frames(frames)
    if arguments.ticket and is_first:
        requests = yield from jobs.paint_requests(scene, arguments.job_frames or None)
        write_ticket(Path(arguments.ticket).expanduser(), requests)
        messages.append(f"Wrote {arguments.ticket}.")
    if arguments.only != "render":
        messages.append((yield from jobs.stylize(scene, frames, arguments.overwrite)))
    return "\n".join(messages) or "The scene paints an existing sequence, so there is nothing to render."


def main(argv: list[str]) -> int:
    """Returns Blender's exit code."""
    try:
        arguments = build_parser().parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        if not bpy.data.filepath:
            raise StereoStyleError("No .blend file is open. Name one before -c.")
        scene = bpy.data.scenes.get(arguments.scene or bpy.context.scene.name)
        if scene is None:
            raise StereoStyleError(
                f"No scene is called {arguments.scene!r}. Choose from: {', '.join(bpy.data.scenes.keys())}."
            )
        overrides = given(arguments, Settings) | ({"folder": arguments.folder} if arguments.folder else {})
        for name, value in overrides.items():
            setattr(scene.stereostyle, name, value)
        if "strength" in overrides:
            mute_strength_keys(scene)
        print(Task(_job(SceneRef(scene), arguments), interactive=False).finish(ProgressLines(sys.stdout)))
    except (StereoStyleError, OSError) as error:
        tell_scheduler("fail", error)
        print(f"stereostyle: {error}", file=sys.stderr)
        return 1
    finally:
        worker.stop()
    return 0
