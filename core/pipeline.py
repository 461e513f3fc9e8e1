"""Frames in, painted frames out: geometry, colour, the method, and colour again."""

import dataclasses
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from .catalog import find_style
from .color.plate import Plate
from .color.view import view_transform
from .defocus import blur_circle, defocused
from .device import choose_device, choose_precision, general_device
from .errors import StereoStyleError
from .frame import Frame, Pixels
from .geometry.correspondence import Correspondence
from .geometry.motion import to_previous_frame
from .geometry.reproject import depth_tensor
from .geometry.stereo import between_eyes, has_depth
from .methods.base import Method, Motion
from .methods.independent import Independent
from .methods.locked import Locked
from .networks.brush import Brush
from .networks.noise import NoiseField
from .networks.style_file import load_style
from .settings import MethodName, Settings
from .tensors import to_pixels, to_tensor

_METHODS: dict[MethodName, Callable[[Brush, NoiseField], Method]] = {
    MethodName.LOCKED: Locked,
    MethodName.INDEPENDENT: Independent,
}


@dataclass(frozen=True)
class Canvas:
    """A frame and its paint, not yet mixed."""

    frame: Frame
    plates: Mapping[str, Plate]
    paint: Mapping[str, Tensor]
    to_other_eye: Mapping[str, Correspondence]

    def finished(self, strength: float) -> Frame:
        views = {
            name: dataclasses.replace(
                view,
                color=self.plates[name].with_paint(self.paint[name], strength),
                backward=_as_half(view.backward),
                forward=_as_half(view.forward),
                disparity=to_pixels(self.to_other_eye[name].offset, half=True) if self.to_other_eye else None,
            )
            for name, view in self.frame.views.items()
        }
        return dataclasses.replace(self.frame, views=views)


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        network_device = choose_device(settings)
        self.device = general_device(network_device)
        self.view = view_transform(settings, self.device)
        self.style = find_style(settings.style)
        self._brush = Brush(load_style(self.style), network_device, choose_precision(settings, network_device))
        self._noise = NoiseField(self.device)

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
                yield canvas.finished(self.settings.strength)
            # Or it would stay in memory while the next is painted.
            del canvas

    def canvases(
        self, frames: Iterable[Frame], step: int = 1, painted: Container[int] | None = None
    ) -> Iterator[Canvas]:
        method = _METHODS[self.settings.method](self._brush, self._noise)
        previous = None
        for frame in frames:
            method.advance(Motion(frame.number // step, frame.size, self._to_previous(frame, previous, step)))
            previous = frame
            if painted is None or frame.number in painted:
                yield self._canvas(frame, method)

    def _to_previous(self, frame: Frame, previous: Frame | None, step: int) -> dict[str, Correspondence]:
        if previous is None:
            return {}
        if frame.size != previous.size or list(frame.views) != list(previous.views):
            raise StereoStyleError(f"{frame.label}: differs in size or views from {previous.label}. Render one again.")
        if not self.settings.remembers or frame.number != previous.number + step:
            return {}
        return to_previous_frame(frame, previous, self.device)

    def _canvas(self, frame: Frame, method: Method) -> Canvas:
        plates = {name: Plate(view.color, self.view, self.device) for name, view in frame.views.items()}
        matched = frame.is_stereo and (self.settings.method != MethodName.INDEPENDENT or has_depth(frame))
        to_other_eye = between_eyes(frame, self.settings.rig, self.device) if matched else {}
        paint = method.paint({name: plate.display for name, plate in plates.items()}, to_other_eye)
        for name, view in frame.views.items():
            if frame.stamp and frame.stamp.aperture and view.depth is not None:
                circle = blur_circle(frame.stamp, name, depth_tensor(view.depth, self.device))
                paint[name] = defocused(paint[name], plates[name].display, circle)
        return Canvas(frame, plates, paint, to_other_eye)


def _as_half(offset: Pixels | None) -> Pixels | None:
    return None if offset is None else to_pixels(to_tensor(offset, torch.device("cpu")), half=True)
