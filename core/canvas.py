"""A frame and its paint, not yet mixed."""

from collections.abc import Mapping
from dataclasses import dataclass

from .color.plate import Plate
from .frame import Frame
from .geometry.correspondence import Correspondence
from .methods.base import Painted


@dataclass(frozen=True)
class Canvas:
    frame: Frame
    plates: Mapping[str, Plate]
    # By style.
    layers: Mapping[str, Painted]
    to_other_eye: Mapping[str, Correspondence]
