"""A Nuke script that opens a painted shot, with its views set up."""

import os
import re
from pathlib import Path

from ..errors import StereoStyleError
from ..frame import LEFT, RIGHT
from ..io.atomic import write_bytes
from ..io.footage import Footage
from ..io.pattern import Pattern
from ..io.reader import Render
from ..settings import Source
from ..window import Window

_COLOURS = {LEFT: "#ff0000", RIGHT: "#00ff00"}


def nuke_script(source: str | Path, output: str | Path) -> Path:
    """An existing script is never replaced, since someone may have worked on it."""
    path = Path(output).expanduser()
    if path.suffix != ".nk":
        raise StereoStyleError(f"{path}: is not a Nuke script's name. End it with .nk.")
    if path.exists():
        raise StereoStyleError(f"{path}: already exists. Choose another name, or delete it first.")
    render = Render(os.path.abspath(Path(source).expanduser()), Source())
    first, last = render.numbers[0], render.numbers[-1]
    contents, header = render.contents(first, header_only=True)
    views = [view or "main" for view in contents]
    if not all(re.fullmatch(r"\w+", view) for view in views):
        raise StereoStyleError(f"{render.pattern}: Nuke cannot take the views {views}. Use letters and digits.")
    hero = next(iter(header.get("multiView", [])), views[0])
    height, width = Window.of(header["displayWindow"]).size
    shared = [f'format "{width} {height} 0 0 {width} {height} {header.get("pixelAspectRatio", 1):g} "']
    listed = "\n".join(f"{view} {_COLOURS.get(view, '#ffffff')}" for view in views)
    root = [*shared, f"first_frame {first}", f"last_frame {last}", "lock_range true", f'views "{listed}"']
    nodes = [_node("Root", *root, f"hero_view {hero if hero in views else views[0]}")]
    frames = [f"{knob} {number}" for knob, number in (("first", first), ("last", last))]
    frames += [f"orig{knob}" for knob in frames] + ["origset true"]
    # Painted by twos, each frame is held.
    frames += ["on_error nearest"] if render.shot().step > 1 else []
    patterns = _patterns(render.footage)
    # A node's first input is the last one written.
    for index, pattern in reversed(list(enumerate(patterns))):
        knobs = f'file "{_escaped(pattern.printf())}"', *shared, *frames, f"name Painted{index + 1}"
        nodes.append(_node("Read", "inputs 0", *knobs, f"xpos {120 * index}", "ypos 0"))
    if len(patterns) > 1:
        nodes.append(_node("JoinViews", f"inputs {len(patterns)}", "name Views", "xpos 0", "ypos 120"))
    nodes.append(_node("Viewer", "name Viewer1", "xpos 0", "ypos 200"))
    write_bytes(path, "".join(nodes).encode())
    return path


def _patterns(footage: Footage) -> list[Pattern]:
    """One, unless the views' files have names that Nuke's %V does not give."""
    if len(footage.files) == 1 or footage.pattern.has_views:
        return [footage.pattern]
    return [footage.patterns[view] for view in footage.files]


def _node(kind: str, *knobs: str) -> str:
    return f"{kind} {{\n" + "".join(f" {knob}\n" for knob in knobs) + "}\n"


def _escaped(path: str) -> str:
    """Tcl reads a file's name twice: as the script loads, and as the knob is used."""
    for special in (r"[\\\[\]$]", r'[\\\[\]$"{}]'):
        path = re.sub(special, r"\\\g<0>", path)
    return path.replace("\n", r"\n").replace("\r", r"\r")
