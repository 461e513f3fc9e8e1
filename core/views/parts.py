"""The pieces of Kohli et al.'s pipeline that a Python caller may replace."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from ..settings import Viewpoints
from .inpaint import INPAINTERS, Inpainter
from .synthesis import ViewSynthesis, forward_warp

# From one (3, H, W) picture in display RGB, 0..1, to its painting.
Painter = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Parts:
    # In place of the style's network.
    painter: Painter | None = None
    synthesis: ViewSynthesis = forward_warp
    inpainter: Inpainter | None = None

    def inpainter_for(self, settings: Viewpoints) -> Inpainter:
        return self.inpainter or INPAINTERS[settings.inpaint]
