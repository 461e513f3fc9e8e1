"""Frames in, painted frames out: geometry, colour, the method, and the finish."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import TypeVar

from .canvas import Canvas
from .color.plate import Plate
from .color.view import view_transform
from .device import choose_device, general_device
from .errors import StereoStyleError
from .filters import resized
from .finish import Finish
from .frame import Frame
from .geometry.correspondence import Correspondence
from .geometry.motion import to_previous_frame
from .geometry.stereo import between_eyes, has_depth
from .methods.base import Method, Motion, Painted
from .methods.choose import prepare_method
from .settings import MethodName, Settings
from .strokes import at_frame_size, painting_size

T = TypeVar("T")


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.device = general_device(choose_device(settings))
        self.view = view_transform(settings, self.device)
        prepared = {style: prepare_method(settings, style) for style in settings.styles}
        # The main style comes first.
        self.styles = [info for info, _ in prepared.values()]
        self._starters = {style: start for style, (_, start) in prepared.items()}
        self.finish = Finish(settings, self.device)

    def run(
        self,
        frames: Iterable[Frame],
        step: int = 1,
        painted: Container[int] | None = None,
        wanted: Container[int] | None = None,
    ) -> Iterator[Frame]:
        """Yield the `wanted` frames, painted. Frames not in `painted` lend only their motion. None means all."""
        for canvas in self.canvases(frames, step, painted):
            if wanted is None or canvas.frame.number in wanted:
                yield self.finish.frame(canvas)
            # Or it would stay in memory while the next is painted.
            del canvas

    def canvases(
        self, frames: Iterable[Frame], step: int = 1, painted: Container[int] | None = None
    ) -> Iterator[Canvas]:
        methods = {style: start() for style, start in self._starters.items()}
        previous = None
        for frame in frames:
            size = painting_size(frame, self.settings.stroke_size)
            links = {view: link.resized(size) for view, link in self._to_previous(frame, previous, step).items()}
            for method in methods.values():
                method.advance(Motion(frame.number // step, size, self._hero_first(links)))
            previous = frame
            if painted is None or frame.number in painted:
                yield self._canvas(frame, size, methods)

    def _to_previous(self, frame: Frame, previous: Frame | None, step: int) -> dict[str, Correspondence]:
        if previous is None:
            return {}
        sizes = {(each.size, painting_size(each, self.settings.stroke_size)) for each in (frame, previous)}
        if len(sizes) > 1 or list(frame.views) != list(previous.views):
            raise StereoStyleError(f"{frame.label}: differs in size or views from {previous.label}. Render one again.")
        if not self.settings.remembers or frame.number != previous.number + step:
            return {}
        return to_previous_frame(frame, previous, self.device)

    def _canvas(self, frame: Frame, size: tuple[int, int], methods: Mapping[str, Method]) -> Canvas:
        plates = {name: Plate(view.color, self.view, self.device) for name, view in frame.views.items()}
        matched = frame.is_stereo and (self.settings.method != MethodName.INDEPENDENT or has_depth(frame))
        to_other_eye = between_eyes(frame, self.settings.rig, self.device) if matched else {}
        pictures = self._hero_first({name: resized(plate.display, size) for name, plate in plates.items()})
        links = {view: link.resized(size) for view, link in to_other_eye.items()}
        layers = {}
        for style, method in methods.items():
            result = method.paint(pictures, links)
            paint = {view: at_frame_size(result.paint[view], pictures[view], plates[view].display) for view in plates}
            layers[style] = Painted(paint, result.history if self.settings.masks else {})
        return Canvas(frame, plates, layers, to_other_eye)

    def _hero_first(self, by_view: Mapping[str, T]) -> dict[str, T]:
        return {view: by_view[view] for view in sorted(by_view, key=lambda view: view != self.settings.hero)}
