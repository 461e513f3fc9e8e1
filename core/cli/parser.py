"""The commands' arguments."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..options import options_of
from ..progress import Progress
from ..rig import Rig
from ..settings import (
    Compute,
    ExportSettings,
    ExrOutput,
    FarmSettings,
    Passes,
    Screen,
    Settings,
    Source,
    TrainingSettings,
    Viewpoints,
)
from ..version import VERSION
from . import commands
from .flags import Parser, add_flags, add_matte_flag

_INPUT_HELP = "An EXR, picture or video, or a pattern such as shot.####.exr, shot.%%04d.exr or shot_%%V.####.png."
_FRAMES_HELP = "The frames to {}, as 1001-1100 or 1,5,9-12. Default: all."
_OVERWRITE_HELP = "Also redo frames that are finished and current."


def _names(*groups: type) -> list[str]:
    return [entry.name for group in groups for entry in options_of(group)]


def _add_reading(parser: Parser) -> None:
    add_flags(parser, "reading and viewing", Source, skip=_names(Passes))
    add_flags(parser, "depth, disparity and motion", Passes)
    add_flags(parser, "rig (overrides the stamp; with neither, it is fitted to each frame)", Rig)


def _add_showing(parser: Parser) -> None:
    add_flags(parser, "pictures and video", Screen)
    add_flags(parser, "new views", Viewpoints)
    add_flags(parser, "hardware", Compute)
    _add_reading(parser)


def _add_painting(parser: Parser) -> None:
    add_matte_flag(parser)
    add_flags(parser, "painting", Settings, skip=_names(ExportSettings, ExrOutput))
    add_flags(parser, "EXR output", ExrOutput)
    _add_showing(parser)


def build_parser() -> Parser:
    parser = Parser(prog="stereostyle", description="Turn stereo renders into moving paintings.")
    parser.add_argument("--version", action="version", version=VERSION)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace, Progress], str]) -> Any:
        subparser = subparsers.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        subparser.set_defaults(run=run)
        return subparser

    demo = command(commands.demo)
    demo.add_argument("-o", "--output", metavar="DIR", default="stereostyle-demo", help="Default: %(default)s.")
    add_flags(demo, "painting", Settings, skip=_names(Source, Screen))

    stylize, export = command(commands.stylize), command(commands.export)
    for writer in (stylize, export):
        writer.add_argument("input", metavar="IN", help=_INPUT_HELP)
        writer.add_argument(
            "-o", "--output", metavar="OUT", required=True, help="A file or pattern. %%V gives a file a view."
        )
        writer.add_argument("--frames", help=_FRAMES_HELP.format("write"))
        writer.add_argument("--overwrite", action="store_true", help=_OVERWRITE_HELP)
    _add_painting(stylize)
    _add_showing(export)

    farm = command(commands.farm)
    farm.add_argument("input", metavar="IN", help="A .blend file to render and paint, or frames to paint.")
    farm.add_argument(
        "--job", metavar="DIR", required=True, help="A new folder for the job, which all nodes can reach."
    )
    farm.add_argument("-o", "--output", metavar="OUT", help="The painted frames' pattern. For a .blend, a folder.")
    farm.add_argument("--frames", help=_FRAMES_HELP.format("write") + " A .blend needs them given.")
    add_flags(farm, "the job", FarmSettings)
    _add_painting(farm)

    run = command(commands.run)
    run.add_argument("ticket", metavar="TICKET", help="From farm, or from Blender's --ticket.")
    run.add_argument("--frames", help=_FRAMES_HELP.format("write"))
    run.add_argument("--overwrite", action="store_true", help=_OVERWRITE_HELP)
    add_flags(run, "hardware", Compute)

    nuke = command(commands.nuke)
    nuke.add_argument("input", metavar="IN", help="The painted frames.")
    nuke.add_argument("-o", "--output", metavar="FILE", required=True, help="The script, ending in .nk.")

    train = command(commands.train)
    train.add_argument("image", metavar="IMAGE", help="The painting.")
    train.add_argument("-o", "--output", metavar="FILE", required=True, help="The style file, ending in .safetensors.")
    train.add_argument(
        "--content",
        metavar="FRAMES_OR_FOLDER",
        action="append",
        default=[],
        help="EXR frames, or a folder of pictures, to practise on. May be repeated. Default: the bundled shot.",
    )
    add_flags(train, "training", TrainingSettings)
    add_flags(train, "reading EXR content", Source, skip=("shot_range", *_names(Passes)))

    command(commands.styles)
    inspect = command(commands.inspect)
    inspect.add_argument("input", metavar="IN", help=_INPUT_HELP)
    add_flags(inspect, "reading", Source, skip=set(_names(Source)) - {"layer", "packing"})

    measure = command(commands.measure)
    measure.add_argument("input", metavar="IN", help="The render, which gives the geometry.")
    measure.add_argument("styled", metavar="STYLED", help="The painted frames.")
    measure.add_argument("--frames", help=_FRAMES_HELP.format("measure"))
    measure.add_argument("--painting", metavar="IMAGE", help="Also measure the style distance to this painting.")
    measure.add_argument("--vgg-folder", metavar="FOLDER", type=Path, help="As for train.")
    measure.add_argument("--json", action="store_true", help="Print JSON instead of a table.")
    _add_reading(measure)
    return parser
