"""Kohli et al.'s Algorithm 1, steps 1 to 3: one eye is painted, and re-projected to the other."""

from collections.abc import Callable

from torch import Tensor

from ..filters import guided
from ..frame import RIGHT
from ..geometry.forward import widened
from ..views.inpaint import Inpainter
from ..views.synthesis import Layered, ViewSynthesis, completed
from .base import Motion, Painted, Pictures

# The smallest there is: in flat areas the filter is a blur, and a wider one would wipe out the strokes.
_GUIDE_RADIUS = 1
_GUIDE_SOFTNESS = 1e-4


class Reproject:
    def __init__(
        self, painter: Callable[[Tensor], Tensor], synthesis: ViewSynthesis, inpainter: Inpainter, hero: str
    ) -> None:
        self._painter, self._synthesis, self._inpainter = painter, synthesis, inpainter
        self._way = -1 if hero == RIGHT else 1

    def advance(self, motion: Motion) -> None:
        """Each frame stands alone."""

    def paint(self, pictures: Pictures) -> Painted:
        leader, *followers = pictures.by_view
        paint = {leader: self._painter(pictures.by_view[leader])}
        for view in followers:
            source = Layered(paint[leader], widened(pictures.links[leader].offset * self._way))
            paint[view] = completed(self._synthesis(source, self._way, 0), self._inpainter).image
        return Painted({view: filtered(paint[view], picture) for view, picture in pictures.by_view.items()})


def filtered(paint: Tensor, picture: Tensor) -> Tensor:
    """With the picture's own edges brought back."""
    return guided(paint, picture, _GUIDE_RADIUS, _GUIDE_SOFTNESS).clamp_(0, 1)
