"""Progress as a bar on a terminal, and as plain lines in a log."""

import sys
from typing import Any

from tqdm import tqdm

from ..progress import ProgressLines


class ProgressBars:
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._lines = ProgressLines(sys.stderr)

    def __call__(self, task: str, done: float, total: float) -> None:
        if not sys.stderr.isatty():
            self._lines(task, done, total)
            return
        if self._bar is None or self._bar.desc != task:
            self.close()
            self._bar = tqdm(desc=task, bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left")
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
