"""The whole flow in a real Blender program, named by STEREOSTYLE_TEST_BLENDER."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import exr_files

BLENDER = os.environ.get("STEREOSTYLE_TEST_BLENDER")
REPOSITORY = Path(__file__).parents[2]
SMALL = """
import bpy, sys
scene = bpy.context.scene
scene.render.resolution_percentage, scene.frame_end = 15, 5
scene.cycles.samples, scene.cycles.use_denoising = 2, False
scene.render.use_multiview = sys.argv[-2] == "stereo"
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1])
"""

pytestmark = pytest.mark.skipif(not BLENDER, reason="STEREOSTYLE_TEST_BLENDER names no Blender executable")


@pytest.fixture(scope="module")
def blender(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blender")
    environment = {"STEREOSTYLE_PYTHON": sys.executable, **os.environ, "BLENDER_USER_RESOURCES": str(folder)}

    def run(*arguments, before=(), expect=0):
        result = subprocess.run([*before, BLENDER, *arguments], env=environment, capture_output=True, text=True)
        assert result.returncode == expect, result.stdout + result.stderr
        return result.stdout + result.stderr

    archive = folder / "stereostyle.zip"
    run("-c", "extension", "build", "--source-dir", REPOSITORY, "--output-filepath", archive)
    run("-c", "extension", "validate", archive)
    run("-c", "extension", "install-file", "-r", "user_default", "-e", archive)
    run(
        "-b",
        "--python-expr",
        "import bpy; bpy.context.preferences.view.show_splash = False; bpy.ops.wm.save_userpref()",
    )
    return run


def small_shot(blender, folder, views):
    sample = REPOSITORY / "sample_scenes" / "windmill.blend"
    blender("-b", sample, "--python-exit-code", "1", "--python-expr", SMALL, "--", views, folder / "shot.blend")
    return folder / "shot.blend"


def test_the_background_command(blender, tmp_path):
    shot = small_shot(blender, tmp_path, "stereo")
    saved = shot.read_bytes()
    assert "Painting: 100%" in blender("-b", shot, "-c", "stereostyle", "--frames", "2-3")
    left, right = exr_files.eyes(tmp_path / "shot_stereostyle" / "Scene" / "painted" / "ViewLayer.0003.exr")
    assert abs(left - right).mean() > 0.01
    assert shot.read_bytes() == saved
    assert "Choose from" in blender("-b", shot, "-c", "stereostyle", "--style", "monet", expect=1)


@pytest.mark.skipif(not all(map(shutil.which, ("xvfb-run", "xdotool"))), reason="needs xvfb-run and xdotool")
def test_the_window(blender, tmp_path):
    script = Path(__file__).with_name("in_window.py")
    screen = ["xvfb-run", "-a", "-f", tmp_path / "authority", "-s", "-screen 0 1280x800x24"]
    output = blender(small_shot(blender, tmp_path, "flat"), "-P", script, before=screen)
    assert "All steps passed" in output
    assert "Traceback" not in output
