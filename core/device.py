"""Where the networks run, and in what precision."""

import torch

from .choices import Precision
from .errors import StereoStyleError
from .settings import Compute


def choose_device(settings: Compute) -> torch.device:
    available = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    available += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    name = {"auto": available[0], "cuda": "cuda:0"}.get(settings.device, settings.device)
    if name not in available:
        raise StereoStyleError(f"Device {settings.device!r} is not available. Choose from: {', '.join(available)}.")
    return torch.device(name)


def general_device(device: torch.device) -> torch.device:
    """Where the work around the network is done. MPS lacks the samplers that it needs."""
    return torch.device("cpu") if device.type == "mps" else device


def choose_precision(settings: Compute, device: torch.device) -> torch.dtype:
    if settings.precision == Precision.FULL:
        return torch.float32
    if device.type != "cpu":
        return torch.float16
    # Without its own instructions bfloat16 is emulated, and slower than float32.
    native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native or settings.precision == Precision.HALF else torch.float32
