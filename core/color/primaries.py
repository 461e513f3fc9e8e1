"""From a file's own primaries to those of sRGB."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..choices import Primaries
from ..errors import StereoStyleError
from ..rig import Matrix

_D65, _ACES_WHITE = (0.3127, 0.329), (0.32168, 0.33767)
# The x and y of red, green, blue and white.
_CHROMATICITIES = {
    Primaries.REC709: (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, *_D65),
    Primaries.ACESCG: (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, *_ACES_WHITE),
    Primaries.ACES: (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, *_ACES_WHITE),
    Primaries.REC2020: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
    Primaries.P3: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *_D65),
}
# As the Color Interop Forum, and the renderers' own attributes, name them.
_NAMES = {
    "lin_ap1_scene": Primaries.ACESCG,
    "lin_ap0_scene": Primaries.ACES,
    "lin_rec2020_scene": Primaries.REC2020,
    "lin_p3d65_scene": Primaries.P3,
    "acescg": Primaries.ACESCG,
    "aces - acescg": Primaries.ACESCG,
    "aces2065-1": Primaries.ACES,
}
_NAMING_ATTRIBUTES = ("colorInteropID", "arnold/color_space", "oiio:ColorSpace")
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def to_rec709(choice: Primaries, header: Mapping[str, Any]) -> Matrix | None:
    """None if the colour is in Rec. 709 already."""
    names = (_NAMES.get(str(header.get(attribute)).lower()) for attribute in _NAMING_ATTRIBUTES)
    named = next(filter(None, names), None) if choice == Primaries.AUTO else choice
    usual = _CHROMATICITIES[Primaries.REC709]
    own = _CHROMATICITIES[named] if named else tuple(header.get("chromaticities", usual))
    if np.allclose(own, usual, atol=1e-3):
        return None
    try:
        with np.errstate(all="raise"):
            to_xyz, from_xyz = _to_xyz(own), np.linalg.inv(_to_xyz(usual))
            # XYZ has no white of its own to adapt from.
            if not np.allclose(to_xyz, np.eye(3), atol=1e-3):
                gains = (_BRADFORD @ _to_xyz(usual).sum(1)) / (_BRADFORD @ to_xyz.sum(1))
                to_xyz = np.linalg.inv(_BRADFORD) @ np.diag(gains) @ _BRADFORD @ to_xyz
    except (np.linalg.LinAlgError, FloatingPointError) as error:
        raise StereoStyleError(f"The chromaticities {own} describe no colour space. Give --primaries.") from error
    return np.asarray(from_xyz @ to_xyz, np.float64)


def _to_xyz(chromaticities: tuple[float, ...]) -> Matrix:
    x, y = np.reshape(chromaticities, (4, 2)).T
    points = np.array([x, y, 1 - x - y])
    return np.asarray(points[:, :3] * np.linalg.solve(points[:, :3], points[:, 3] / y[3]), np.float64)
