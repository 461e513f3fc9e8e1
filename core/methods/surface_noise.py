"""Noise that sticks to surfaces, so that the network chooses the same strokes for them each time."""

import math

import torch
from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..networks.noise import SPACING, NoiseField
from ..timeline import NOISE_CYCLE
from .base import Motion, Pictures


class SurfaceNoise:
    """Each pixel reads the noise where its surface was when a memory last restarted.

    The way back is carried along the motion, rather than the noise itself, which resampling would blur.
    """

    def __init__(self, field: NoiseField) -> None:
        self._field = field
        # For each of the two memories: the leading view's way back in pixels, and how many frames that spans.
        self._ways_back: list[Tensor] = []
        self._ages = [0, 0]

    def advance(self, motion: Motion) -> None:
        # As an angle, so that strokes re-form at one steady rate. With straight weights they would pulse.
        angle = NOISE_CYCLE.second_weight(motion.tick) * math.pi / 2
        self._weight = math.sin(angle) / (math.sin(angle) + math.cos(angle))
        self._screen = self._field.screen_positions(motion.size)
        self._to_previous = {name: link.thinned(SPACING) for name, link in motion.to_previous.items()}
        restarts = [not self._to_previous or age == 0 for age in NOISE_CYCLE.ages(motion.tick)]
        self._ages = [0 if restart else age + 1 for restart, age in zip(restarts, self._ages, strict=True)]
        leading = next(iter(self._to_previous.values()), None)
        self._ways_back = [
            way_back_along(leading, self._ways_back[memory], age) if leading and age else torch.zeros_like(self._screen)
            for memory, age in enumerate(self._ages)
        ]

    def _for_leader(self) -> Tensor:
        first, second = (self._screen + way_back for way_back in self._ways_back)
        return self._field.mix(first, second, self._weight)

    def _for_follower(self, view: str, to_leader: Correspondence) -> Tensor:
        """The leading view's noise where it sees the same surface, and its likely continuation elsewhere."""
        link = to_leader.thinned(SPACING)
        there = self._screen + link.offset * SPACING
        first, second = (
            there
            + torch.where(link.visible, link.warp(way_back, "bilinear"), _steady(self._to_previous.get(view), age))
            for way_back, age in zip(self._ways_back, self._ages, strict=True)
        )
        return self._field.mix(first, second, self._weight)

    def for_view(self, view: str, pictures: Pictures) -> Tensor:
        return self._for_leader() if view == pictures.leader else self._for_follower(view, pictures.links[view])


def way_back_along(link: Correspondence, earlier: Tensor, age: int) -> Tensor:
    """This frame's way back, from the `earlier` frame's and the thinned link to it."""
    return torch.where(link.visible, link.warp(earlier, "bilinear") + link.offset * SPACING, _steady(link, age))


def _steady(to_previous: Correspondence | None, age: int) -> Tensor | float:
    """The way back for a surface that was hidden, supposing that it has kept its speed."""
    return to_previous.offset * (SPACING * age) if to_previous and age else 0.0
