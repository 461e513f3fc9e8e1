"""The default method: paint held to surfaces, between the eyes and between frames."""

from collections.abc import Mapping

from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..networks.brush import Brush
from ..networks.noise import NoiseField
from ..timeline import PAINT_CYCLE
from .base import Motion
from .surface_noise import SurfaceNoise
from .transfer import Feather, Transfer

_KEEP = 0.88
# About ten pixels between frames, where a seam would be drawn out into a trail, and three between the eyes.
_TEMPORAL_FEATHER = Feather(passes=10, depth=6)
_STEREO_FEATHER = Feather(passes=1, depth=3)


class Locked:
    def __init__(self, brush: Brush, noise: NoiseField) -> None:
        self._brush = brush
        self._noise = SurfaceNoise(noise)
        # By view: the last picture painted, and the two memories of its paint.
        self._pictures: Mapping[str, Tensor] = {}
        self._memories: dict[str, list[Tensor]] = {}
        self._painted_tick: int | None = None

    def advance(self, motion: Motion) -> None:
        self._motion = motion
        self._noise.advance(motion)

    def paint(self, pictures: Mapping[str, Tensor], to_other_eye: Mapping[str, Correspondence]) -> dict[str, Tensor]:
        leader, *followers = pictures
        fresh = self._brush(pictures[leader], self._noise.for_leader())
        self._memories[leader] = self._remembered(leader, pictures[leader], fresh)
        for view in followers:
            fresh = self._brush(pictures[view], self._noise.for_follower(view, to_other_eye[view]))
            # Its own memories serve where the leader cannot see, or sees something else.
            across = Transfer(to_other_eye[view], pictures[view], pictures[leader], _STEREO_FEATHER)
            pairs = zip(self._remembered(view, pictures[view], fresh), self._memories[leader], strict=True)
            self._memories[view] = [across.blend(own, leading) for own, leading in pairs]
        self._pictures, self._painted_tick = pictures, self._motion.tick
        weight = PAINT_CYCLE.second_weight(self._motion.tick)
        return {view: first.lerp(second, weight) for view, (first, second) in self._memories.items()}

    def _remembered(self, view: str, picture: Tensor, fresh: Tensor) -> list[Tensor]:
        link = self._motion.to_previous.get(view)
        if link is None or self._painted_tick != self._motion.tick - 1:
            return [fresh, fresh]
        onward = Transfer(link, picture, self._pictures[view], _TEMPORAL_FEATHER)
        memories = zip(self._memories[view], PAINT_CYCLE.ages(self._motion.tick), strict=True)
        return [onward.blend(fresh, memory, _KEEP) if age else fresh for memory, age in memories]
