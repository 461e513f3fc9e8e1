"""Stereo frames arranged for a flat screen."""

import torch
from torch import Tensor

from .color.view import Srgb, ViewTransform
from .frame import Frame, Pixels
from .settings import Layout
from .tensors import to_pixels, to_tensor

# Eric Dubois's least-squares projection for red-cyan glasses, on linear light: rows give R, G, B from both eyes.
_DUBOIS = [
    [0.437, 0.449, 0.164, -0.011, -0.032, -0.007],
    [-0.062, -0.062, -0.024, 0.377, 0.761, 0.009],
    [-0.048, -0.050, -0.017, -0.026, -0.093, 1.234],
]


def arranged(frame: Frame, layout: Layout, view: ViewTransform, device: torch.device) -> Pixels:
    """(H, W, 3) display RGB, over black. A single view is shown as it is."""
    views = [frame.views[layout]] if layout in frame.views else list(frame.views.values())
    eyes = [view.to_display(to_tensor(eye.color[..., :3], device)) for eye in views]
    return to_pixels(_anaglyph(eyes) if layout == Layout.ANAGLYPH and len(eyes) == 2 else torch.cat(eyes, 2))


def _anaglyph(eyes: list[Tensor]) -> Tensor:
    screen = Srgb()
    light = torch.cat([screen.to_linear(eye) for eye in eyes])
    return screen.to_display(torch.tensordot(light.new_tensor(_DUBOIS), light, 1))
