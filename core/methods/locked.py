"""The default method: paint held to surfaces, between the eyes and between frames."""

from collections.abc import Mapping

from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..networks.brush import Brush
from ..networks.noise import NoiseField
from ..timeline import PAINT_CYCLE
from .base import Motion
from .surface_noise import SurfaceNoise
from .transfer import Doubts, Feather, Transfer, halved

_KEEP = 0.88
# About ten pixels between frames, where a seam would be drawn out into a trail, and three between the eyes.
_TEMPORAL_FEATHER = Feather(passes=10, depth=6)
_STEREO_FEATHER = Feather(passes=1, depth=3)


class Locked:
    def __init__(self, brush: Brush, noise: NoiseField) -> None:
        self._brush = brush
        self._noise = SurfaceNoise(noise)
        # By view: the last picture painted, halved, and the two memories of its paint.
        self._pictures: Mapping[str, Tensor] = {}
        self._memories: dict[str, list[Tensor]] = {}
        self._painted_tick: int | None = None

    def advance(self, motion: Motion) -> None:
        self._motion = motion
        self._noise.advance(motion)

    def paint(self, pictures: Mapping[str, Tensor], to_other_eye: Mapping[str, Correspondence]) -> dict[str, Tensor]:
        leader, *followers = pictures
        small = {view: halved(picture) for view, picture in pictures.items()}
        fresh = self._brush(pictures[leader], self._noise.for_leader())
        self._memories[leader] = self._remembered(leader, small[leader], [fresh, fresh])
        for view in followers:
            fresh = self._brush(pictures[view], self._noise.for_follower(view, to_other_eye[view]))
            across = Transfer(to_other_eye[view], small[view], small[leader], _STEREO_FEATHER)
            matched = [across.blend(fresh, memory) for memory in self._memories[leader]]
            # It needs a memory of its own only where the leader cannot see, or sees something else.
            self._memories[view] = self._remembered(view, small[view], matched, across.doubts())
        self._pictures, self._painted_tick = small, self._motion.tick
        weight = PAINT_CYCLE.second_weight(self._motion.tick)
        return {view: first.lerp(second, weight) for view, (first, second) in self._memories.items()}

    def _remembered(self, view: str, picture: Tensor, paints: list[Tensor], only: Doubts | None = None) -> list[Tensor]:
        """Each memory, carried to this frame and refreshed with its entry in `paints`."""
        link = self._motion.to_previous.get(view)
        if link is None or self._painted_tick != self._motion.tick - 1:
            return paints
        onward = Transfer(link, picture, self._pictures[view], _TEMPORAL_FEATHER)
        memories = zip(paints, self._memories[view], PAINT_CYCLE.ages(self._motion.tick), strict=True)
        return [onward.blend(paint, memory, _KEEP, only) if age else paint for paint, memory, age in memories]
