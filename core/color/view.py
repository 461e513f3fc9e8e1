"""View transforms: from scene-linear light to what a viewer sees, and back."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor

from ..filters import mixed
from ..settings import Source
from .primaries import to_rec709


class ViewTransform(Protocol):
    """Pictures are (3, H, W)."""

    # The linear level that the display shows as white. `to_linear` never goes above it.
    white: float

    def to_display(self, linear: Tensor) -> Tensor: ...

    def to_linear(self, display: Tensor) -> Tensor: ...


class Srgb:
    def __init__(self, exposure: float = 0.0) -> None:
        self.white = 2.0**-exposure

    def to_display(self, linear: Tensor) -> Tensor:
        level = (linear / self.white).clamp_(0, 1)
        # exp and log are several times quicker than pow on the CPU.
        curve = level.clamp(min=0.0031308).log_().mul_(1 / 2.4).exp_().mul_(1.055).sub_(0.055)
        return torch.minimum(curve, level.mul_(12.92), out=curve)

    def to_linear(self, display: Tensor) -> Tensor:
        level = display.clamp(0, 1)
        curve = (level + 0.055).div_(1.055).log_().mul_(2.4).exp_()
        return torch.where(level > 0.04045, curve, level.div_(12.92)).mul_(self.white)


class SrgbOfOtherPrimaries(Srgb):
    def __init__(self, exposure: float, to_rec709: Tensor) -> None:
        super().__init__(exposure)
        self._there, self._back = to_rec709.float(), to_rec709.inverse().float()

    def to_display(self, linear: Tensor) -> Tensor:
        return super().to_display(mixed(self._there, linear))

    def to_linear(self, display: Tensor) -> Tensor:
        return mixed(self._back, super().to_linear(display))


def view_transform(settings: Source, device: torch.device, header: Mapping[str, Any] | None = None) -> ViewTransform:
    """`header` is that of the frames to be viewed."""
    if settings.has_plain_view:
        if (matrix := to_rec709(settings.primaries, header or {})) is None:
            return Srgb(settings.exposure)
        return SrgbOfOtherPrimaries(settings.exposure, torch.from_numpy(matrix).to(device))
    lut = Path(settings.view).expanduser()
    changed = lut.stat().st_mtime_ns if lut.is_file() else None
    return _baked(settings.view, settings.ocio, settings.display, settings.look, settings.exposure, device, changed)


@lru_cache(maxsize=2)
def _baked(
    view: str,
    config: str | None,
    display: str | None,
    look: str | None,
    exposure: float,
    device: torch.device,
    _: object,
) -> ViewTransform:
    from .lut import LutView
    from .ocio import bake_view

    return LutView(torch.from_numpy(bake_view(view, config, display, look)), exposure, device)
