"""What a shot holds, from its headers alone."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..io.channels import view_layers
from ..io.output import read_record
from ..io.reader import Render
from ..settings import Source
from ..stamp import Stamp
from ..window import Window


@dataclass(frozen=True)
class Inspection:
    shot: range
    missing: list[int]
    width: int
    height: int
    views: list[str]
    # For each view layer, which of colour, depth, motion and disparity it has. A file without layers has one named "".
    layers: dict[str, list[str]]
    stamp: Stamp | None
    # What painted the frames, if StereoStyle did.
    painted_with: dict[str, Any] | None


def inspect(source: str | Path, **options: Any) -> Inspection:
    """`options` are the fields of `Source`."""
    settings = Source(**options)
    render = Render(source, settings)
    shot, files = render.shot(), render.footage.files
    complete = set.intersection(*map(set, files.values()))
    number = min(complete or render.numbers)
    views, header = render.footage.read(number, header_only=True), render.header(number)
    layers = {}
    for layer in view_layers(next(iter(views.values()))) or [settings.layer or ""]:
        contents, _ = Render(source, dataclasses.replace(settings, layer=layer or None)).contents(number, True, False)
        first = next(iter(contents.values()))
        found = {name: each.planes for name, each in first.passes.items()}
        passes = {"colour": first.color, "depth": found["depth"], "motion": found["backward"] or found["forward"]}
        layers[layer] = [name for name, present in (passes | {"disparity": found["disparity"]}).items() if present]
    height, width = Window.of(header["displayWindow"]).size
    stamp, record = Stamp.from_note(header.get("Note"), str(source)), read_record(next(iter(files.values()))[number])
    missing = [n for n in shot if n not in complete]
    return Inspection(shot, missing, width, height, list(contents), layers, stamp, record)
