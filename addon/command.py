"""`blender -b shot.blend -c stereostyle`."""

import sys

import bpy

from ..core.cli.flags import Parser, add_flags, given
from ..core.errors import StereoStyleError
from ..core.options import options_of
from ..core.progress import ProgressLines
from ..core.settings import Settings
from . import jobs, worker
from .keyframes import mute_strength_keys
from .scene_ref import SceneRef
from .tasks import Task

_JOBS = {None: jobs.render_and_stylize, "render": jobs.render, "stylize": jobs.stylize}


def build_parser() -> Parser:
    parser = Parser(
        prog="blender -b shot.blend -c stereostyle",
        description="Render the shot's passes and paint them. The .blend file is not changed.",
    )
    parser.add_argument("--frames", help="The frames to paint, as 1001-1100 or 1,5,9-12. Default: the scene's range.")
    parser.add_argument("--only", choices=("render", "stylize"), help="Do one of the two steps.")
    parser.add_argument("--scene", help="Default: the active scene.")
    parser.add_argument("--folder", help="Where passes and painted frames go. Default: the scene's setting.")
    skipped = [entry.name for entry in options_of(Settings) if entry.name not in jobs.SCENE_OPTIONS]
    add_flags(parser, "painting (the scene's own settings come before these defaults)", Settings, skipped)
    return parser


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
        job = _JOBS[arguments.only](SceneRef(scene), arguments.frames)
        print(Task(job, interactive=False).finish(ProgressLines(sys.stdout)))
    except (StereoStyleError, OSError) as error:
        print(f"stereostyle: {error}", file=sys.stderr)
        return 1
    finally:
        worker.stop()
    return 0
