"""Reading and writing while the networks run."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Past this, the extra frames in flight would cost gigabytes. EXR coding uses every core by itself anyway.
_MOST_PIXELS = 2 * 2560 * 1600


def overlapped(function: Callable[[Item], Result], items: Iterable[Item], pixels: int = 0) -> Iterator[Result]:
    """Like `map`, but each call runs in a thread while the caller makes the next item or uses the last result.

    The first call starts at once. `pixels` is the size of each, over all its views.
    """
    if pixels > _MOST_PIXELS:
        return map(function, items)
    thread = ThreadPoolExecutor(1)
    # Through map, which holds on to no item.
    calls = map(thread.submit, repeat(function), items)
    return _one_behind(thread, next(calls, None), calls)


def _one_behind(
    thread: ThreadPoolExecutor, running: Future[Result] | None, calls: Iterator[Future[Result]]
) -> Iterator[Result]:
    with thread:
        while running:
            finished, running = running, next(calls, None)
            yield finished.result()
