"""A shot on disk, with its passes, read a frame at a time."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import StereoStyleError
from ..frame import Frame, Pixels, View, from_left_to_right
from ..settings import Source
from ..stamp import GEOMETRY_FOLDER, Stamp
from ..timeline import format_range, parse_range
from ..window import Window
from .channels import Layer, Plane, Planes
from .footage import Footage, digest
from .output import RECORD
from .part import WHITE_LEVEL
from .passes import Pass, find_depth, find_disparity, find_motion, interleaved, planar_depth
from .pattern import STILL_SUFFIXES, VIDEO_SUFFIXES

_LEVELS = np.linspace(0, 1, 65536)
_SRGB_TO_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(np.float32)


@dataclass(frozen=True)
class Contents:
    """One view's channels, sorted by their use."""

    color: list[Plane]
    passes: dict[str, Pass]
    others: Planes


class Render:
    def __init__(self, source: str | Path, settings: Source) -> None:
        self.footage, self._settings = Footage(source, settings.packing), settings
        self.pattern, self.numbers = self.footage.pattern, self.footage.numbers
        names = {
            role: getattr(settings, f"{role}_from") or settings.passes for role in ("depth", "motion", "disparity")
        }
        opened = {name: Footage(name, as_data=True) for name in set(names.values()) if name}
        self._passes = {role: opened[name] for role, name in names.items() if name}
        self.is_display_referred = self.pattern.path.suffix.lower() in (*STILL_SUFFIXES, *VIDEO_SUFFIXES)

    def paths(self) -> list[Path]:
        return [path for footage in (self.footage, *self._passes.values()) for path in footage.all_paths()]

    def header(self, number: int) -> dict[str, Any]:
        return _header(self.footage.read(number, header_only=True), [])

    @cached_property
    def _stamp(self) -> Stamp | None:
        """Stamps differ after a shot was lengthened or trimmed, and the newest one that can be read holds."""
        files = next(iter(self.footage.files.values())) if not self.is_display_referred else {}
        for number in sorted(files, key=lambda number: -files[number].stat().st_mtime_ns):
            with suppress(StereoStyleError):
                return Stamp.from_note(self.header(number).get("Note"), str(files[number]))
        return None

    def shot(self) -> range:
        """Every frame of the shot, whether or not it is on disk."""
        first, last = self.numbers[0], self.numbers[-1]
        if self._settings.shot_range is not None:
            return parse_range(self._settings.shot_range)
        if self.pattern.has_frames and self._stamp:
            return self._stamp.shot
        step = math.gcd(*(number - first for number in self.numbers)) or 1
        return parse_range(format_range(range(first, last + 1, step)))

    def require(self, numbers: Iterable[int]) -> None:
        """Fail now, rather than hours into a run, if a frame is missing."""
        for number in numbers:
            for footage in (self.footage, *self._passes.values()):
                footage.paths(number)

    def digests(self, number: int) -> list[str]:
        """Of all that a frame is read from."""
        paths = [path for each in (self.footage, *self._passes.values()) for path in each.paths(number).values()]
        beside = [path.parent / GEOMETRY_FOLDER / path.name for path in paths if self._stamp]
        return [*map(digest, [*paths, *filter(Path.exists, beside)]), str(self._overscan)]

    @cached_property
    def _overscan(self) -> dict[Window, Window]:
        """By display window, all that the shot's data windows cover. Frames must be alike in size to be matched."""
        windows: dict[Window, Window] = {}
        for number in () if self.is_display_referred or self._stamp else self.numbers:
            # A bad frame is reported by the run that needs it.
            with suppress(StereoStyleError):
                views = self.footage.read(number, header_only=True)
                display = Window.of(_header(views, [])["displayWindow"])
                windows[display] = Window.around([windows.get(display, display), _data_window(views)])
        return windows

    def contents(
        self, number: int, header_only: bool = False, needs_color: bool = True
    ) -> tuple[dict[str, Contents], dict[str, Any]]:
        """By view, and the frame's header."""
        views, source = self.footage.read(number, header_only), self._source(number)
        views = {name: views[name] for name in from_left_to_right(views)}
        own = {name: Layer(planes, self._settings.layer, source) for name, planes in views.items()}
        colors = {name: layer.color() for name, layer in own.items()}
        if needs_color and not all(colors.values()):
            raise StereoStyleError(f"{source}: has no R, G and B channels. Render the Combined pass into it.")
        header = _header(views, next(iter(colors.values())))
        stamp = Stamp.from_note(header.get("Note"), source)
        elsewhere = {each: each.read(number, header_only) for each in set(self._passes.values())}
        layers = {role: self._layers(elsewhere[each], each, own, header) for role, each in self._passes.items()}
        usual = own
        if stamp and stamp.separate_geometry and not {"depth", "motion"} <= set(layers):
            usual = self._layers(self.footage.read(number, header_only, GEOMETRY_FOLDER), self.footage, own, header)
        found = {name: self._find_passes(name, usual, layers) for name in views}
        taken = {plane for name in views for plane in colors[name]}
        # The beauty's own passes are dropped even where others replace them.
        for passes in (*found.values(), *(self._find_passes(name, own, {}, Source()) for name in views)):
            taken.update(plane for role, each in passes.items() if role != "position" for plane in each.planes)
        others = {name: {n: plane for n, plane in views[name].items() if plane not in taken} for name in views}
        return {name: Contents(colors[name], found[name], others[name]) for name in views}, header

    def _layers(
        self, views: Mapping[str, Planes], footage: Footage, own: Mapping[str, Layer], header: Mapping[str, Any]
    ) -> dict[str, Layer]:
        """Passes from other files. Those of a single view are the left eye's."""
        views = {next(iter(own)): next(iter(views.values()))} if len(views) == 1 else views
        sizes = {Window.of(each["displayWindow"]).size for each in (header, _header(views, []))}
        if len(sizes) > 1 or not set(views) <= set(own):
            raise StereoStyleError(f"{footage.pattern}: differs from {self.pattern} in size or views. Render it again.")
        return {name: Layer(planes, self._settings.layer, str(footage.pattern)) for name, planes in views.items()}

    def _find_passes(
        self,
        view: str,
        usual: Mapping[str, Layer],
        layers: Mapping[str, Mapping[str, Layer]],
        settings: Source | None = None,
    ) -> dict[str, Pass]:
        settings = settings or self._settings
        depth, motion = (layers.get(role, usual).get(view) for role in ("depth", "motion"))
        backward, forward = find_motion(motion, settings) if motion else (Pass(), Pass())
        return {
            "depth": find_depth(depth, settings) if depth else Pass(),
            "backward": backward,
            "forward": forward,
            "disparity": find_disparity(layers.get("disparity", usual), view, settings),
            "position": Pass(depth.first_of("position.x position.y position.z") if depth else []),
        }

    def has_motion(self, number: int) -> bool:
        passes = next(iter(self.contents(number, header_only=True)[0].values())).passes
        return bool(passes["backward"].planes or passes["forward"].planes)

    def read(self, number: int, keep_others: bool = True) -> Frame:
        (contents, header), source = self.contents(number), self._source(number)
        stamp, display = Stamp.from_note(header.get("Note"), source), Window.of(header["displayWindow"])
        window = Window.around([self._overscan.get(display, display), Window.of(header["dataWindow"])]).checked(source)
        needs_position = len(contents) > 2 or bool(stamp and stamp.separate_cameras)
        views = {
            name: View(
                color=_color(found.color, window),
                depth=planar_depth(found.passes["depth"], window, self._settings, source),
                backward=found.passes["backward"].pixels(window),
                forward=found.passes["forward"].pixels(window),
                disparity=found.passes["disparity"].pixels(window),
                position=found.passes["position"].pixels(window) if needs_position else None,
                others={channel: plane.on(window) for channel, plane in found.others.items() if keep_others},
            )
            for name, found in contents.items()
        }
        return Frame(views, number, stamp, header, source, window, WHITE_LEVEL in header, RECORD in header)

    def _source(self, number: int) -> str:
        return str(next(iter(self.footage.paths(number).values())))


def _data_window(views: Mapping[str, Planes]) -> Window:
    return Window.around({plane.window for planes in views.values() for plane in planes.values()})


def _header(views: Mapping[str, Planes], color: list[Plane]) -> dict[str, Any]:
    """Metadata may lie in any part. The colour's own part says what the colour is."""
    header: dict[str, Any] = {}
    for plane in reversed([plane for planes in views.values() for plane in planes.values()]):
        header |= plane.header
    if color:
        header = {name: value for name, value in header.items() if name != "colorInteropID"} | color[0].header
    return header | {"dataWindow": _data_window(views).corners}


def _color(planes: list[Plane], window: Window) -> Pixels:
    # Without alpha, nothing says that the picture ends at its data window, and black there would be painted as an edge.
    stack = np.stack([plane.on(window, extend=len(planes) == 3) for plane in planes])
    if WHITE_LEVEL in planes[0].header:
        stack[:3] = _SRGB_TO_LINEAR[(stack[:3].clip(0, 1) * 65535 + 0.5).astype(np.uint16)]
        if len(planes) == 4:
            stack[:3] *= stack[3]
    return interleaved(stack)
