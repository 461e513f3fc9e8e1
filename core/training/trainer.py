"""One training step, and the schedule that the steps follow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..geometry.warp import pixel_positions
from ..networks.noise import SPACING, NoiseField
from ..networks.stylenet import MARGIN, NormedConv, StyleNet
from .crops import PictureSource, random_crop
from .losses import PaintingLoss
from .muon import Muon

_CROP = 176 + 2 * MARGIN
_LARGEST_SHIFT = 7
_RENDER_NOISE = 0.008
_WARM_UP_STEPS = 20
_MUON_RATE = 0.03
_ADAM_RATE = 1e-3
# A new network needs each crop's own statistics to get going. It is weaned off them over this part of the run.
_WEANING = (0.3, 0.5)
_FINE_TUNING_RATE = 0.5


class Trainer:
    def __init__(
        self,
        start: StyleNet | None,
        loss: PaintingLoss,
        sources: Sequence[PictureSource],
        device: torch.device,
        precision: torch.dtype,
    ) -> None:
        self.steps = 0
        self._from_scratch = start is None
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            self.network = (start or StyleNet()).to(device)
        self._loss, self._sources, self._device, self._precision = loss, sources, device, precision
        self._noise = NoiseField(device)
        kernels = [m.conv.weight for m in self.network.modules() if isinstance(m, NormedConv)]
        others = [p for p in self.network.parameters() if not any(p is kernel for kernel in kernels)]
        self._optimizers = [Muon(kernels, _MUON_RATE), torch.optim.Adam(others, _ADAM_RATE)]

    def step(self, progress: float) -> dict[str, float]:
        """Learn from one crop, `progress` of the way through the run. Returns the loss terms."""
        self._follow_schedule(progress)
        random = np.random.default_rng(self.steps)
        scene = random_crop(random, self._sources, _CROP + _LARGEST_SHIFT).to(self._device)
        noise_origin = random.uniform(0, 2048, 2)
        across, down = (int(shift) for shift in random.integers(0, _LARGEST_SHIFT + 1, 2))
        grain = torch.from_numpy(random.normal(0, _RENDER_NOISE, scene.shape).astype(np.float32)).to(self._device)
        inner = _CROP - 2 * MARGIN
        with torch.autocast(self._device.type, self._precision, enabled=self._precision != torch.float32):
            painted = self._paint(scene, noise_origin, 0, 0)
            # The two copies are interchangeable, so the gradient of one serves for both.
            with torch.no_grad():
                shifted = self._paint(scene + grain, noise_origin, across, down)
                repainted = painted.clone()
                repainted[..., down:, across:] = shifted[..., : inner - down, : inner - across]
            terms = self._loss(painted, scene[None, :, MARGIN : MARGIN + inner, MARGIN : MARGIN + inner], repainted)
        self.network.zero_grad()
        torch.autograd.backward(torch.stack(list(terms.values())).sum())
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in self._optimizers:
            optimizer.step()
        self.steps += 1
        return {name: term.item() for name, term in terms.items()}

    def _paint(self, scene: Tensor, noise_origin: Any, across: int, down: int) -> Tensor:
        origin = torch.tensor(noise_origin + (across, down), dtype=torch.float32, device=self._device)
        positions = pixel_positions(_CROP // SPACING, _CROP // SPACING, self._device) * SPACING + origin[:, None, None]
        crop = scene[None, :, down : down + _CROP, across : across + _CROP]
        painted: Tensor = self.network(crop, self._noise.at(positions)[None])
        return painted.float()

    def _follow_schedule(self, progress: float) -> None:
        rate = min(1, (self.steps + 1) / _WARM_UP_STEPS, 1.25 * (1 - progress))
        if self._from_scratch:
            self.network.set_instance_share(float(np.interp(progress, _WEANING, (1, 0))))
        else:
            rate *= _FINE_TUNING_RATE
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * rate
