"""The `stereostyle` command. Each job is imported when it runs, so that help and mistakes are instant."""

import argparse
import dataclasses
import json
import signal
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from ..catalog import styles
from ..errors import StereoStyleError
from ..geometry.rig import Rig
from ..options import options_of
from ..process import tune_process
from ..progress import Progress
from ..settings import Settings, Source, TrainingSettings
from ..version import VERSION
from .bars import ProgressBars
from .flags import Parser, add_flags, add_matte_flag, given, given_mattes
from .reports import describe_measurement, describe_render

_INPUT_HELP = "An EXR file, or a pattern such as shot.####.exr, shot.%%04d.exr or shot_%%V.####.exr."
_FRAMES_HELP = "The frames to {}, as 1001-1100 or 1,5,9-12. Default: all."
_SOURCE_OPTIONS = [entry.name for entry in options_of(Source)]


def _demo(arguments: argparse.Namespace, progress: Progress) -> str:
    """Paint the bundled stereo shot, and write pictures of it to open."""
    from ..jobs.demo import demo

    return "\n".join(f"Wrote {path}" for path in demo(arguments.output, progress, **given(arguments, Settings)))


def _stylize(arguments: argparse.Namespace, progress: Progress) -> str:
    """Paint a render into a multi-view EXR sequence."""
    from ..jobs.stylize import stylize

    options = given(arguments, Settings) | {"rig": given(arguments, Rig), "mattes": given_mattes(arguments)}
    written = stylize(arguments.input, arguments.output, arguments.frames, progress, **options)
    return f"Wrote {written[0]}" + (f" and {len(written) - 1} more" if len(written) > 1 else "")


def _train(arguments: argparse.Namespace, progress: Progress) -> str:
    """Make a style from a painting."""
    from ..jobs.train import train

    options = given(arguments, TrainingSettings)
    style = train(arguments.image, arguments.output, arguments.content, given(arguments, Source), progress, **options)
    return f"Wrote {style.path}\nWrote {style.thumbnail}"


def _styles(arguments: argparse.Namespace, progress: Progress) -> str:
    """List the bundled styles."""
    return "\n".join(f"{style.name:18}{style.title}. {style.credit}" for style in styles())


def _inspect(arguments: argparse.Namespace, progress: Progress) -> str:
    """Show a render's frames, views, passes and rig."""
    from ..jobs.inspect import inspect

    return describe_render(inspect(arguments.input))


def _measure(arguments: argparse.Namespace, progress: Progress) -> str:
    """Measure a painted shot's consistency and sharpness."""
    from ..jobs.measure import measure

    options = given(arguments, Source) | {"rig": given(arguments, Rig)}
    result = measure(
        arguments.input,
        arguments.styled,
        arguments.frames,
        arguments.painting,
        arguments.vgg_folder,
        progress,
        **options,
    )
    return json.dumps(dataclasses.asdict(result)) if arguments.json else describe_measurement(result)


def build_parser() -> Parser:
    parser = Parser(prog="stereostyle", description="Turn stereo renders into moving paintings.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace, Progress], str]) -> Any:
        subparser = commands.add_parser(run.__name__.lstrip("_"), help=run.__doc__, description=run.__doc__)
        subparser.set_defaults(run=run)
        return subparser

    demo = command(_demo)
    demo.add_argument("-o", "--output", metavar="DIR", default="stereostyle-demo", help="Default: %(default)s.")
    add_flags(demo, "painting", Settings, skip=_SOURCE_OPTIONS)

    stylize = command(_stylize)
    stylize.add_argument("input", metavar="IN", help=_INPUT_HELP)
    stylize.add_argument(
        "-o", "--output", metavar="OUT", required=True, help="A file or pattern. %%V gives a file a view."
    )
    stylize.add_argument("--frames", help=_FRAMES_HELP.format("write"))
    add_matte_flag(stylize)
    add_flags(stylize, "painting", Settings, skip=_SOURCE_OPTIONS)

    train = command(_train)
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
    add_flags(train, "reading EXR content", Source, skip=("passes", "shot_range"))

    command(_styles)
    command(_inspect).add_argument("input", metavar="IN", help=_INPUT_HELP)

    measure = command(_measure)
    measure.add_argument("input", metavar="IN", help="The render, which gives the geometry.")
    measure.add_argument("styled", metavar="STYLED", help="The painted frames.")
    measure.add_argument("--frames", help=_FRAMES_HELP.format("measure"))
    measure.add_argument("--painting", metavar="IMAGE", help="Also measure the style distance to this painting.")
    measure.add_argument("--vgg-folder", metavar="FOLDER", type=Path, help="As for train.")
    measure.add_argument("--json", action="store_true", help="Print JSON instead of a table.")

    for reader in (stylize, measure):
        add_flags(reader, "reading and viewing", Source)
        add_flags(reader, "rig (overrides the stamp; with neither, it is fitted to each frame)", Rig)
    return parser


def main() -> None:
    arguments = build_parser().parse_args()
    tune_process()
    # A scheduler's stop then clears partial files away, as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with closing(ProgressBars()) as progress:
            report = arguments.run(arguments, progress)
    except (StereoStyleError, OSError) as error:
        sys.exit(f"stereostyle: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    print(report)
