"""A StyleNet's weights on disk."""

from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from ..catalog import FORMAT, FORMAT_VERSION, StyleInfo
from ..errors import StereoStyleError
from ..io.atomic import write_bytes
from .stylenet import StyleNet


def save_style(path: Path, network: StyleNet, title: str, credit: str, training: str) -> None:
    """`training` says how the weights were made."""
    # Kernels are nearly all of the file and lose nothing visible in half precision.
    tensors = {
        name: (tensor.half() if tensor.dim() == 4 else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "architecture": "stylenet",
        "title": title,
        "credit": credit,
        "training": training,
    }
    write_bytes(path, safetensors.torch.save(tensors, metadata))


def load_style(style: StyleInfo) -> StyleNet:
    network = StyleNet()
    try:
        network.load_state_dict(safetensors.torch.load(style.path.read_bytes()))
        if all(tensor.isfinite().all() for tensor in network.folded().state_dict().values()):
            return network
    except (SafetensorError, RuntimeError):
        pass
    raise StereoStyleError(f"{style.path}: its weights are damaged. Copy or train it again.")
