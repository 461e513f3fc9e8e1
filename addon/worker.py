"""The child process that runs the bundled core. It stays warm between jobs."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from pathlib import Path
from typing import Any

from ..core.errors import StereoStyleError
from ..core.worker import REPLY_MARK
from .preferences import own_python, runtime_problem, worker_python

_EXTENSION_FOLDER = Path(__file__).parent.parent


class Worker:
    def __init__(self, python: Path) -> None:
        self.python = python
        self.replies: queue.Queue[dict[str, Any]] = queue.Queue()
        self._last_words: deque[str] = deque(maxlen=1)
        # Blender's own Python settings would break another Python.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
        # A studio's own Python may find its packages through PYTHONPATH.
        search_path = [str(_EXTENSION_FOLDER), os.environ.get("PYTHONPATH", "") if own_python() else ""]
        try:
            self.process: subprocess.Popen[str] = subprocess.Popen(
                # -B: the add-on's folder may be read-only. -P: nothing is imported from the current folder.
                [str(python), "-B", "-P", "-m", "core.worker"],
                env=environment | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise StereoStyleError(
                f"{python}: cannot be started ({error.strerror}). Repair the runtime in Preferences."
            ) from error
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_ready(self) -> bool:
        return self.process.poll() is None and not (self.process.stdin and self.process.stdin.closed)

    def send(self, job: str, arguments: dict[str, Any]) -> None:
        # If it has died, the listener says so.
        with contextlib.suppress(OSError):
            print(json.dumps({"job": job, "arguments": arguments}), file=self.process.stdin, flush=True)

    def stop(self) -> None:
        """It tidies up and exits when its input closes."""
        with contextlib.suppress(OSError):
            if self.process.stdin:
                self.process.stdin.close()

    def _listen(self) -> None:
        for line in self.process.stdout or ():
            if REPLY_MARK in line:
                self.replies.put(json.loads(line.partition(REPLY_MARK)[2]))
            elif line.strip():
                self._last_words.append(line.strip())
                print(f"StereoStyle: {line}", end="", file=sys.stderr)
        code = self.process.wait()
        cause = "was killed, perhaps for lack of memory" if code == -9 else f"stopped with code {code}"
        words = "".join(f" ({line})" for line in self._last_words)
        remedy = "Try again, and if it recurs, repair the runtime in Preferences."
        self.replies.put({"error": f"The painting process {cause}{words}. {remedy}"})


_warm: Worker | None = None


def stop() -> None:
    global _warm
    if _warm:
        _warm.stop()
    _warm = None


def _worker_for(python: Path) -> Worker:
    global _warm
    if _warm is None or _warm.python != python or not _warm.is_ready:
        stop()
        _warm = Worker(python)
    return _warm


class WorkerStep:
    """One of the jobs in core/worker.py."""

    holds_scene = False

    def __init__(self, activity: str, job: str, arguments: dict[str, Any], python: Path | None = None) -> None:
        if python is None and (problem := runtime_problem()):
            raise StereoStyleError(problem)
        self.progress: tuple[str, float, float] = activity, 0, 1
        self._worker = _worker_for(python or worker_python())
        self._request = job, arguments
        self._ending: dict[str, Any] | None = None

    def start(self, interactive: bool) -> None:
        self._worker.send(*self._request)

    def poll(self, patience: float) -> bool:
        with contextlib.suppress(queue.Empty):
            while self._ending is None:
                reply = self._worker.replies.get(timeout=patience)
                if "progress" in reply:
                    self.progress, patience = tuple(reply["progress"]), 0
                else:
                    self._ending = reply
        return self._ending is not None

    def result(self) -> Any:
        ending = self._ending or {}
        if "error" in ending:
            raise StereoStyleError(ending["error"])
        return ending["result"]

    def cancel(self) -> None:
        self._worker.stop()
