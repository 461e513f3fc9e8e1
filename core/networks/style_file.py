"""A network's weights on disk."""

import pickle
import re
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError

from ..catalog import CHECKPOINT_SUFFIXES, FORMAT, FORMAT_VERSION, StyleInfo
from ..errors import StereoStyleError
from ..io.atomic import write_bytes
from .base import Network
from .johnson import JohnsonNet
from .stylenet import BroadNet, CombedNet, StyleNet

_ARCHITECTURES: dict[str, type[Network]] = {
    kind.architecture: kind for kind in (StyleNet, CombedNet, BroadNet, JohnsonNet)
}


def save_style(path: Path, network: Network, title: str, credit: str, training: str) -> None:
    """`training` says how the weights were made."""
    # Kernels are nearly all of the file and lose nothing visible in half precision.
    tensors = {
        name: (tensor.half() if tensor.dim() == 4 else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "architecture": network.architecture,
        "title": title,
        "credit": credit,
        "training": training,
    }
    write_bytes(path, safetensors.torch.save(tensors, metadata))


def load_style(style: StyleInfo) -> Network:
    try:
        network = _ARCHITECTURES[style.architecture]()
        network.load_state_dict(_tensors(style.path))
        if all(tensor.isfinite().all() for tensor in network.folded().state_dict().values()):
            return network
    except (SafetensorError, RuntimeError, KeyError):
        pass
    raise StereoStyleError(f"{style.path}: its weights are damaged, or another network's. Copy or train it again.")


def _tensors(path: Path) -> dict[str, torch.Tensor]:
    if path.suffix.lower() not in CHECKPOINT_SUFFIXES:
        tensors = safetensors.torch.load(path.read_bytes())
    else:
        try:
            tensors = dict(torch.load(path, "cpu", weights_only=True))
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, TypeError, ValueError) as error:
            raise StereoStyleError(
                f"{path}: is damaged, or holds more than weights. Save the network's state_dict alone."
            ) from error
    # Older checkpoints hold running statistics, which Johnson's network never used.
    return {name: tensor for name, tensor in tensors.items() if not re.search("running_|num_batches", str(name))}
