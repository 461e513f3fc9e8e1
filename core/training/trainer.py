"""The one training loop's step, and the schedule that the steps follow."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from .clips import Pair

_WARM_UP_STEPS = 20
_COOL_DOWN_SHARE = 0.5


class Pairs(Protocol):
    def random_pair(self, random: np.random.Generator, size: int) -> Pair: ...


class Recipe(Protocol):
    # The side of the square pictures that it learns from.
    crop: int

    @property
    def optimizers(self) -> Sequence[torch.optim.Optimizer]: ...

    def terms(self, pair: Pair, random: np.random.Generator, step: int) -> dict[str, Tensor]:
        """The weighted losses."""


class Trainer:
    def __init__(
        self, recipe: Recipe, content: Pairs, device: torch.device, precision: torch.dtype, steps: int = 0
    ) -> None:
        """`steps` have been taken already."""
        self.steps = self._first_step = steps
        self._recipe, self._content, self._device, self._precision = recipe, content, device, precision

    def step(self, progress: float) -> dict[str, float]:
        """Learn from one pair, `progress` of the way through the run. Returns the loss terms."""
        random = np.random.default_rng(self.steps)
        pair = self._content.random_pair(random, self._recipe.crop).to(self._device)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._precision == torch.bfloat16):
            terms = self._recipe.terms(pair, random, self.steps)
        torch.stack(list(terms.values())).sum().backward()
        self.steps += 1
        rate = min(1, (self.steps - self._first_step) / _WARM_UP_STEPS, (1 - progress) / _COOL_DOWN_SHARE)
        optimizers = self._recipe.optimizers
        torch.nn.utils.clip_grad_norm_([p for each in optimizers for p in each.param_groups[0]["params"]], 1.0)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * rate
            optimizer.step()
            optimizer.zero_grad()
        return {name: term.item() for name, term in terms.items()}
