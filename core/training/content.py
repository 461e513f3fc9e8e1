"""The subjects that a network practises on."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from ..color.plate import Plate
from ..color.view import view_transform
from ..errors import StereoStyleError
from ..filters import resized
from ..frame import Frame
from ..geometry.correspondence import Correspondence
from ..geometry.motion import linked_by_vectors
from ..geometry.stereo import linked_by_depth
from ..io.pattern import PICTURE_SUFFIXES
from ..io.pictures import read_picture
from ..io.reader import Render
from ..settings import Source
from ..tensors import to_pixels, to_tensor
from .clips import Pair, layered_clip
from .crops import PictureSource

_MOST_FRAMES = 24
_SHORT_SIDE = 600
_CUTOUT_SHARE = 0.3
_CPU = torch.device("cpu")


class Content:
    def __init__(self, entries: Iterable[str | Path], settings: Source) -> None:
        """Each entry is a picture, an EXR file or pattern, or a folder of pictures and EXR files."""
        self.pictures: list[PictureSource] = []
        # Eyes and frames as rendered, with the correspondences that their passes give.
        self.rendered_pairs: list[Pair] = []
        self._settings = settings
        renders: list[Render] = []
        for entry in entries:
            path = Path(entry).expanduser()
            files = sorted(f for f in path.iterdir() if not f.name.startswith(".")) if path.is_dir() else [path]
            pictures = [file for file in files if file.suffix.lower() in PICTURE_SUFFIXES]
            exr_files = [file for file in files if file.suffix.lower() == ".exr"]
            if not pictures and not exr_files:
                raise StereoStyleError(
                    f"{entry}: holds no pictures. Give a folder of JPEG or PNG files, or EXR frames."
                )
            # A bad file is better found now than some way into training.
            for picture in pictures:
                read_picture(picture, short_side=16)
            self.pictures += [functools.partial(read_picture, picture, _SHORT_SIDE) for picture in pictures]
            renders += [Render(file, settings) for file in exr_files]
        # A few renders among many photographs would hardly be seen.
        self._rendered_share = 0.2 if self.pictures else 0.35
        frames = [(render, number) for render in renders for number in render.numbers]
        for render, number in frames[:: len(frames) // _MOST_FRAMES + 1]:
            self._add_frame(render.read(number), render.read(number - 1) if number - 1 in render.numbers else None)

    def random_pair(self, random: Generator, size: int) -> Pair:
        large_enough = [pair for pair in self.rendered_pairs if pair.short_side >= size]
        if large_enough and random.random() < self._rendered_share:
            return large_enough[random.integers(len(large_enough))].crop(random, size)
        cutouts, stereo = int(random.random() < _CUTOUT_SHARE), random.random() < 0.35
        return layered_clip(random, self.pictures, size, 1, cutouts, stereo)[0]

    def _add_frame(self, frame: Frame, previous: Frame | None) -> None:
        scale = min(1, _SHORT_SIDE / min(frame.size))
        size = round(frame.size[0] * scale), round(frame.size[1] * scale)
        view = view_transform(self._settings, _CPU, frame.metadata)

        @functools.cache
        def seen(eye: str, earlier: bool = False) -> torch.Tensor:
            color = (previous if previous and earlier else frame).views[eye].color
            return resized(Plate(color, view, _CPU).display, size).clamp(0, 1)

        first = next(iter(frame.views))
        self.pictures.append(np.ascontiguousarray(to_pixels(seen(first))).copy)
        for there, back, stereo in self._links(frame, previous, first):
            pictures = seen(first), seen(list(frame.views)[1]) if stereo else seen(first, earlier=True)
            self.rendered_pairs.append(Pair(pictures, (there.resized(size), back.resized(size)), stereo))

    def _links(
        self, frame: Frame, previous: Frame | None, eye: str
    ) -> Iterator[tuple[Correspondence, Correspondence, bool]]:
        if frame.is_stereo and (
            across := linked_by_depth(frame, (eye, list(frame.views)[1]), self._settings.rig, _CPU)
        ):
            yield *across, True
        if previous is None or previous.size != frame.size or (forward := previous.views[eye].forward) is None:
            return
        if not (frame.stamp and frame.stamp.cut) and (back := linked_by_vectors(frame, previous, eye, _CPU)):
            yield back, Correspondence.from_offsets(to_tensor(forward, _CPU), back.offset), False
