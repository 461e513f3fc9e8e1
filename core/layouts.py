"""Stereo frames arranged for a flat screen."""

from collections.abc import Iterable

import torch
from torch import Tensor

from .color.view import Srgb, ViewTransform
from .frame import Pixels
from .settings import Layout
from .tensors import to_pixels, to_tensor

# Eric Dubois's least-squares projection for red-cyan glasses, on linear light: rows give R, G, B from both eyes.
_DUBOIS = [
    [0.437, 0.449, 0.164, -0.011, -0.032, -0.007],
    [-0.062, -0.062, -0.024, 0.377, 0.761, 0.009],
    [-0.048, -0.050, -0.017, -0.026, -0.093, 1.234],
]


def arranged(colors: Iterable[Pixels], layout: Layout, view: ViewTransform, device: torch.device) -> Pixels:
    """The views' colours, left first, as one (H, W, 3) display picture over black."""
    eyes = [view.to_display(to_tensor(color[..., :3], device)) for color in colors]
    return to_pixels(_anaglyph(eyes) if layout == Layout.ANAGLYPH and len(eyes) == 2 else torch.cat(eyes, 2))


def _anaglyph(eyes: list[Tensor]) -> Tensor:
    screen = Srgb()
    light = torch.cat([screen.to_linear(eye) for eye in eyes])
    return screen.to_display(torch.tensordot(light.new_tensor(_DUBOIS), light, 1))
