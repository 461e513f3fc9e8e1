"""The add-on's preferences, and the state of the runtime that they describe."""

import os
import shutil
from pathlib import Path
from typing import Any

import bpy

from ..core.runtime import python_in
from . import widgets
from .folders import EXTENSION, absolute, user_folder

PYTHON_VARIABLE = "STEREOSTYLE_PYTHON"


class StereoStylePreferences(bpy.types.AddonPreferences):
    bl_idname = EXTENSION

    build: bpy.props.EnumProperty(
        name="Build",
        description="Which build of PyTorch to install. On a Mac both are the same, and use its GPU",
        items=[
            ("CPU", "CPU", "Works on any machine. About 1.3 GB on disk"),
            ("GPU", "NVIDIA GPU", "For NVIDIA cards. About 6 GB on disk"),
        ],
    )
    wheels_folder: bpy.props.StringProperty(
        name="Wheels Folder", description="Install from this folder of wheels, with no network", subtype="DIR_PATH"
    )
    python: bpy.props.StringProperty(
        name="Own Python",
        description="Use this Python, which already has StereoStyle's requirements, instead of installing a runtime",
        subtype="FILE_PATH",
    )
    vgg_folder: bpy.props.StringProperty(
        name="VGG Folder",
        description="A folder with model.safetensors from timm/vgg16.tv_in1k, to train new styles with no network",
        subtype="DIR_PATH",
    )

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.use_property_split = True
        if widgets.draw_activity(layout, context):
            return
        layout.row().prop(self, "build", expand=True)
        draw_runtime(layout, context, offer_repair=True)
        layout.separator()
        for name in ("wheels_folder", "python", "vgg_folder"):
            layout.prop(self, name)


CLASSES = (StereoStylePreferences,)


def preferences() -> Any:
    return bpy.context.preferences.addons[EXTENSION].preferences


def vgg_options() -> dict[str, Any]:
    folder = preferences().vgg_folder
    return {"vgg_folder": str(absolute(folder)) if folder else None, "download": bpy.app.online_access}


def runtime_folder() -> Path:
    return user_folder() / "runtime"


def own_python() -> str:
    """The Python that the user named, if any."""
    named = os.environ.get(PYTHON_VARIABLE) or preferences().python
    return named and (shutil.which(named) or str(absolute(named)))


def worker_python() -> Path:
    return Path(own_python() or python_in(runtime_folder()))


def runtime_problem() -> str | None:
    if worker_python().is_file():
        return None
    if own_python():
        where = PYTHON_VARIABLE if os.environ.get(PYTHON_VARIABLE) else "Own Python in Preferences"
        return f"{own_python()}: is not a Python. Correct or clear {where}."
    return "StereoStyle needs its runtime. Press Install Runtime, in its panel or in Preferences."


def can_install() -> bool:
    return bool(bpy.app.online_access or preferences().wheels_folder)


def draw_runtime(layout: Any, context: Any, offer_repair: bool = False) -> None:
    """What is missing, and the button that supplies it."""
    problem = runtime_problem()
    if problem and own_python():
        widgets.draw_text(layout, context, problem, "ERROR")
    elif problem:
        widgets.draw_text(layout, context, "Painting needs PyTorch, which is installed once.", "INFO")
    elif offer_repair:
        layout.label(text=f"Using {worker_python()}", icon="CHECKMARK")
    if own_python() or not (problem or offer_repair):
        return
    if not can_install():
        widgets.draw_text(
            layout, context, "Allow online access, or name a Wheels Folder in Preferences.", "INTERNET_OFFLINE"
        )
        layout.use_property_split = False
        layout.prop(context.preferences.system, "use_online_access")
    row = layout.row()
    row.enabled = can_install()
    row.operator("stereostyle.install_runtime", text="Install Runtime" if problem else "Repair Runtime", icon="IMPORT")
