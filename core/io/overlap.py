"""Reading and writing while the networks run."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def overlapped(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, but each call runs in a thread while the caller makes the next item or uses the last result."""
    with ThreadPoolExecutor(1) as thread:
        running: Future[Result] | None = None
        for item in items:
            finished, running = running, thread.submit(function, item)
            del item
            if finished:
                yield finished.result()
        if running:
            yield running.result()
