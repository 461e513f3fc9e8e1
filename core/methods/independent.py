"""The baseline: each picture painted alone, over one fixed screen-space noise."""

from collections.abc import Callable

from torch import Tensor

from .base import Motion, Painted, Pictures


class Independent:
    def __init__(self, painter: Callable[[Tensor], Tensor]) -> None:
        self._painter = painter

    def advance(self, motion: Motion) -> None:
        """Each frame stands alone."""

    def paint(self, pictures: Pictures) -> Painted:
        return Painted({view: self._painter(picture) for view, picture in pictures.by_view.items()})
