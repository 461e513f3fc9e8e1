"""The Muon optimiser for convolution kernels.

torch's own takes matrices only, and works in bfloat16, which on most CPUs costs a quarter of a training step.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9


def _orthogonalized(matrix: Tensor) -> Tensor:
    """Push every singular value of a wide matrix toward one, by Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: Iterable[Tensor], rate: float) -> None:
        super().__init__(kernels, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for kernel in group["params"]:
                momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
                momentum.lerp_(kernel.grad, 1 - _MOMENTUM)
                direction = kernel.grad.lerp(momentum, _MOMENTUM).flatten(1)
                typical_singular_value = kernel.norm() / len(kernel) ** 0.5
                kernel.sub_(_orthogonalized(direction).view(kernel.shape) * typical_singular_value, alpha=group["lr"])
