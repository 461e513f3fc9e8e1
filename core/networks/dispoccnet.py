"""DispOccNet (Chen et al., section 4): both eyes' disparities and occlusion masks, in one pass.

A mirrored right eye is a left eye, so one body serves both. Disparity is x_right - x_left in either.
Nothing in it depends on a disparity's own value, so it searches any range, of either sign.
"""

from itertools import pairwise
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..filters import blurred
from .layers import rectified
from .matching import GROUPS, Context, MatchingFeatures, Outlines, levelled, packed, squeezed, texture_of

# The pictures' sides and the length of the search are multiples of this.
MULTIPLE = 32
CELL = 4
# Training weighs occluded pixels about this much more, in the logarithm, and so overstates their odds.
OCCLUDED_FROM = 1.5
_LEVELS = (8, 16, 24, 32)
_OUTLINES = (16, 16, 16, 16)
_ROWS_AT_ONCE = 8
# In the scores' own units.
_PRIOR_WEIGHT = 8.0
_PRIOR_PIXELS = 6.0
# The energy of `texture_of`, out of 1, from which a surface is not plain.
_PATTERNED = 0.2


class Estimate(NamedTuple):
    """(2, 1, h, w) maps at one scale: the left eye's, then the mirrored right eye's."""

    # In the pictures' own pixels.
    disparity: Tensor
    occlusion_logit: Tensor


def as_left_eyes(maps: Tensor) -> Tensor:
    """Mirrors the second of two eyes' maps, or mirrors it back."""
    return torch.stack([maps[0], maps[1].flip(-1)])


def _other_eye(maps: Tensor) -> Tensor:
    return maps.flip(0, -1)


def _along_rows(maps: Tensor, shift: Tensor) -> Tensor:
    """`maps` read `shift` pixels to the right of each pixel."""
    last = maps.shape[-1] - 1
    place = (shift + torch.arange(last + 1, device=maps.device)).clamp_(0, last)
    before = place.long()
    near, far = (maps.gather(-1, column.expand_as(maps)) for column in (before, (before + 1).clamp_(max=last)))
    return near.lerp_(far, place - before)


def disagreement(disparity: Tensor) -> Tensor:
    """The other eye's disparity for each point, less this one's."""
    return _along_rows(_other_eye(disparity), disparity) - disparity


