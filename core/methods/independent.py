"""The baseline: each picture painted alone, over one fixed screen-space noise."""

from collections.abc import Mapping

from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..networks.brush import Brush
from ..networks.noise import NoiseField
from .base import Motion, Painted


class Independent:
    def __init__(self, brush: Brush, noise: NoiseField) -> None:
        self._brush, self._noise = brush, noise

    def advance(self, motion: Motion) -> None:
        self._screen_noise = self._noise.at(self._noise.screen_positions(motion.size))

    def paint(self, pictures: Mapping[str, Tensor], to_other_eye: Mapping[str, Correspondence]) -> Painted:
        return Painted({name: self._brush(picture, self._screen_noise) for name, picture in pictures.items()})
