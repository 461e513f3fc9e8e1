"""Frame ranges, and the finite memory that makes a frame independent of where a run starts."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .errors import StereoStyleError

MOST_FRAMES = 1_000_000
_RANGE = re.compile(r"\s*(-?\d{1,9})(?:\s*-\s*(-?\d{1,9})(?:x([1-9]\d{0,8}))?)?\s*")


def parse_range(text: str) -> range:
    """'7', '1001-1100', '-3-0' or '1-99x2'."""
    if match := _RANGE.fullmatch(text):
        frames = range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))
        if len(frames) > MOST_FRAMES:
            raise StereoStyleError(f"{text!r}: more than {MOST_FRAMES} frames. Give a shorter range.")
        if frames:
            return frames
    raise StereoStyleError(f"{text!r} is not a frame range. Write it as 7, 1001-1100 or 1001-1099x2.")


def parse_frames(text: str) -> list[int]:
    """Ranges joined by commas."""
    return sorted({number for part in text.split(",") for number in parse_range(part)})


def format_range(frames: range) -> str:
    return f"{frames[0]}-{frames[-1]}" + (f"x{frames.step}" if frames.step > 1 else "")


def format_frames(numbers: Sequence[int]) -> str:
    """Rising numbers, as `parse_frames` reads them."""
    step = math.gcd(*(number - numbers[0] for number in numbers)) or 1
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0] * step))
    return ",".join(format_range(range(run[0], run[-1] + 1, step)) if run[1:] else str(run[0]) for run in runs)


def parse_keys(text: str) -> dict[int, float]:
    """'1001:0,1024:1' as values by frame."""
    try:
        return {int(frame): float(value) for frame, value in (key.split(":") for key in text.split(","))}
    except ValueError:
        raise StereoStyleError(f"{text[:40]!r} is not a list of keys. Write it as 1001:0,1024:1.") from None


def value_at(keys: Mapping[int, float], frame: int) -> float:
    """On a straight line between keys, and level beyond them."""
    return float(np.interp(frame, sorted(keys), [keys[number] for number in sorted(keys)]))


def choose_frames(shot: range, wanted: str | Iterable[int] | None) -> list[int]:
    """The shot's frames among `wanted`: numbers, or ranges joined by commas. None is the whole shot."""
    if wanted is None:
        return list(shot)
    asked = parse_frames(wanted) if isinstance(wanted, str) else sorted({*wanted})
    chosen = [number for number in asked if number in shot]
    if not chosen or asked[0] < shot.start or asked[-1] >= shot[-1] + shot.step:
        raise StereoStyleError(f"Frames {wanted} are not all in the shot. Choose from {format_range(shot)}.")
    return chosen


@dataclass(frozen=True)
class Cycle:
    """Two memories that restart half a period apart. Each has no weight at the moment it restarts.

    Time is in ticks: the absolute frame number divided by the shot's step.
    """

    period: int

    def ages(self, tick: int) -> tuple[int, int]:
        return tick % self.period, (tick + self.period // 2) % self.period

    def second_weight(self, tick: int) -> float:
        return abs(1 - 2 * (tick % self.period) / self.period)

    def oldest_restart(self, tick: int) -> int:
        return tick - max(self.ages(tick))


PAINT_CYCLE = Cycle(12)
NOISE_CYCLE = Cycle(36)


@dataclass(frozen=True)
class Plan:
    """Every frame that a run reads, in order, and those of them that it paints."""

    read: list[int]
    painted: frozenset[int]


def plan_run(shot: range, wanted: Sequence[int], remembers: bool, looks_ahead: bool = False) -> Plan:
    """`wanted` and, for a method that remembers, the earlier frames whose paint or motion reaches them."""
    read, painted = set(wanted), set(wanted)
    for number in wanted if remembers else ():
        if looks_ahead and number + shot.step in shot:
            read.add(number + shot.step)
        tick = number // shot.step
        first_painted = PAINT_CYCLE.oldest_restart(tick)
        first_read = NOISE_CYCLE.oldest_restart(first_painted)
        for frames, first in ((painted, first_painted), (read, first_read)):
            frames.update(range(max(shot.start, number - (tick - first) * shot.step), number, shot.step))
    return Plan(sorted(read), frozenset(painted))
