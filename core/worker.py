"""The add-on's child process. It reads a JSON request a line, and answers with progress, then a result or an error.

It stops when its input closes, which is how it is cancelled, and why it cannot outlive Blender.
"""

import _thread
import contextlib
import json
import os
import queue
import signal
import sys
import threading
import time
from typing import Any, TextIO

from .errors import StereoStyleError
from .process import tune_process
from .progress import Progress

# Sets replies apart from whatever libraries print.
REPLY_MARK = "\x1e"
_SECONDS_TO_TIDY_UP = 10


def _run(job: str, arguments: dict[str, Any], progress: Progress) -> Any:
    """Imports wait for the job, since `install` runs in a Python that has none of the packages."""
    match job:
        case "install":
            from .runtime import install

            install(**arguments, progress=progress)
        case "check":
            from .jobs.preview import warm_up

            warm_up(**arguments)
        case "fetch_vgg":
            from .perception.download import vgg_weights
            from .settings import Judge

            vgg_weights(Judge(**arguments), progress)
        case "layers":
            from .jobs.inspect import inspect

            return [layer for layer, passes in inspect(**arguments).layers.items() if "colour" in passes]
        case "preview":
            from .jobs.preview import preview

            preview(**arguments)
        case "stylize":
            from .jobs.stylize import stylize

            return stylize(**arguments, progress=progress).notes
        case "export":
            from .jobs.export import export

            return str(export(**arguments, progress=progress)[0])
        case "train":
            from .jobs.train import train

            train(**arguments, progress=progress)
    return None


def _answer(request: dict[str, Any], progress: Progress) -> dict[str, Any]:
    try:
        return {"result": _run(request["job"], request["arguments"], progress)}
    except (StereoStyleError, OSError) as error:
        return {"error": str(error)}
    except ImportError as error:
        cause = str(error).strip().splitlines()[0]
        return {
            "error": f"{sys.executable}: cannot run StereoStyle ({cause}). "
            "Install or repair the runtime in Preferences."
        }


def _private_input() -> TextIO:
    """Standard input, kept from libraries: on Windows some hang as they load while a thread is reading it."""
    private = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return open(private, encoding="utf-8")


def _send(message: dict[str, Any]) -> None:
    print(f"{REPLY_MARK}{json.dumps(message)}\n", end="", flush=True)


def _listen(stream: TextIO, requests: "queue.Queue[str]") -> None:
    for line in stream:
        requests.put(line)
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        # Unlike interrupt_main, a real signal also ends a wait on a child process.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    requests.put("")
    time.sleep(_SECONDS_TO_TIDY_UP)
    os._exit(1)


def main() -> None:
    tune_process()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    requests: queue.Queue[str] = queue.Queue()
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=_listen, args=(_private_input(), requests), daemon=True).start()
        for line in iter(requests.get, ""):
            _send(_answer(json.loads(line), lambda *state: _send({"progress": state})))


if __name__ == "__main__":
    main()
