"""Chen et al.'s optimisation (section 3): both eyes' pixels are adjusted together, with no trained style."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..networks.noise import SPACING, NoiseField
from ..perception.chen_losses import WARP_WEIGHT, PerceptualLoss, two_way_loss
from .base import Motion, Painted, Pictures
from .past import Past
from .surface_noise import SurfaceNoise

# What a blank picture would cost in style, beside a content weight of 1. It evens out bold and pale paintings.
_STYLE_COST = 1000.0
_WARP_WEIGHT = 16 * WARP_WEIGHT
# Flat areas give no gradient to start from.
_SEED_NOISE = 0.03
# A frame that starts from the one before is nearly there.
_FOLLOWING_SHARE = 0.25
# Pixels alone would take hundreds of steps to change a whole area, so coarser grids are adjusted with them.
_GRID_SPACINGS = (1, 4, 16)
# VGG pools three times.
_SMALLEST_SIDE = 8


class Optimize:
    def __init__(self, loss: PerceptualLoss, noise: NoiseField, iterations: int) -> None:
        self._loss, self._iterations = loss, iterations
        self._noise, self._past = SurfaceNoise(noise), Past()
        # Two memories, each (views, 3, H, W).
        self._memories: list[Tensor] = []

    def advance(self, motion: Motion) -> None:
        self._noise.advance(motion)
        self._past.advance(motion)

    def paint(self, frame: Pictures) -> Painted:
        pictures = frame.by_view
        self._past.turn_to(pictures)
        self._contents = [self._loss.content_of(_large_enough(picture)) for picture in pictures.values()]
        self._links = [frame.links[view] for view in pictures if frame.links]
        _, height, width = pictures[frame.leader].shape
        noise = torch.stack([self._noise.for_view(view, frame) for view in pictures]).sum(1, keepdim=True)
        noise = F.interpolate(noise, scale_factor=SPACING, mode="bilinear")[..., :height, :width]
        start = torch.stack(list(pictures.values())) + _SEED_NOISE * noise

        onward = [way for view in pictures if (way := self._past.onward(view))]
        if not onward:
            self._memories = [self._optimized(start, start, start.new_zeros(()), self._iterations)] * 2
        for index, alive in enumerate(self._past.alive if onward else ()):
            share = torch.stack([way.share for way in onward]) * alive
            carried = torch.stack([way.carried(eye) for way, eye in zip(onward, self._memories[index], strict=True)])
            iterations = max(1, round(self._iterations * (_FOLLOWING_SHARE if alive else 1)))
            self._memories[index] = self._optimized(start.lerp(carried, share), carried, share, iterations)
        paint = self._past.faded(torch.stack(self._memories))
        return Painted(dict(zip(pictures, paint, strict=True)), self._past.history)

    def _optimized(self, start: Tensor, carried: Tensor, share: Tensor, iterations: int) -> Tensor:
        """Minimise eq. 1, plus eq. 8 against `carried` as far as its `share` goes."""
        views, _, height, width = start.shape
        grids = [
            start.new_zeros(views, 3, height // gap + 1, width // gap + 1, requires_grad=True) for gap in _GRID_SPACINGS
        ]
        optimizer = torch.optim.LBFGS(
            grids,
            max_iter=iterations,
            history_size=12,
            tolerance_grad=0,
            tolerance_change=0,
            line_search_fn="strong_wolfe",
        )
        # L-BFGS ignores curvature below a fixed size, which a mean over many pixels would fall under.
        scale = height * width / 100

        def painted() -> Tensor:
            changes = (
                F.interpolate(grid, scale_factor=gap, mode="bilinear") / gap**0.4
                for grid, gap in zip(grids, _GRID_SPACINGS, strict=True)
            )
            return sum((change[..., :height, :width] for change in changes), start)

        def cost() -> Tensor:
            optimizer.zero_grad()
            paint = painted()
            apart = ((paint - carried).square() * share + (paint - paint.clamp(0, 1)).square()).mean((1, 2, 3)).sum()
            total = scale * _WARP_WEIGHT * (apart + two_way_loss(paint.unbind(), self._links) if self._links else apart)
            total.backward()
            # An eye at a time, so that only one's activations are held.
            for index, content in enumerate(self._contents):
                term = scale * self._loss(_large_enough(painted()[index]), content, _STYLE_COST / self._loss.energy)
                term.backward()
                total = total.detach() + term.detach()
            return total

        optimizer.step(cost)
        return painted().detach().clamp_(0, 1)


def _large_enough(picture: Tensor) -> Tensor:
    down, across = (max(0, _SMALLEST_SIDE - extent) for extent in picture.shape[1:])
    return F.pad(picture, (0, across, 0, down), "replicate")
