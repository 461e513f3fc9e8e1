"""What the add-on knows about a frame and Blender does not write. It travels in the EXR's Note."""

import json
from dataclasses import dataclass
from typing import Any, Self

from .errors import StereoStyleError
from .geometry.rig import Rig
from .timeline import format_range, parse_range

FORMAT_VERSION = 2
GEOMETRY_FOLDER = "geometry"
_PREFIX = "stereostyle:"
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
        fields = {
            **vars(self),
            "rig": {name: value for name, value in vars(self.rig).items() if self.rig.panorama or name not in _ROUND},
            "shot": format_range(self.shot),
        }
        # Blender cuts the note at 767 characters, and its own numbers hold only seven digits.
        rounded = json.loads(json.dumps(fields), parse_float=lambda digits: float(f"{float(digits):.7g}"))
        return _PREFIX + json.dumps({"format": FORMAT_VERSION, **rounded}, separators=(",", ":"))

    @classmethod
    def from_note(cls, note: object, source: str) -> Self | None:
        """None for a note that is the user's own."""
        if not isinstance(note, str) or not note.startswith(_PREFIX + "{"):
            return None
        try:
            fields = json.loads(note.removeprefix(_PREFIX))
            if fields.pop("format") > FORMAT_VERSION:
                raise StereoStyleError(f"{source}: stamped by a newer StereoStyle. Upgrade to read it.")
            rig: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in fields["rig"].items()}
            parsed = {"rig": Rig(**rig), "shot": parse_range(fields["shot"]), "rotation": tuple(fields["rotation"])}
            return cls(**fields | parsed)
        except (ValueError, KeyError, TypeError) as error:
            raise StereoStyleError(
                f"{source}: the StereoStyle stamp in its Note is damaged. Render it again."
            ) from error
