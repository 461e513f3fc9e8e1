"""What each command does. Its job is imported when it runs, so that help and mistakes are instant."""

import argparse
import dataclasses
import json
from typing import Any

from .. import catalog
from ..progress import Progress
from ..rig import Rig
from ..settings import Compute, ExportSettings, FarmSettings, Settings, Source, TrainingSettings
from .flags import given, given_mattes
from .reports import describe_measurement, describe_render, describe_written


def _painting_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return given(arguments, Settings) | {"rig": given(arguments, Rig), "mattes": given_mattes(arguments)}


def demo(arguments: argparse.Namespace, progress: Progress) -> str:
    """Paint the bundled stereo shot, and write pictures of it to open."""
    from ..jobs.demo import demo

    return "\n".join(f"Wrote {path}" for path in demo(arguments.output, progress, **given(arguments, Settings)))


def stylize(arguments: argparse.Namespace, progress: Progress) -> str:
    """Paint a render or a plate, into multi-view EXR, pictures or video."""
    from ..jobs.stylize import stylize

    options = _painting_options(arguments) | {"overwrite": arguments.overwrite}
    return describe_written(stylize(arguments.input, arguments.output, arguments.frames, progress, **options))


def export(arguments: argparse.Namespace, progress: Progress) -> str:
    """Write a shot as pictures or video: side by side, top-bottom, anaglyph, wiggle or quilt."""
    from ..jobs.export import export

    options = given(arguments, ExportSettings)
    options |= {"rig": given(arguments, Rig), "overwrite": arguments.overwrite}
    return describe_written(export(arguments.input, arguments.output, arguments.frames, progress, **options))


def farm(arguments: argparse.Namespace, progress: Progress) -> str:
    """Write a job for Open Job Description, Slurm or Flamenco."""
    from ..jobs.farm import farm

    options = given(arguments, FarmSettings) | _painting_options(arguments)
    submit = farm(arguments.input, arguments.job, arguments.output, arguments.frames, **options)
    return f"Wrote {arguments.job}. Submit it with:\n{submit}"


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    """Paint what a farm job's ticket describes."""
    from ..jobs.farm import run

    options = given(arguments, Compute) | {"overwrite": arguments.overwrite}
    return "\n".join(map(describe_written, run(arguments.ticket, arguments.frames, progress, **options)))


def nuke(arguments: argparse.Namespace, progress: Progress) -> str:
    """Write a Nuke script that opens a painted shot."""
    from ..jobs.nuke import nuke_script

    return f"Wrote {nuke_script(arguments.input, arguments.output)}"


def train(arguments: argparse.Namespace, progress: Progress) -> str:
    """Make a style from a painting."""
    from ..jobs.train import train

    options = given(arguments, TrainingSettings)
    style = train(arguments.image, arguments.output, arguments.content, given(arguments, Source), progress, **options)
    return f"Wrote {style.path}\nWrote {style.thumbnail}"


def styles(arguments: argparse.Namespace, progress: Progress) -> str:
    """List the bundled styles."""
    return "\n".join(f"{style.name:18}{style.title}. {style.credit}" for style in catalog.styles())


def inspect(arguments: argparse.Namespace, progress: Progress) -> str:
    """Show a render's frames, views, passes and rig."""
    from ..jobs.inspect import inspect

    return describe_render(inspect(arguments.input, **given(arguments, Source)))


def measure(arguments: argparse.Namespace, progress: Progress) -> str:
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
