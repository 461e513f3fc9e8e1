"""The trained networks that every style shares."""

from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import nn

from ..errors import StereoStyleError

Shipped = TypeVar("Shipped", bound=nn.Module)


def weights_of(kind: type[nn.Module]) -> Path:
    return Path(__file__).with_name(f"{kind.__name__.lower()}.safetensors")


def shipped(kind: type[Shipped], device: torch.device, weights: Path | None = None) -> Shipped:
    """Shared between callers, and not to be trained. `weights` replace the bundled ones."""
    path = weights or weights_of(kind)
    try:
        return cast(Shipped, _loaded(cast(Any, kind), device, path, path.stat().st_mtime_ns))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise StereoStyleError(f"{path}: is missing, damaged, or not {kind.__name__}'s. Copy it again.") from error


@cache
def _loaded(kind: type[nn.Module], device: torch.device, path: Path, _: int) -> nn.Module:
    network = kind()
    network.load_state_dict(safetensors.torch.load_file(path))
    return network.eval().requires_grad_(False).to(device)