def _likeness(features: Tensor, search: range) -> Tensor:
    """(2, 2 * GROUPS, levels, H/4, W/4): how well each cell matches at every second disparity."""
    count = len(search) // 2
    own = features[..., ::2].permute(0, 1, 3, 4, 2)
    other = F.pad(_other_eye(features), (-search.start // 2, search.stop // 2)).transpose(2, 3)
    bands = []
    for ours, theirs in zip(own.split(_ROWS_AT_ONCE, 2), other.split(_ROWS_AT_ONCE, 2), strict=True):
        # Each column against the whole row, of which it keeps its own stretch.
        band = (ours @ theirs).flatten(-2).unfold(-1, count, theirs.shape[-1] + 2).permute(1, 0, 4, 2, 3)
        bands.append(torch.stack([group[:, phase::2] for group in band for phase in (0, 1)], -1))
    return torch.cat(bands, 2).permute(0, 4, 1, 2, 3)


class _Hourglass(nn.Module):
    """Spreads the evidence for each disparity over surfaces, and not across their outlines."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv3d(2 * GROUPS, _LEVELS[0], (3, 1, 1), padding=(1, 0, 0))
        self.downs = nn.ModuleList(nn.Conv3d(a, b, 3, 2, 1) for a, b in pairwise(_LEVELS))
        self.insides = nn.ModuleList(nn.Conv3d(c, c, 3, padding=1) for c in _LEVELS[1:])
        self.narrows = nn.ModuleList(nn.Conv3d(b, a, 1) for a, b in pairwise(_LEVELS))
        self.ups = nn.ModuleList(nn.Conv3d(c, c, 3, padding=1) for c in _LEVELS[:-1])
        self.gates = nn.ModuleList(nn.Conv2d(a, 2 * b, 3, padding=1) for a, b in zip(_OUTLINES, _LEVELS, strict=True))
        self.head = nn.Conv3d(_LEVELS[0], 2, (3, 1, 1), padding=(1, 0, 0))

    def forward(self, likeness: Tensor, outlines: list[Tensor]) -> Tensor:
        """(2, 2 * levels, h, w) scores, one for every second disparity."""
        gates = [(2 * g(o).sigmoid())[:, :, None].chunk(2, 1) for g, o in zip(self.gates, outlines, strict=True)]
        volumes = [rectified(self.stem(likeness)) * gates[0][0]]
        for down, inside, (gate, _) in zip(self.downs, self.insides, gates[1:], strict=True):
            volume = rectified(down(volumes[-1]))
            volumes.append((volume + rectified(inside(volume))) * gate)
        volume = volumes.pop()
        for level in reversed(range(len(volumes))):
            volume = F.interpolate(self.narrows[level](volume), scale_factor=2) * gates[level][1] + volumes[level]
            volume = volume + rectified(self.ups[level](volume))
        scores: Tensor = self.head(volume)
        return scores.transpose(1, 2).flatten(1, 2)


def _peak(scores: Tensor, search: range) -> tuple[Tensor, Tensor]:
    """The mean disparity around the best score, and how much of the belief lies there."""
    belief = scores.softmax(1)
    levels = scores.argmax(1, keepdim=True) + torch.arange(-2, 3, device=scores.device)[:, None, None]
    near = belief.gather(1, levels.clamp(0, scores.shape[1] - 1))
    mass = near.sum(1, keepdim=True)
    return (near * levels).sum(1, keepdim=True) / mass * 2 + search.start, mass


class _Refinement(nn.Module):
    """Each pixel chooses among its own disparity and its nearest and farthest neighbours', and corrects that."""

    def __init__(self, scale: int, inputs: int, channels: int, gaps: tuple[int, ...], passed_on: int) -> None:
        super().__init__()
        self._scale = scale
        self.body = Context(13 + inputs, channels, gaps)
        self.head = nn.Conv2d(channels, 5 + passed_on, 3, padding=1)

    def forward(self, pictures: Tensor, coarse: Tensor, state: Tensor) -> tuple[Estimate, Tensor]:
        pictures = F.avg_pool2d(pictures, self._scale)
        size, coarse = pictures.shape[2:], coarse.detach() / self._scale
        extremes = [F.interpolate(sign * F.max_pool2d(sign * coarse, 3, 1, 1), size) for sign in (1, -1)]
        choices = torch.cat([F.interpolate(coarse, size, mode="bilinear"), *extremes], 1)
        clues = packed(levelled(pictures), self._clues(pictures, choices), F.interpolate(state, size, mode="bilinear"))
        answer = self.head(self.body(clues))
        chosen = (answer[:, :3].softmax(1) * choices).sum(1, keepdim=True) + answer[:, 3:4] * 0.25
        return Estimate(chosen * self._scale, answer[:, 4:5]), answer[:, 5:]

    def _clues(self, pictures: Tensor, choices: Tensor) -> Tensor:
        own, texture = choices[:, :1], texture_of(pictures)
        look = texture * 0.5 + levelled(pictures)
        other = _other_eye(look)
        misses = [
            (look - _along_rows(other, shift)).abs_().mean(1, keepdim=True)
            for shift in (*choices.split(1, 1), own - 0.6, own + 0.6)
        ]
        # What the other eye's pixels land on is visible to it.
        landing = (torch.arange(own.shape[-1], device=own.device) - _other_eye(own)).round_().long().add_(1)
        reached = torch.zeros_like(F.pad(own, (1, 1)))
        reached.scatter_add_(-1, landing.clamp_(0, own.shape[-1] + 1), torch.ones_like(own))
        sizes = [(miss, 0.3) for miss in misses[:3]] + [(misses[3] - misses[4], 0.15), (disagreement(own), 1.0)]
        sizes += [(choices[:, 1:] - own, 1.0), (own - F.avg_pool2d(own, 5, 1, 2, count_include_pad=False), 0.3)]
        contrast = texture.abs().mean(1, keepdim=True)
        return torch.cat([*(2 * squeezed(*each) for each in sizes), reached[..., 1:-1].clamp(max=2) - 1, contrast], 1)


class DispOccNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features, self.outlines, self.hourglass = MatchingFeatures(), Outlines(_OUTLINES), _Hourglass()
        self.refinements = nn.ModuleList(
            [
                _Refinement(4, 1 + _OUTLINES[0], 24, (2, 4, 1), 3),
                _Refinement(2, 3, 16, (2, 4, 1), 3),
                _Refinement(1, 3, 8, (2,), 0),
            ]
        )

    def forward(self, pictures: Tensor, search: range, prior: Tensor | None = None) -> tuple[list[Estimate], Tensor]:
        """From the (2, 3, H, W) left and right eye: estimates from coarse to fine, and the scores behind them.

        `prior` is the disparity found in smaller pictures, where the network sees across larger plain areas.
        """
        texture = texture_of(pictures)
        features, pictures = as_left_eyes(self.features(pictures, texture)), as_left_eyes(pictures)
        outlines = self.outlines(pictures)
        scores = self.hourglass(_likeness(features, search), outlines)
        if prior is not None:
            tried = torch.arange(search.start, search.stop, 2, device=scores.device)[:, None, None]
            apart = (tried - F.interpolate(prior, scores.shape[2:], mode="bilinear")).abs_()
            # Only there, since thin things are lost in smaller pictures.
            pattern = as_left_eyes(blurred(F.avg_pool2d(texture.square().mean(1, keepdim=True), CELL), 1.5))
            scores = scores - _PRIOR_WEIGHT * (1 - pattern / _PATTERNED).relu_() * squeezed(apart, _PRIOR_PIXELS)
        disparity, belief = _peak(scores.detach(), search)
        state, estimates = torch.cat([2 * belief - 1, outlines[0]], 1), []
        for refinement in self.refinements:
            estimate, state = refinement(pictures, disparity, state)
            disparity = estimate.disparity
            estimates.append(estimate)
        return estimates, scores
