"""Frames in, painted frames out: geometry, colour, the method, the finish, and any new views."""

import dataclasses
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import pairwise

import torch
from torch import Tensor

from .canvas import Canvas
from .choices import Geometry, MethodName
from .color.match import matched_to
from .color.plate import Plate, seen_under
from .color.view import ViewTransform, view_transform
from .device import choose_device, general_device
from .errors import StereoStyleError
from .filters import resized
from .finish import Finish
from .frame import Frame, Pixels
from .geometry.correspondence import Correspondence
from .geometry.wrap import goes_all_round, with_apron, without_apron
from .linker import ESTIMATE, Linker
from .methods.base import Method, Motion, Painted, Pictures
from .methods.choose import prepare_method
from .parts import Parts
from .settings import Settings
from .strokes import at_frame_size, painting_size
from .tensors import to_pixels
from .views.light_field import with_views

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
            for canvas in self.canvases(frames, step, painted):
                if wanted is None or canvas.frame.number in wanted:
                    yield self._finished(canvas)
                # Or it would stay in memory while the next is painted.
                del canvas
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
        linker, upcoming = Linker(self.settings, self.device), map(self._prepared, frames)
        methods: dict[str, Method] = {}
        previous, following = None, None
        while frame := following or next(upcoming, None):
            is_painted = painted is None or frame.number in painted
            size = painting_size(frame, self.settings.stroke_size)
            methods = methods or {style: start(self._period(frame, size)) for style, start in self._starters.items()}
            # Only the leading view's motion moves the noise on.
            views = frame.hero_first(self.settings.hero)[: None if is_painted else 1]
            links, matched_by = self._to_previous(linker, frame, previous, step, views)
            for method in methods.values():
                method.advance(Motion(frame.number // step, size, {v: link.resized(size) for v, link in links.items()}))
            lacks_motion = is_painted and self._lacks_motion(frame)
            following = next(upcoming, None) if lacks_motion else None
            is_estimated = matched_by.startswith(ESTIMATE) or (lacks_motion and (previous or following))
            previous = frame
            if is_painted:
                frame = dataclasses.replace(frame, matched_by={"frames": matched_by} if matched_by else {})
                if is_estimated:
                    onward = following if following and self._follows(following, frame, step) else None
                    frame = _with_estimated_motion(frame, links, linker, onward, step, lacks_motion)
                del links
                yield self._canvas(linker, frame, size, methods)

    def _prepared(self, frame: Frame) -> Frame:
        if len(frame.views) > 2 and self.settings.method not in _ANY_NUMBER_OF_VIEWS:
            raise StereoStyleError(f"{frame.label}: has more views than {self.settings.method} takes. Use locked.")
        if frame.is_display_referred:
            frame = seen_under(frame, self._view_of(frame), self.device)
        return with_apron(frame) if goes_all_round(frame, self.settings.rig) else frame

    def _period(self, frame: Frame, size: tuple[int, int]) -> float | None:
        """After how many of the painting's pixels the picture repeats."""
        return size[1] / (frame.border[2] - frame.border[0]) if goes_all_round(frame, self.settings.rig) else None

    def _lacks_motion(self, frame: Frame) -> bool:
        view, geometry = next(iter(frame.views.values())), self.settings.geometry
        has_none = geometry == Geometry.AUTO and view.backward is None and view.forward is None
        return self.settings.remembers and (has_none or geometry == Geometry.ESTIMATE)

    def _follows(self, frame: Frame, previous: Frame, step: int) -> bool:
        sizes = {(each.size, painting_size(each, self.settings.stroke_size)) for each in (frame, previous)}
        if len(sizes) > 1 or list(frame.views) != list(previous.views):
            raise StereoStyleError(f"{frame.label}: differs in size or views from {previous.label}. Render one again.")
        return self.settings.remembers and frame.number == previous.number + step

    def _to_previous(
        self, linker: Linker, frame: Frame, previous: Frame | None, step: int, views: list[str]
    ) -> tuple[dict[str, Correspondence], str]:
        if previous is None or not self._follows(frame, previous, step):
            return {}, ""
        leading, matched_by = linker.to_previous(frame, previous, views[0])
        if leading is None:
            return {}, matched_by
        unseen = Correspondence(leading.offset, torch.zeros_like(leading.visible))
        others = {view: linker.to_previous(frame, previous, view)[0] or unseen for view in views[1:]}
        return {views[0]: leading} | others, matched_by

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


def _with_estimated_motion(
    frame: Frame, links: Mapping[str, Correspondence], linker: Linker, following: Frame | None, step: int, both: bool
) -> Frame:
    """As vectors, which span one frame, and are zero at a cut or an end. Forward ones only if `both`."""

    def vectors(offset: Tensor | None) -> Pixels:
        return to_pixels(torch.zeros(2, *frame.size) if offset is None else offset / step, half=True)

    views = {}
    for name, view in frame.views.items():
        flows = linker.flows(following, frame, name) if following else torch.empty(0)
        backward, forward = links[name].offset if links else None, flows[1] if len(flows) else None
        views[name] = dataclasses.replace(view, backward=vectors(backward), forward=vectors(forward) if both else None)
    return dataclasses.replace(frame, views=views)
