"""VGG's features, the yardstick for content and style."""

from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from ..choices import Backbone
from ..errors import StereoStyleError
from .winograd import WinogradConv

CONTENT_STAGE = 2
_CONVOLUTIONS_PER_STAGE = {Backbone.VGG16: (2, 2, 3, 3), Backbone.VGG19: (2, 2, 4, 4)}


def _convolution(weight: Tensor, bias: Tensor, winograd: bool) -> nn.Module:
    if winograd and weight.shape[1] >= 64:
        return WinogradConv(weight, bias)
    conv = nn.Conv2d(weight.shape[1], weight.shape[0], 3, padding=1)
    conv.load_state_dict({"weight": weight, "bias": bias})
    return conv.requires_grad_(False)


class VggFeatures(nn.Module):
    """The last activation of each of the first four stages: relu1_2, 2_2, 3_3 and 4_3 in VGG-16."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, path: Path, backbone: Backbone = Backbone.VGG16, winograd: bool = False) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406])[:, None, None])
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225])[:, None, None])
        self.stages = nn.ModuleList()
        # torchvision numbers every layer: a ReLU follows each convolution, and a pool each stage.
        index = 0
        try:
            with safe_open(path, "pt") as file:
                for count in _CONVOLUTIONS_PER_STAGE[backbone]:
                    stage = nn.Sequential()
                    for _ in range(count):
                        weight, bias = (file.get_tensor(f"features.{index}.{part}") for part in ("weight", "bias"))
                        stage.extend([_convolution(weight.float(), bias.float(), winograd), nn.ReLU(inplace=True)])
                        index += 2
                    self.stages.append(stage)
                    index += 1
        except (OSError, SafetensorError) as error:
            raise StereoStyleError(
                f"{path}: missing, or not {backbone}'s weights. Use model.safetensors from timm/{backbone}.tv_in1k."
            ) from error

    def forward(self, picture: Tensor, stages: int = 4) -> list[Tensor]:
        features = ((picture - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)
        activations: list[Tensor] = []
        for stage in list(self.stages)[:stages]:
            features = stage(F.max_pool2d(features, 2) if activations else features)
            activations.append(features)
        return activations


def gram(features: Tensor) -> Tensor:
    """The (C, C) Gram matrix of (B, C, H, W) features, pooled over the batch and divided by their count."""
    rows = features.permute(0, 2, 3, 1).flatten(0, 2).float()
    with torch.autocast(rows.device.type, enabled=False):
        return rows.T @ rows / rows.numel()


def style_distance(activations: list[Tensor], target_grams: list[Tensor]) -> Tensor:
    return torch.stack([F.mse_loss(gram(a), target) for a, target in zip(activations, target_grams, strict=True)]).sum()
