"""Reading and writing while the networks run."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Past this, the extra frames in flight would cost gigabytes. EXR coding uses every core by itself anyway.
_MOST_PIXELS = 2 * 2560 * 1600


def overlapped(function: Callable[[Item], Result], items: Iterable[Item], pixels: int = 0) -> Iterator[Result]:
    """Like `map`, but each call runs in a thread while the caller makes the next item or uses the last result.

    `pixels` is the size of each, over all its views.
    """
    return map(function, items) if pixels > _MOST_PIXELS else _in_a_thread(function, items)


def _in_a_thread(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    with ThreadPoolExecutor(1) as thread:
        running: Future[Result] | None = None
        for item in items:
            finished, running = running, thread.submit(function, item)
            del item
            if finished:
                yield finished.result()
        if running:
            yield running.result()
