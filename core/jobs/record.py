"""What made a frame, as its header says it, and whether all of that is still the same."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..catalog import StyleInfo, find_painting, find_style
from ..choices import MethodName
from ..frame import Frame
from ..io.footage import Footage, digest
from ..io.output import is_whole, read_record
from ..io.reader import Render
from ..settings import Settings, Source
from ..timeline import format_range, plan_run
from ..version import VERSION

RECORD_VERSION = 1
# These do not bear on the pixels, or name places, which differ between nodes. What is found there counts instead.
_PLACES = ("style", "file", "passes", "depth_from", "motion_from", "disparity_from", "vgg_folder")
_NO_BEARING = (*_PLACES, "device", "download", "shot_range", "strength", "strength_keys")
_FILES_OR_NAMES = ("view", "ocio", "estimator")


def styles_of(settings: Settings) -> dict[str, StyleInfo]:
    find = find_painting if settings.method == MethodName.OPTIMIZE else find_style
    return {name: find(name) for name in settings.styles}


def fingerprint_of(settings: Source, facts: Mapping[str, Any]) -> str:
    bearing = {name: value for name, value in settings.as_json().items() if name not in _NO_BEARING}
    # Blender 5 sets $OCIO for its children, which a node without Blender lacks and a LUT does not use.
    has_config = not (settings.has_plain_view or Path(settings.view).expanduser().is_file())
    bearing["ocio"] = (settings.ocio or os.environ.get("OCIO")) if has_config else None
    for name in _FILES_OR_NAMES:
        if (path := Path(bearing[name] or "").expanduser()).is_file():
            bearing[name] = digest(path)
    text = json.dumps([VERSION, bearing, dict(settings.rig), facts], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def is_current(paths: Sequence[Path], fingerprint: Callable[[], str]) -> bool:
    """The fingerprint is asked for only if the files exist, since it reads all of the input."""
    if not all(path.is_file() for path in paths):
        return False
    wanted = fingerprint()
    return all((read_record(path) or {}).get("fingerprint") == wanted and is_whole(path) for path in paths)


class Records:
    def __init__(
        self, settings: Settings, render: Render, mattes: Sequence[Footage], looks_ahead: bool, has_own_parts: bool
    ) -> None:
        self._settings, self._render, self._mattes, self._shot = settings, render, mattes, render.shot()
        self._looks_ahead, self._has_own_parts = looks_ahead, has_own_parts
        styles = styles_of(settings)
        hashes = {name: hashlib.sha256(style.path.read_bytes()).hexdigest() for name, style in styles.items()}
        self._styles = {
            "style_sha256": hashes[settings.style],
            "credit": " ".join(style.credit for style in styles.values() if style.credit),
            "mattes": [matte.as_json() | {"style_sha256": hashes.get(matte.style or "")} for matte in settings.mattes],
        }
        # Each frame's, as they were before it was read, in case it is rendered again meanwhile.
        self._inputs: dict[int, list[str]] = {}

    def note_input(self, number: int) -> list[str]:
        if number not in self._inputs:
            self._inputs[number] = self._render.digests(number)
        return self._inputs[number]

    def of(self, frame: Frame) -> dict[str, Any]:
        return {
            "format": RECORD_VERSION,
            "version": VERSION,
            **self._settings.as_json(),
            **self._styles,
            "rig": dict(self._settings.rig),
            "shot_range": format_range(self._shot),
            "strength": self._settings.strength_at(frame.number),
            "strength_keys": None,
            "matched_by": dict(frame.matched_by),
            "own_parts": self._has_own_parts,
            "fingerprint": self.fingerprint(frame.number),
        }

    def fingerprint(self, number: int) -> str:
        needed = plan_run(self._shot, [number], self._settings.remembers, self._looks_ahead).read
        mattes: Any = self._styles["mattes"]
        facts = {
            "inputs": [(each, self.note_input(each)) for each in needed],
            "style": self._styles["style_sha256"],
            "strength": self._settings.strength_at(number),
            "mattes": [{name: value for name, value in matte.items() if name not in _PLACES} for matte in mattes],
            "matte_files": [digest(path) for footage in self._mattes for path in footage.paths(number).values()],
            "own_parts": self._has_own_parts,
        }
        return fingerprint_of(self._settings, facts)
