"""What the add-on knows about a frame and Blender does not write. It travels in the EXR's Note."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from .errors import StereoStyleError
from .rig import Rig
from .timeline import format_range, parse_range

FORMAT_VERSION = 2
GEOMETRY_FOLDER = "geometry"
_PREFIX = "stereostyle:"
# Blender 4.5 cuts a longer one short. A stamp that would not fit goes without keys, so new fields go last.
_LONGEST_NOTE = 500
_ROUND = ("panorama", "panorama_height", "spherical", "panorama_centre", "pole_merge")


@dataclass(frozen=True)
class Stamp:
    rig: Rig
    shot: range
    # The camera's world rotation, as a unit quaternion w, x, y, z.
    rotation: tuple[float, ...]
    # Depth from here on is sky.
    far: float
    engine: str
    # True on the first frame after a cut.
    cut: bool = False
    # The lens opening's diameter, 0 without depth of field, and the distance in focus, both in scene units.
    aperture: float = 0.0
    focus: float = 1.0
    # True when depth and motion are in a file of the same name in GEOMETRY_FOLDER beside this one.
    separate_geometry: bool = False
    # The render's size as a share of the scene's full resolution.
    scale: float = 1.0
    # True when each view has a camera of its own, which the rig does not describe.
    separate_cameras: bool = False
    # Names the saved scene and all that it links to. Empty if the scene may have had unsaved changes.
    scene: str = ""

    def to_note(self) -> str:
        rig = {name: value for name, value in vars(self.rig).items() if self.rig.panorama or name not in _ROUND}
        fields = {"format": FORMAT_VERSION, **vars(self), "rig": rig, "shot": format_range(self.shot)}
        if len(note := _as_note(fields)) <= _LONGEST_NOTE:
            return note
        return _as_note(list((fields | {"rig": list(vars(self.rig).values())}).values()))

    @classmethod
    def from_note(cls, note: object, source: str) -> Self | None:
        """None for a note that is the user's own."""
        if not isinstance(note, str) or not note.startswith((_PREFIX + "{", _PREFIX + "[")):
            return None
        try:
            fields = _named(json.loads(note.removeprefix(_PREFIX)), ["format", *cls.__dataclass_fields__])
            if fields.pop("format") > FORMAT_VERSION:
                raise StereoStyleError(f"{source}: stamped by a newer StereoStyle. Upgrade to read it.")
            rig = Rig(**_named(fields["rig"], Rig.__dataclass_fields__))
            fields.update(rig=rig, shot=parse_range(fields["shot"]))
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise StereoStyleError(
                f"{source}: the StereoStyle stamp in its Note is damaged. Render it again."
            ) from error


def _as_note(fields: object) -> str:
    # Blender's own numbers hold only seven digits.
    rounded = json.loads(json.dumps(fields), parse_float=lambda digits: float(f"{float(digits):.7g}"))
    return _PREFIX + json.dumps(rounded, separators=(",", ":"))


def _named(fields: Any, names: Iterable[str]) -> dict[str, Any]:
    """From either form of the stamp."""
    pairs = fields.items() if isinstance(fields, dict) else zip(names, fields, strict=False)
    return {name: tuple(value) if isinstance(value, list) else value for name, value in pairs}
