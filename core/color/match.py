"""Two real cameras never agree on exposure and white."""

from torch import Tensor

from ..geometry.correspondence import Correspondence

_GAP = 4
_FEWEST_POINTS = 200


def matched_to(picture: Tensor, other: Tensor, link: Correspondence) -> Tensor:
    """A (3, H, W) display picture, with the other's mean and contrast over what both see."""
    sparse = link.thinned(_GAP)
    ours = picture[:, ::_GAP, ::_GAP][:, sparse.visible[0]]
    if ours.shape[1] < _FEWEST_POINTS:
        return picture
    theirs = link.warp_at(other, sparse.visible[0].nonzero().T * _GAP)
    gain = ((theirs.std(1) + 0.01) / (ours.std(1) + 0.01)).clamp(0.5, 2)
    lift = theirs.mean(1) - gain * ours.mean(1)
    return (picture * gain[:, None, None]).add_(lift[:, None, None]).clamp_(0, 1)
