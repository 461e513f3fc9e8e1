"""Installing the runtime, with Blender's own Python."""

import sys
from pathlib import Path

from ..core.errors import StereoStyleError
from . import worker
from .folders import absolute
from .preferences import can_install, preferences, runtime_folder
from .tasks import Job


def install_runtime() -> Job[str]:
    if not can_install():
        raise StereoStyleError("Online access is off. Allow it in Preferences > System, or name a Wheels Folder.")
    wheels = preferences().wheels_folder
    request = {
        "folder": str(runtime_folder()),
        "gpu": preferences().build == "GPU",
        "wheels": str(absolute(wheels)) if wheels else None,
    }
    try:
        yield worker.WorkerStep("Installing", "install", request, python=Path(sys.executable))
    finally:
        worker.stop()
    return "The runtime is installed."
