"""Video files: read by frame number, and written as H.264."""

import bisect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from ..errors import StereoStyleError
from ..frame import Pixels
from ..window import Window
from .atomic import atomic_write
from .part import WHITE_LEVEL, Part
from .pictures import quantized

# FFmpeg's numbers.
_BT709, _UNSPECIFIED, _LIMITED_RANGE, _SRGB_CURVE = 1, 2, 1, 13
_HDR_CURVES = (16, 18)
_HD_HEIGHT = 720


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        # From a file object, so that a name is never taken for a protocol, nor a playlist followed.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            yield container
    except (av.FFmpegError, IndexError) as error:
        raise StereoStyleError(f"{path}: is not a readable video, or is cut short. Encode it again.") from error


class Video:
    """Its frames are numbered from 1."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _opened(path) as container:
            stream = container.streams.video[0]
            codec = stream.codec_context
            Window.sized(codec.height, codec.width).checked(path)
            if codec.color_trc in _HDR_CURVES:
                raise StereoStyleError(f"{path}: is HDR video. Convert it to standard range, or to EXR frames.")
            self._header: dict[str, Any] = {
                "framesPerSecond": Fraction(stream.guessed_rate or 24),
                "pixelAspectRatio": float(stream.sample_aspect_ratio or 1),
                WHITE_LEVEL: 65535 if max(each.bits for each in codec.format.components) > 8 else 255,
            }
            packets = [
                (p.pts, p.is_keyframe) for p in container.demux(stream) if p.pts is not None and not p.is_discard
            ]
        if not packets:
            raise StereoStyleError(f"{path}: holds no timed frames. Save it as MP4, MOV or MKV.")
        self._times, self._keys = sorted(time for time, _ in packets), sorted(time for time, key in packets if key)
        self.numbers = range(1, len(self._times) + 1)
        self._decoder: Iterator[Any] = iter(())
        self._last: Any = None

    def part(self, number: int) -> Part:
        time = self._times[number - 1]
        key = self._keys[max(0, bisect.bisect(self._keys, time) - 1)] if self._keys else time
        if self._last is None or not key <= self._last.pts <= time:
            self._decoder, self._last = self._decoded_from(time), None
        while self._last is None or self._last.pts < time:
            self._last = next(self._decoder, None)
            if self._last is None:
                raise StereoStyleError(f"{self._path}: is cut short at frame {number}. Encode it again.")
        frame, white = self._last, self._header[WHITE_LEVEL]
        # Players take untagged HD for Rec. 709, where FFmpeg takes it for Rec. 601.
        guessed = "ITU709" if frame.colorspace == _UNSPECIFIED and frame.height >= _HD_HEIGHT else None
        pixels = frame.to_ndarray(format="rgb24" if white == 255 else "rgb48le", src_colorspace=guessed)
        pixels = np.rot90(pixels, round(frame.rotation / 90)).astype(np.float32) / white
        return Part.of_picture(pixels.shape[:2], "RGB", pixels, **self._header)

    def _decoded_from(self, time: int) -> Iterator[Any]:
        with _opened(self._path) as container:
            stream = container.streams.video[0]
            # From the key frame before last, since frames just after one may lean on frames before it.
            if (index := bisect.bisect(self._keys, time) - 2) > 0:
                container.seek(self._keys[index], stream=stream)
            yield from container.decode(stream)


def read_video_comment(path: Path) -> str:
    with suppress(StereoStyleError), _opened(path) as container:
        return str({name.lower(): text for name, text in container.metadata.items()}.get("comment", ""))
    return ""


@contextmanager
def video_writer(path: Path, frame_rate: float, comment: str, sound: Path | None) -> Iterator[Callable[[Pixels], None]]:
    """Yields a function that adds a picture. `sound` is a video of the same length, whose audio is kept."""

    def add(picture: Pixels) -> None:
        # 4:2:0 needs even sides.
        even = np.pad(quantized(picture), ((0, picture.shape[0] % 2), (0, picture.shape[1] % 2), (0, 0)), "edge")
        codec = stream.codec_context
        if not codec.is_open:
            codec.height, codec.width = even.shape[:2]
        elif even.shape[:2] != (codec.height, codec.width):
            raise StereoStyleError(f"{path}: its frames change in size. Render them alike.")
        frame = av.VideoFrame.from_ndarray(even, "rgb24")
        container.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))

    try:
        with atomic_write(path) as scratch, scratch.open("wb+") as file, ExitStack() as stack:
            source = stack.enter_context(_opened(sound)) if sound else None
            container = stack.enter_context(av.open(file, "w", "matroska" if path.suffix.lower() == ".mkv" else "mp4"))
            container.metadata["comment"] = comment
            stream = _h264_stream(container, frame_rate)
            sounds = _sound_packets(source, container) if source else ()
            yield add
            container.mux(stream.encode())
            for packet in sounds:
                container.mux(packet)
    except av.FFmpegError as error:
        raise StereoStyleError(f"{path}: cannot be encoded ({error.strerror}). Write PNG frames.") from error


def _h264_stream(container: Any, frame_rate: float) -> Any:
    # A short look-ahead, since each frame of a quilt that the encoder holds is tens of megabytes.
    options = {"crf": "16", "preset": "veryfast", "rc-lookahead": "4"}
    stream = container.add_stream("libx264", Fraction(frame_rate).limit_denominator(1001), options)
    codec = stream.codec_context
    codec.pix_fmt = "yuv420p"
    codec.colorspace = codec.color_primaries = _BT709
    codec.color_range, codec.color_trc = _LIMITED_RANGE, _SRGB_CURVE
    return stream


def _sound_packets(source: Any, container: Any) -> Iterator[Any]:
    """The streams are added now, since none can be once writing has begun."""
    kept = [stream for stream in source.streams.audio if stream.codec_context.name in container.supported_codecs]
    copies = {stream.index: container.add_stream_from_template(stream) for stream in kept}

    def packets() -> Iterator[Any]:
        for packet in source.demux(kept) if kept else ():
            if packet.dts is not None:
                packet.stream = copies[packet.stream.index]
                yield packet

    return packets()
