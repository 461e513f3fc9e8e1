"""One training step, and the schedule that the steps follow."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..networks.noise import NoiseField
from ..networks.stylenet import MARGIN, StyleNet
from .crops import PictureSource, random_crop
from .losses import PaintingLoss
from .muon import Muon

_JUDGED = 160
_LARGEST_SHIFT = 7
_CROP = _JUDGED + _LARGEST_SHIFT + 1 + 2 * MARGIN
_RENDER_NOISE = 0.008
_WARM_UP_STEPS = 20
_COOL_DOWN_SHARE = 0.5
# Relative to the size of each kernel, so that it suits a new network and a trained one alike.
_KERNEL_RATE = 0.009
_ADAM_RATE = 0.002
# A new network starts on each crop's own statistics, and is weaned off them between these steps.
_WEANING = (50, 125)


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
        # Under Adam the last layer moves red, green and blue in step, and never learns some hues.
        kernels = [module.weight for module in self.network.modules() if isinstance(module, torch.nn.Conv2d)]
        others = [p for p in self.network.parameters() if not any(p is kernel for kernel in kernels)]
        self._optimizers = [Muon(kernels, _KERNEL_RATE), torch.optim.Adam(others, _ADAM_RATE)]

    def step(self, progress: float) -> dict[str, float]:
        """Learn from one crop, `progress` of the way through the run. Returns the loss terms."""
        self._follow_schedule(progress)
        random = np.random.default_rng(self.steps)
        scene = random_crop(random, self._sources, _CROP + _LARGEST_SHIFT).to(self._device)
        noise_origin = scene.new_tensor(random.uniform(0, 2048, 2))
        across, down = (int(shift) for shift in random.integers(0, _LARGEST_SHIFT + 1, 2))
        grain = scene.new_tensor(random.normal(0, _RENDER_NOISE, scene.shape))
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._precision == torch.bfloat16):
            # The shift also keeps VGG's pooling off the network's own grid, which it would learn to exploit.
            painted = self._paint(scene, noise_origin, 0, 0)[..., down : down + _JUDGED, across : across + _JUDGED]
            # The two copies are interchangeable, so the gradient of one serves for both.
            with torch.no_grad():
                repainted = self._paint(scene + grain, noise_origin, across, down)[..., :_JUDGED, :_JUDGED]
            content = scene[None, :, MARGIN + down :, MARGIN + across :][..., :_JUDGED, :_JUDGED]
            terms = self._loss(painted, content, repainted)
        self.network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in self._optimizers:
            optimizer.step()
        self.steps += 1
        return {name: term.item() for name, term in terms.items()}

    def _paint(self, scene: Tensor, noise_origin: Tensor, across: int, down: int) -> Tensor:
        origin = noise_origin + noise_origin.new_tensor([across, down])
        noise = self._noise.at(self._noise.screen_positions((_CROP, _CROP)) + origin[:, None, None])
        painted: Tensor = self.network(scene[None, :, down : down + _CROP, across : across + _CROP], noise[None])
        return painted

    def _follow_schedule(self, progress: float) -> None:
        if self._from_scratch:
            self.network.set_instance_share(float(np.interp(self.steps, _WEANING, (1, 0))))
        rate = min(1, (self.steps + 1) / _WARM_UP_STEPS, (1 - progress) / _COOL_DOWN_SHARE)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * rate
