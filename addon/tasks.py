"""Long jobs, written once as generators and run either to the end or a little at a time."""

import time
from collections.abc import Generator
from typing import Any, Protocol, TypeVar

from ..core.errors import StereoStyleError
from ..core.progress import Progress

Result = TypeVar("Result")


class Step(Protocol):
    """Something that a job waits for."""

    # What is being done, how much of it is finished, and how much there is.
    progress: tuple[str, float, float]
    # True while the scene holds temporary settings, and must not be edited or saved.
    holds_scene: bool

    def start(self, interactive: bool) -> None: ...

    def poll(self, patience: float) -> bool:
        """Whether it has finished, waiting up to `patience` seconds to see."""

    def result(self) -> Any: ...

    def cancel(self) -> None: ...


# Yields steps, and is sent their results.
Job = Generator[Step, Any, Result]


class Cancelled(Exception):
    pass


class Task:
    """A running job, which ends with a message for the user. There is one at a time."""

    def __init__(self, job: Job[str], interactive: bool) -> None:
        global current
        if current is not None:
            raise StereoStyleError("StereoStyle is busy. Wait for it, or cancel with Esc.")
        current = self
        self.step: Step | None = None
        self._job, self._interactive = job, interactive
        self._cancelled = False
        # The activity being timed, and the time and fraction at which it was first seen.
        self._pace = "", 0.0, 0.0

    def advance(self, patience: float = 0) -> str | None:
        """Do what can be done now. Returns the job's message once it has finished."""
        try:
            if self.step and not self.step.poll(patience):
                return None
            if self._cancelled:
                raise Cancelled
            self.step = self._job.send(self.step.result() if self.step else None)
            self.step.start(self._interactive)
        except StopIteration as end:
            self.close()
            return str(end.value)
        except BaseException:
            self.close()
            raise
        return None

    def finish(self, progress: Progress) -> str:
        message = None
        while message is None:
            step, message = self.step, self.advance(0.05)
            if step:
                progress(*step.progress)
        return message

    def cancel(self) -> None:
        self._cancelled = True
        if self.step:
            self.step.cancel()

    def close(self) -> None:
        global current
        if current is self:
            current = None
        if self.step and not self.step.poll(0):
            self.step.cancel()
        self._job.close()

    def status(self) -> tuple[str, float]:
        """A line with the time left, and the fraction done."""
        activity, done, total = self.step.progress if self.step else ("Starting", 0, 1)
        fraction = done / total
        if activity != self._pace[0] or fraction < self._pace[2]:
            self._pace = activity, time.monotonic(), fraction
        _, since, first_fraction = self._pace
        if self._cancelled or fraction <= first_fraction:
            return "Cancelling" if self._cancelled else activity, fraction
        minutes, seconds = divmod(round((time.monotonic() - since) * (1 - fraction) / (fraction - first_fraction)), 60)
        return f"{activity} {fraction:.0%}, {minutes}:{seconds:02} left", fraction


current: Task | None = None
# The last message for the user, and whether it tells of a failure.
last_outcome: tuple[str, bool] | None = None


def abandon() -> None:
    if current:
        current.cancel()
        current.close()
