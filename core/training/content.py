"""The pictures that a style is trained on: the painting, and subjects to practise on."""

import functools
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import torch

from ..color.plate import Plate
from ..color.view import view_transform
from ..errors import StereoStyleError
from ..frame import Pixels
from ..io.pictures import read_picture
from ..io.reader import Render
from ..settings import Source
from ..tensors import to_pixels
from .crops import PictureSource

_PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp"}
_MOST_FRAMES = 24
_SHORT_SIDE = 600
_CPU = torch.device("cpu")


def read_painting(path: Path, size: int) -> Pixels:
    """Slightly softened: detail as fine as a pixel cannot be moved by part of one, so it is not worth learning."""
    return np.asarray(cv2.GaussianBlur(read_picture(path, size), (0, 0), 0.6))


def content_sources(content: Iterable[str | Path], settings: Source) -> list[PictureSource]:
    """Each entry is a picture, an EXR file or pattern, or a folder of pictures and EXR files."""
    sources: list[PictureSource] = []
    for entry in content:
        path = Path(entry).expanduser()
        files = sorted(file for file in path.iterdir() if not file.name.startswith(".")) if path.is_dir() else [path]
        pictures = [file for file in files if file.suffix.lower() in _PICTURE_SUFFIXES]
        renders = [Render(file, settings) for file in files if file.suffix.lower() == ".exr"]
        if not pictures and not renders:
            raise StereoStyleError(f"{entry}: holds no pictures. Give a folder of JPEG or PNG files, or EXR frames.")
        # A bad file is better found now than some way into training.
        for picture in pictures:
            read_picture(picture, short_side=16)
        sources += [functools.partial(read_picture, picture, _SHORT_SIDE) for picture in pictures]
        sources += [frame.copy for frame in _as_seen(renders, settings)]
    return sources


def _as_seen(renders: list[Render], settings: Source) -> Iterable[Pixels]:
    frames = [(render, number) for render in renders for number in render.numbers]
    view = view_transform(settings, _CPU)
    for render, number in frames[:: len(frames) // _MOST_FRAMES + 1]:
        color = next(iter(render.read(number).views.values())).color
        picture = np.ascontiguousarray(to_pixels(Plate(color, view, _CPU).display))
        scale = min(1, _SHORT_SIDE / min(picture.shape[:2]))
        yield np.asarray(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
