"""The mask sub-network (Chen et al., section 4.1): how much paint to take over from another frame or eye.

It sees how the renders and their geometry differ, and no StyleNet's features, so one serves every style.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..filters import halved, luma
from ..geometry.correspondence import Correspondence
from .layers import rectified

# Trained on squared errors, it hedges a little everywhere. In use, trust from here up counts as whole: between
# frames, where more would leave trails, and between eyes.
_SURE = {False: 0.9, True: 0.75}
_CLUES, _CHANNELS = 6, 16


def _steps(image: Tensor) -> Tensor:
    """(1, H, W): how much each pixel differs from the next ones across and down."""
    padded = F.pad(image, (0, 1, 0, 1), "replicate")
    return ((padded[:, 1:, :-1] - image).abs_() + (padded[:, :-1, 1:] - image).abs_()).sum(0, keepdim=True)


def shrunk(picture: Tensor) -> Tensor:
    """What is compared: it is cheaper, and has less render noise and aliasing. It lies on the even pixels."""
    return F.avg_pool2d(picture, 3, 2, 1, count_include_pad=False)


def compare(link: Correspondence, picture: Tensor, other_picture: Tensor) -> tuple[Tensor, Tensor]:
    """The network's clues, and the change in colour. Both are at half size, like the `shrunk` pictures."""
    hidden, small = halved((~link.visible).float()), link.thinned(2)
    change = (picture - small.warp(other_picture)).mul_(hidden == 0)
    amount = change.abs().sum(0, keepdim=True)
    # Each is squeezed into 0..1, where a half is a size that begins to matter.
    sizes = (
        (luma(change), 0.03),
        (amount, 0.1),
        (amount.square(), 0.2),
        (_steps(picture), 0.3),
        (_steps(small.offset), 0.4),
    )
    return torch.cat([hidden, *(size / (size.abs() + half) for size, half in sizes)]), change


class MaskNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(_CLUES, _CHANNELS, 2, stride=2)
        self.context = nn.ModuleList(nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=gap, dilation=gap) for gap in (1, 2, 4))
        self.head = nn.Conv2d(_CHANNELS, 2, 3, padding=1)
        nn.init.ones_(self.head.get_parameter("bias"))

    def forward(self, clues: Tensor, stereo: bool) -> Tensor:
        """The (1, H, W) trust, in 0..1, from (6, H, W) clues."""
        _, height, width = clues.shape
        even = F.pad(clues[None], (0, width % 2, 0, height % 2), "replicate")
        features = rectified(self.stem(even.contiguous(memory_format=torch.channels_last)))
        for layer in self.context:
            features = features + rectified(layer(features))
        # A little beyond 0..1 before it is cut, so that a ghost can be dropped wholly.
        trust = self.head(features)[:, int(stereo), None].sigmoid() * 1.1 - 0.05
        trust = (trust if self.training else trust / _SURE[stereo]).clamp(0, 1)
        return F.interpolate(trust, scale_factor=2, mode="bilinear")[0, :, :height, :width]
