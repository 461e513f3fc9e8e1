"""Finished frames on their way into files: EXR, pictures or video."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..choices import Layout
from ..errors import StereoStyleError
from ..frame import RIGHT, Frame, Pixels, numbered_view
from ..io.exr import write_exr
from ..io.exr_layout import exr_parts
from ..io.output import RECORD, VIDEOS, Output
from ..io.overlap import overlapped
from ..io.part import WHITE_LEVEL
from ..io.pattern import Pattern
from ..io.reader import Render
from ..quilts import quilt_grid
from ..settings import ExportSettings, Settings
from ..window import MOST_PIXELS, Window

if TYPE_CHECKING:
    from ..layouts import Presenter
    from ..views.parts import Parts

RecordOf = Callable[[Frame], Mapping[str, Any]]

_WITH_ALPHA = (".png", ".tif", ".tiff", ".webp")
_LONGEST_ANIMATION = 500
_WIGGLES_IN_A_VIDEO = 8
_MOST_VIEW_PIXELS = 4 * MOST_PIXELS


class Delivery:
    def __init__(self, output: Output, settings: ExportSettings, render: Render, wanted: Sequence[int]) -> None:
        self._output, self._settings, self._wanted = output, settings, wanted
        contents, self._header = render.contents(wanted[0], header_only=True)
        self._views = [numbered_view(index) for index in range(settings.views)] if settings.views else list(contents)
        height, width = Window.of(self._header["displayWindow"]).checked(render.pattern).size
        # Of a frame, on its way in or out.
        self.pixels = height * width * max(len(contents), len(self._views))
        if self.pixels > _MOST_VIEW_PIXELS:
            raise StereoStyleError(
                f"{len(self._views)} views of {width}x{height} are too many for one frame. Give fewer."
            )
        if isinstance(settings, Settings) and settings.hero == RIGHT and len(contents) == 2 and not settings.views:
            self._views.reverse()
        if settings.layout and (output.suffix == ".exr" or output.pattern.has_views):
            raise StereoStyleError(f"{output.pattern}: keeps the views apart, so it has no layout. Leave --layout out.")
        if output.is_clip and output.suffix not in VIDEOS and len(wanted) > _LONGEST_ANIMATION:
            raise StereoStyleError(f"{output.pattern}: would hold over {_LONGEST_ANIMATION} frames. Write a video.")
        if settings.layout == Layout.QUILT:
            aspect, path = width * self._header.get("pixelAspectRatio", 1) / height, output.pattern.path
            ending = quilt_grid(settings.quilt, len(self._views)).name_ending(aspect)
            output.pattern = Pattern(path.with_stem(re.sub(r"_qs\d+x\d+a[\d.]+$", "", path.stem) + ending))
        is_whole_video = render.footage.is_video and list(wanted) == render.numbers and not settings.frame_rate
        self._sound = render.footage.all_paths()[0] if is_whole_video else None

    def check(self, inputs: Iterable[Path]) -> None:
        self._output.check(self._wanted, self._views, inputs)

    def paths(self, number: int) -> list[Path]:
        return list(self._output.paths(number, self._views))

    def write(self, frames: Iterable[Frame], record_of: RecordOf, parts: "Parts | None") -> None:
        with ExitStack() as self._open_clips:
            self._clips: dict[Path, Callable[[Pixels], None]] = {}
            presenter = None if self._output.suffix == ".exr" else self._presenter(parts)
            for _ in overlapped(lambda frame: self._write(frame, record_of(frame), presenter), frames, self.pixels):
                pass

    def _presenter(self, parts: "Parts | None") -> "Presenter":
        from ..layouts import Presenter

        return Presenter(self._settings, parts, self._output.suffix in _WITH_ALPHA)

    def _write(self, frame: Frame, record: Mapping[str, Any], presenter: "Presenter | None") -> None:
        if set(frame.views) != set(self._views):
            raise StereoStyleError(f"{frame.label}: has other views than the frames before it. Render it again.")
        for path, views in self._output.paths(frame.number, self._views).items():
            if presenter:
                self._write_shown(path, self._shown(frame, views, presenter), json.dumps({RECORD: record}))
            else:
                assert isinstance(self._settings, Settings)
                write_exr(path, exr_parts(frame, views, self._settings, {RECORD: json.dumps(record)}))

    def _shown(self, frame: Frame, views: Sequence[str], presenter: "Presenter") -> list[Pixels]:
        from ..layouts import WIGGLE_PERIOD

        if self._output.pattern.has_views:
            return [presenter.one_view(frame, views[0])]
        if presenter.layout == Layout.WIGGLE and len(self._wanted) == 1:
            loops = _WIGGLES_IN_A_VIDEO if self._output.suffix in VIDEOS else 1
            if not self._output.is_clip:
                raise StereoStyleError(f"{self._output.pattern}: cannot wiggle. Name one .webp, .gif or .mp4 file.")
            return presenter.wiggle(frame, range(WIGGLE_PERIOD * loops))
        return [presenter.picture(frame)]

    def _write_shown(self, path: Path, pictures: Sequence[Pixels], comment: str) -> None:
        from ..io.pictures import write_pictures

        if not self._output.is_clip:
            is_deep = self._settings.sixteen_bit or self._header.get(WHITE_LEVEL, 0) > 255
            write_pictures(path, pictures, comment=comment, deep=is_deep and self._output.suffix == ".png")
            return
        if path not in self._clips:
            self._clips[path] = self._open_clips.enter_context(self._clip(path, comment))
        for picture in pictures:
            self._clips[path](picture)

    @contextmanager
    def _clip(self, path: Path, comment: str) -> Iterator[Callable[[Pixels], None]]:
        from ..io.pictures import quantized, write_pictures

        rate = self._settings.frame_rate or float(self._header.get("framesPerSecond", 24))
        if self._output.suffix in VIDEOS:
            from ..io.video import video_writer

            with video_writer(path, rate, comment, self._sound) as add:
                yield add
        else:
            pictures: list[Pixels] = []
            yield lambda picture: pictures.append(quantized(picture))
            write_pictures(path, pictures, rate, comment)
