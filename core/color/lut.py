"""Any baked view transform, with a bounded inverse.

A filmic view cannot show every colour, and its own inverse sends the ones it cannot show to huge values.
This inverse is searched for instead: the light between black and white that looks nearest to each colour.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import StereoStyleError
from ..geometry.warp import in_bands
from .lattice import GAIN, SIZE, STOPS

_INVERSE_SIZE = 33
_NEAR_WHITE = 0.98
# Holds colours that the view cannot show near the grey of their brightness, which keeps the inverse smooth.
_PULL = 2e-4
# Where a view cannot show a colour, losing brightness looks less washed out than losing saturation.
_BRIGHTNESS_WEIGHT = 0.45
_STEPS = 20


def _look_up(table: Tensor, colors: Tensor) -> Tensor:
    """A (3, R, G, B) table at (3, H, W) positions in 0..1."""
    _, height, width = colors.shape
    bands = in_bands(height)
    grid = torch.stack(colors.unbind()[::-1], -1).mul_(2).sub_(1).clamp_(-1, 1).view(bands, 1, -1, width, 3)
    result = F.grid_sample(table.expand(bands, -1, -1, -1, -1), grid, align_corners=True)
    return result.transpose(0, 1).reshape(3, height, width)


def _invert(table: Tensor, greys: Tensor, top: float) -> Tensor:
    """For each display colour, the lattice position up to `top` that comes nearest, by damped Gauss-Newton."""
    levels = torch.linspace(0, 1, _INVERSE_SIZE)
    target = torch.stack(torch.meshgrid(levels, levels, levels, indexing="ij")).view(3, _INVERSE_SIZE * 3, -1)
    grey = target.mean(0).expand(3, -1, -1).contiguous()
    position = start = (torch.searchsorted(greys, grey) / (SIZE - 1)).clamp(max=top)
    metric = torch.eye(3) - (1 - _BRIGHTNESS_WEIGHT) / 3
    table, grey, target = (torch.tensordot(metric, colors, 1) for colors in (table, grey, target))
    for step, damping in enumerate(torch.logspace(-1, -2.3, _STEPS)):
        # Saturation is raised gradually, or the search would jump to where the view clips and has no slope.
        goal = grey.lerp(target, min(1, (step + 1) / (_STEPS - 6)))
        shown = _look_up(table, position)
        nudges = torch.where(position >= top, -0.5, 0.5) / (SIZE - 1)
        columns = [(_look_up(table, position + nudges * axis[:, None, None]) - shown) for axis in torch.eye(3)]
        jacobian = (torch.stack(columns) / nudges[:, None]).permute(2, 3, 0, 1)
        gradient = (jacobian @ (shown - goal).permute(1, 2, 0)[..., None])[..., 0].permute(2, 0, 1)
        gradient += _PULL * (position - start)
        free = ~((position <= 0) & (gradient > 0) | (position >= top) & (gradient < 0))
        jacobian = jacobian * free.permute(1, 2, 0)[..., None]
        hessian = jacobian @ jacobian.mT + (damping + _PULL) * torch.eye(3)
        change = torch.linalg.solve(hessian, (gradient * free).permute(1, 2, 0)).permute(2, 0, 1)
        position = (position - change.clamp(-0.08, 0.08)).clamp(0, top)
    return position.reshape(3, *[_INVERSE_SIZE] * 3)


class LutView:
    def __init__(self, display_colors: Tensor, exposure: float, device: torch.device) -> None:
        """`display_colors` is the view's result on `lattice()`."""
        table = display_colors.permute(3, 0, 1, 2).contiguous()
        diagonal = torch.arange(SIZE)
        greys = table[:, diagonal, diagonal, diagonal].mean(0).cummax(0).values
        if greys[-1] - greys[0] < 0.25:
            raise StereoStyleError("The view transform does not run from dark to light. Choose one meant for viewing.")
        top = int(torch.searchsorted(greys, _NEAR_WHITE * greys[-1])) / (SIZE - 1)
        self._gain = GAIN * 2.0**exposure
        self.white: float = (2 ** (STOPS * top) - 1) / self._gain
        self._table, self._inverse = table.to(device), _invert(table, greys, top).to(device)

    def to_display(self, linear: Tensor) -> Tensor:
        return _look_up(self._table, linear.clamp(min=0).mul_(self._gain).add_(1).log_().div_(STOPS * math.log(2)))

    def to_linear(self, display: Tensor) -> Tensor:
        return _look_up(self._inverse, display).mul_(STOPS * math.log(2)).exp_().sub_(1).div_(self._gain)
