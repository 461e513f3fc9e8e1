"""Whether a pass on disk was rendered from this very scene."""

import hashlib
import os
import sys
from itertools import takewhile
from pathlib import Path

import bpy

_HEADER_BYTES = 1 << 20


def saved_state(own_folder: Path) -> str:
    """Changes with the .blend file, the files that it links to, Blender's version, and the arguments before -c."""
    blend = Path(bpy.data.filepath)
    with blend.open("rb") as file:
        state = hashlib.file_digest(file, "sha256")
    # A script given there may change the scene.
    words = list(takewhile(lambda word: word not in ("-c", "--command"), sys.argv[1:]))
    words = [word for word in words if Path(word).name != blend.name]
    facts: list[object] = [bpy.app.version, words]
    for path in map(Path, [*words, *sorted(bpy.utils.blend_paths(absolute=True))]):
        if os.path.isfile(path) and not Path(os.path.abspath(path)).is_relative_to(own_folder):
            facts.append((path.name, path.stat().st_size, int(path.stat().st_mtime)))
    state.update(repr(facts).encode())
    return state.hexdigest()[:12]


def was_rendered_from(path: Path, state: str) -> bool:
    """Blender's Python may have no EXR reader, and the stamp is plain text in the header."""
    if not (state and path.is_file()):
        return False
    with path.open("rb") as file:
        return f'"{state}"'.encode() in file.read(_HEADER_BYTES)
