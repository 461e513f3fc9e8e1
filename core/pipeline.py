"""Frames in, painted frames out: geometry, colour, the method, the finish, and any new views."""

import dataclasses
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import pairwise

import torch

from .canvas import Canvas
from .choices import MethodName
from .color.match import matched_to
from .color.plate import Plate, seen_under
from .color.view import ViewTransform, view_transform
from .device import choose_device, general_device
from .errors import StereoStyleError
from .filters import resized
from .finish import Finish
from .frame import Frame
from .geometry.correspondence import Correspondence
from .geometry.wrap import goes_all_round, with_apron, without_apron
from .linker import Linker
from .methods.base import Method, Motion, Painted, Pictures
from .methods.choose import prepare_method
from .moments import Moments
from .settings import Settings
from .strokes import at_frame_size, painting_size
from .views.light_field import with_views
from .views.parts import Parts

_ANY_NUMBER_OF_VIEWS = (MethodName.LOCKED, MethodName.INDEPENDENT)


class Pipeline:
    def __init__(self, settings: Settings, parts: Parts | None = None) -> None:
        self.settings, self.parts = settings, parts or Parts()
        self.device = general_device(choose_device(settings))
        # A mistake in the view is found now, not at the first frame.
        view_transform(settings, self.device)
        self._starters = {style: prepare_method(settings, style, self.parts) for style in settings.styles}
        self._finish = Finish(settings)

    def run(
        self,
        frames: Iterable[Frame],
        step: int = 1,
        painted: Container[int] | None = None,
        wanted: Container[int] | None = None,
    ) -> Iterator[Frame]:
        """Yield the `wanted` frames, painted. Frames not in `painted` lend only their motion. None means all."""
        try:
            # Through map and filter, which keep no canvas in memory while its frame is written.
            due = filter(
                lambda canvas: wanted is None or canvas.frame.number in wanted, self.canvases(frames, step, painted)
            )
            yield from map(self._finished, due)
        except torch.OutOfMemoryError as error:
            raise StereoStyleError(
                f"{self.device}: has too little memory for this frame. Use --device cpu, or a larger --stroke-size."
            ) from error

    def _finished(self, canvas: Canvas) -> Frame:
        frame = self._finish.frame(canvas)
        if self.settings.views:
            frame = with_views(frame, self.settings, self.parts, self.device)
        return unwrapped(frame, self.settings)

    def _view_of(self, frame: Frame) -> ViewTransform:
        return view_transform(self.settings, self.device, frame.metadata)

    def canvases(
        self, frames: Iterable[Frame], step: int = 1, painted: Container[int] | None = None
    ) -> Iterator[Canvas]:
        linker = Linker(self.settings, self.device)
        methods: dict[str, Method] = {}
        for frame, is_painted, links in Moments(self.settings, linker, step).of(map(self._prepared, frames), painted):
            size = painting_size(frame, self.settings.stroke_size)
            methods = methods or {style: start(self._period(frame, size)) for style, start in self._starters.items()}
            for method in methods.values():
                method.advance(Motion(frame.number // step, size, links))
            if is_painted:
                yield self._canvas(linker, frame, size, methods)
            del frame, links

    def _prepared(self, frame: Frame) -> Frame:
        if len(frame.views) > 2 and self.settings.method not in _ANY_NUMBER_OF_VIEWS:
            raise StereoStyleError(f"{frame.label}: has more views than {self.settings.method} takes. Use locked.")
        if frame.is_display_referred:
            frame = seen_under(frame, self._view_of(frame), self.device)
        return with_apron(frame) if goes_all_round(frame, self.settings.rig) else frame

    def _period(self, frame: Frame, size: tuple[int, int]) -> float | None:
        """After how many of the painting's pixels the picture repeats."""
        return size[1] / (frame.border[2] - frame.border[0]) if goes_all_round(frame, self.settings.rig) else None

    def _canvas(self, linker: Linker, frame: Frame, size: tuple[int, int], methods: Mapping[str, Method]) -> Canvas:
        leader, *followers = views = frame.hero_first(self.settings.hero)
        plates = {name: Plate(view.color, self._view_of(frame), self.device) for name, view in frame.views.items()}
        seen = {view: plates[view].display for view in views}
        links: dict[str, Correspondence] = {}
        is_alone = self.settings.method == MethodName.INDEPENDENT
        for view in followers if not is_alone or self._needs_disparity(frame) else ():
            (links[view], links[leader]), matched_by = linker.between(frame, view, leader)
            frame = dataclasses.replace(frame, matched_by={"eyes": matched_by, **frame.matched_by})
            if matched_by != "depth" and not is_alone:
                # Two real cameras differ in exposure, which the network would paint differently.
                seen[view] = matched_to(seen[view], seen[leader], links[view])
        neighbours = () if is_alone else pairwise(followers)
        pictures = Pictures(
            {view: resized(picture, size) for view, picture in seen.items()},
            {view: link.resized(size) for view, link in links.items()},
            {view: linker.between(frame, view, before)[0][0].resized(size) for before, view in neighbours},
        )
        layers = {}
        for style, method in methods.items():
            result = method.paint(pictures)
            paint = {view: at_frame_size(result.paint[view], pictures.by_view[view], seen[view]) for view in views}
            layers[style] = Painted(paint, result.history if self.settings.masks else {})
        return Canvas(frame, plates, layers, links)

    def _needs_disparity(self, frame: Frame) -> bool:
        """For the output's sake alone, it is worth an estimate only if views are to be made from it."""
        has_depth = all(view.depth is not None for view in frame.views.values())
        return frame.is_stereo and (has_depth or bool(self.settings.views))


def unwrapped(frame: Frame, settings: Settings) -> Frame:
    """A canvas's frame, without any apron that it was painted with."""
    return without_apron(frame) if goes_all_round(frame, settings.rig) else frame
