"""How jobs tell their caller how far they are."""

import os
from collections.abc import Callable
from typing import TextIO

# Called with what is being done, how much of it is finished, and how much there is.
Progress = Callable[[str, float, float], None]


def no_progress(task: str, done: float, total: float) -> None:
    """The default for callers that do not ask."""


class ProgressLines:
    """Progress for logs: a line for each new percent."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._last = stream, ""

    def __call__(self, task: str, done: float, total: float) -> None:
        if (line := f"{task}: {int(100 * done / total)}%") != self._last:
            self._last = line
            print(line, file=self._stream, flush=True)
            tell_scheduler("progress", int(100 * done / total))


def tell_scheduler(what: str, value: object) -> None:
    """Open Job Description reads such lines from a task's output."""
    if "OPENJD_SESSION_WORKING_DIR" in os.environ:
        print(f"openjd_{what}: {value}", flush=True)
