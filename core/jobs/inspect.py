"""What a render holds, from its headers alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..io.channels import channels_by_view, choose_channels, view_layers
from ..io.reader import Render
from ..io.writer import read_record
from ..settings import Source
from ..stamp import Stamp


@dataclass(frozen=True)
class Inspection:
    shot: range
    missing: list[int]
    width: int
    height: int
    views: list[str]
    # For each view layer, which of colour, depth and motion it has. A file without layers has one named "".
    layers: dict[str, list[str]]
    stamp: Stamp | None
    # What painted the frames, if StereoStyle did.
    painted_with: dict[str, Any] | None


def inspect(source: str | Path, **options: Any) -> Inspection:
    """`options` are the fields of `Source`."""
    render = Render(source, Source(**options))
    shot = render.shot()
    complete = set.intersection(*(set(files) for files in render.files.values()))
    number = min(complete or render.numbers)
    headers = render.headers(number)
    views = {view: found for eye, parts in headers.items() for view, found in channels_by_view(parts, eye).items()}
    first_part = next(iter(headers.values()))[0]
    stamp = Stamp.from_note(first_part.header.get("Note"), str(source))
    beside = bool(stamp and stamp.separate_geometry)
    channels = next(iter(views.values()))
    layers = {}
    for layer in view_layers(channels) or [""]:
        chosen = choose_channels(channels, layer or None, str(source))
        passes = {
            "colour": chosen.color,
            "depth": chosen.depth or beside,
            "motion": chosen.vector or chosen.nuke_motion or beside,
        }
        layers[layer] = [name for name, present in passes.items() if present]
    height, width = first_part.size
    record = read_record(next(iter(render.files.values()))[number])
    return Inspection(shot, [n for n in shot if n not in complete], width, height, list(views), layers, stamp, record)
