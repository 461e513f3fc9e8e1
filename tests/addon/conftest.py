"""These tests drive the real thing: the built zip, installed in real Blender, with its worker in a child process."""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# Blender reads this as it loads, and the tests must not touch the user's own set-up.
_resources = tempfile.TemporaryDirectory(prefix="stereostyle-blender-")
os.environ["BLENDER_USER_RESOURCES"] = _resources.name
os.environ.setdefault("STEREOSTYLE_PYTHON", sys.executable)
# The core's tests share this process, and torch's CUDA build crashes if it loads triton after an EEVEE render.
sys.modules.setdefault("triton", None)

from tests.addon.scenes import MODULE, REPOSITORY, bpy  # noqa: E402


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    tool = next(Path(bpy.utils.resource_path("LOCAL")).rglob("blender_ext.py"))
    path = tmp_path_factory.mktemp("zip") / "stereostyle.zip"
    for arguments in (["build", "--source-dir", REPOSITORY, "--output-filepath", path], ["validate", path]):
        subprocess.run([sys.executable, tool, *arguments], check=True)
    return path


@pytest.fixture(scope="session", autouse=True)
def addon(extension_zip):
    bpy.ops.extensions.package_install_files(filepath=str(extension_zip), repo="user_default", enable_on_install=True)
    yield importlib.import_module(f"{MODULE}.addon")
    bpy.ops.preferences.addon_disable(module=MODULE)
