"""Chen et al.'s feed-forward method (section 4): the eyes and the frames are fused as features, and then decoded."""

import torch.nn.functional as F
from torch import Tensor

from ..filters import centre
from ..lanes import in_lanes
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
        # By feature map and then by view.
        self._memories: dict[int, dict[str, Tensor]] = {}

    def advance(self, motion: Motion) -> None:
        self._size, self._padding = motion.size, self._brush.padding(motion.size)
        self._noise.advance(motion)
        self._past.advance(motion)

    def paint(self, pictures: Pictures) -> Painted:
        self._past.turn_to(pictures.by_view)
        brush, views = self._brush, pictures.by_view
        features = in_lanes(
            lambda view: brush.encode(views[view], self._noise.for_view(view, pictures)), views, brush.device
        )
        for index, maps in enumerate(zip(*features.values(), strict=True)):
            steady = [self._remembered(view, index, own) for view, own in zip(features, maps, strict=True)]
            if pictures.links:
                links = [on_map(pictures.links[view].padded(self._padding), maps[0], index) for view in features]
                steady = [each.view(steady[0].shape) for each in fused([eye.flatten(0, 1) for eye in steady], links)]
            self._memories[index] = dict(zip(features, steady, strict=True))
            for view, memories in self._memories[index].items():
                features[view][index] = self._past.faded(memories)
        paint = in_lanes(lambda view: brush.decode(features[view], self._size), views, brush.device)
        return Painted(paint, self._past.history)

    def _remembered(self, view: str, index: int, own: Tensor) -> Tensor:
        if not (onward := self._past.onward(view)):
            return own[None]
        memories, link = self._memories[index][view], on_map(self._past.links[view].padded(self._padding), own, index)
        share = centre(F.avg_pool2d(F.pad(onward.share, self._padding), STRIDE >> index), own.shape[1:])
        return self._past.refreshed(link.warp(memories.flatten(0, 1)).view(memories.shape), own, share)
