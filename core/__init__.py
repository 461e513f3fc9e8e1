"""StereoStyle turns stereo renders into moving paintings that are comfortable to watch in 3D.

Names load on first use: the add-on imports this package inside Blender, where torch must stay out.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .version import VERSION

if TYPE_CHECKING:
    from .catalog import styles as styles
    from .errors import StereoStyleError as StereoStyleError
    from .frame import Frame as Frame
    from .frame import View as View
    from .jobs.demo import demo as demo
    from .jobs.export import export as export
    from .jobs.farm import farm as farm
    from .jobs.inspect import inspect as inspect
    from .jobs.measure import measure as measure
    from .jobs.nuke import nuke_script as nuke_script
    from .jobs.stylize import read_frames as read_frames
    from .jobs.stylize import stylize as stylize
    from .jobs.stylize import stylize_frames as stylize_frames
    from .jobs.train import train as train
    from .views.parts import Parts as Parts
    from .views.synthesis import Layered as Layered

__version__ = VERSION

_HOMES = {
    "Frame": "frame",
    "Layered": "views.synthesis",
    "Parts": "views.parts",
    "StereoStyleError": "errors",
    "View": "frame",
    "demo": "jobs.demo",
    "export": "jobs.export",
    "farm": "jobs.farm",
    "inspect": "jobs.inspect",
    "measure": "jobs.measure",
    "nuke_script": "jobs.nuke",
    "read_frames": "jobs.stylize",
    "styles": "catalog",
    "stylize": "jobs.stylize",
    "stylize_frames": "jobs.stylize",
    "train": "jobs.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
