"""Where strokes re-form, remembered paint is a mix of old and new ones, and so fainter than either."""

import torch.nn.functional as F
from torch import Tensor

from ..filters import blurred, halved, luma

_CELL = 16
_MOST_GAIN = 1.3
_FAINT = 1e-5


def _brushwork(paint: Tensor) -> Tensor:
    tone = luma(paint)
    smooth = F.interpolate(blurred(halved(tone), 0.6)[None], scale_factor=2, mode="bilinear")[0]
    return tone.sub_(smooth[:, : tone.shape[1], : tone.shape[2]])


def lost_contrast(paint: Tensor, fresh: Tensor) -> Tensor:
    """(1, H, W): what to add to `paint` to bring its own brushwork up to the strength of `fresh` paint's."""
    brushwork = _brushwork(paint)
    wanted, present = (
        blurred(F.avg_pool2d(each.square(), _CELL, ceil_mode=True), 1.5) + _FAINT
        for each in (_brushwork(fresh), brushwork)
    )
    lack = (wanted / present).sqrt_().clamp_(1, _MOST_GAIN).sub_(1)
    lack = F.interpolate(lack[None], scale_factor=_CELL, mode="bilinear")[0, :, : paint.shape[1], : paint.shape[2]]
    return brushwork.mul_(lack)
