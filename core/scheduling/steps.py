"""A farm job, as every scheduler sees it: steps in order, each a command that is run once for each chunk."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ..timeline import format_frames


@dataclass(frozen=True)
class Step:
    name: str
    # `--frames` and the chunk are added to it.
    command: list[str]
    chunks: list[str]


def chunks_of(frames: Sequence[int], step: int, size: int) -> list[str]:
    """They start on multiples of `size`, where a size such as 24 needs the fewest earlier frames."""
    groups = [list(group) for _, group in groupby(frames, lambda number: number // step // size)]
    # A few frames left over at the end would cost more in lead-in than in painting.
    if len(groups) > 1 and len(groups[-1]) < size / 4:
        groups[-2:] = [groups[-2] + groups[-1]]
    return [format_frames(group) for group in groups]
