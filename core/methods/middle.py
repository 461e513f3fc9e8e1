"""Chen et al.'s feed-forward method (section 4): the eyes and the frames are fused as features, and then decoded."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import centre
from ..networks.base import STRIDE
from ..networks.brush import Brush
from ..networks.middle_domain import fused, on_map
from ..networks.noise import NoiseField
from .base import Motion, Painted, Pictures
from .past import Past
from .surface_noise import SurfaceNoise


class Middle:
    def __init__(self, brush: Brush, noise: NoiseField) -> None:
        self._brush, self._noise, self._past = brush, SurfaceNoise(noise), Past()
        # By feature map and then by view: the two memories, one after the other along the channels.
        self._memories: dict[int, dict[str, Tensor]] = {}

    def advance(self, motion: Motion) -> None:
        self._motion = motion
        self._noise.advance(motion)

    def paint(self, frame: Pictures) -> Painted:
        pictures, to_other_eye = frame.by_view, frame.links
        self._past.turn_to(self._motion, pictures)
        self._padding = self._brush.padding(self._motion.size)
        noises = self._noise.for_all(list(pictures), to_other_eye)
        features = {view: self._brush.encode(picture, noises[view]) for view, picture in pictures.items()}
        history = {view: self._past.onward(view).share for view in self._past.links}
        for index, maps in enumerate(zip(*features.values(), strict=True)):
            steady = [self._remembered(view, index, own, history) for view, own in zip(pictures, maps, strict=True)]
            if to_other_eye:
                steady = fused(
                    steady, [on_map(to_other_eye[v].padded(self._padding), maps[0], index) for v in pictures]
                )
            self._memories[index] = dict(zip(pictures, steady, strict=True))
            for view, both in self._memories[index].items():
                first, second = both.chunk(2)
                features[view][index] = first.lerp(second, self._past.second_weight)
        return Painted({view: self._brush.decode(maps, self._motion.size) for view, maps in features.items()}, history)

    def _remembered(self, view: str, index: int, own: Tensor, history: Mapping[str, Tensor]) -> Tensor:
        if not history:
            return torch.cat([own, own])
        carried = on_map(self._past.links[view].padded(self._padding), own, index).warp(self._memories[index][view])
        share = centre(F.avg_pool2d(F.pad(history[view], self._padding), STRIDE >> index), own.shape[1:])
        memories = zip(carried.chunk(2), self._past.alive, strict=True)
        return torch.cat([own.lerp(memory, share) if alive else own for memory, alive in memories])
