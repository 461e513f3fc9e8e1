"""The add-on as a citizen of Blender: its zip, its settings, its worker and its runtime."""

import json
import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

from tests import exr_files
from tests.addon import scenes

ops = bpy.ops.stereostyle


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_zip_holds_the_product_alone(extension_zip):
    with zipfile.ZipFile(extension_zip) as archive:
        names = {name.split("/")[0] for name in archive.namelist()}
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
        assert f'"{manifest["version"]}"' in archive.read("core/version.py").decode()
    assert names == {"__init__.py", "blender_manifest.toml", "addon", "core", "LICENSE", "README.md", "CHANGELOG.md"}


def test_prepare_scene_says_what_it_changed_and_can_be_undone(addon):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.ops.ed.undo_push()
    ops.prepare_scene("EXEC_DEFAULT", True)
    assert bpy.context.scene.render.use_multiview
    assert all(change in addon.tasks.last_outcome[0] for change in ("stereoscopy", "Z pass", "Vector pass"))
    bpy.ops.ed.undo()
    assert not bpy.context.scene.render.use_multiview
    assert not bpy.context.view_layer.use_pass_vector


def test_settings_are_saved_in_the_blend(tmp_path):
    settings = scenes.blocks(tmp_path).stereostyle
    settings.gallery, settings.strength, settings.method, settings.temporal = "udnie", 0.5, "independent", False
    bpy.ops.wm.save_mainfile()
    scenes.blocks(None)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    settings = bpy.context.scene.stereostyle
    assert (settings.style, settings.strength, settings.method, settings.temporal) == (
        "udnie",
        0.5,
        "independent",
        False,
    )


def test_saved_choices_keep_their_numbers():
    released = {
        "method": ["locked", "independent", "middle", "optimize", "reproject"],
        "bits": ["same", "half", "float"],
        "compression": ["zip", "zips", "piz", "rle", "none", "dwaa", "dwab"],
        "packing": ["none", "side_by_side", "top_bottom", "half_side_by_side", "half_top_bottom"],
        "hero": ["left", "right"],
        "precision": ["auto", "full", "half"],
        "preview_layout": ["left", "right", "side_by_side", "anaglyph"],
    }
    for name, choices in released.items():
        items = bpy.context.scene.stereostyle.bl_rna.properties[name].enum_items
        assert [items[choice].value for choice in choices] == list(range(len(choices)))


def test_every_control_has_a_tooltip(addon):
    operators = [getattr(ops, name).get_rna_type() for name in dir(ops)]
    groups = [bpy.context.scene.stereostyle.bl_rna, addon.preferences.preferences().bl_rna, *operators]
    groups.append(addon.properties.MatteSettings.bl_rna)
    controls = [
        p for group in groups for p in group.properties if p.is_runtime and not p.is_hidden and p.name != "Name"
    ]
    assert len(operators) == 12
    assert [item.identifier for item in (*operators, *controls) if len(item.description) < 12] == []


@pytest.mark.parametrize(
    ("change", "operator", "cause"),
    [
        (lambda scene: None, "stylize", "Render Passes first"),
        (lambda scene: None, "load_result", "Stylize first"),
        (lambda scene: setattr(scene, "camera", None), "render_passes", "no camera"),
        (lambda scene: setattr(scene.camera.data, "type", "PANO"), "render_passes", "panoramic"),
        (lambda scene: setattr(scene.stereostyle, "style", "//gone.safetensors"), "paint_shot", "gone.safetensors"),
        (lambda scene: setattr(scene.stereostyle, "sequence", "//gone.0001.exr"), "paint_shot", "no such files"),
    ],
)
def test_mistakes_are_reported_before_rendering(change, operator, cause, tmp_path):
    scene = scenes.blocks(tmp_path)
    change(scene)
    with pytest.raises(RuntimeError, match=cause) as error:
        getattr(ops, operator)()
    assert "Traceback" not in str(error.value)
    assert not scenes.passes_file(1).exists()
    assert scene.render.image_settings.file_format == "PNG"


def test_training_stays_offline_while_blender_does(tmp_path, addon, monkeypatch):
    scenes.blocks(tmp_path)
    (tmp_path / "a.png").touch()
    addon.worker.stop()
    addon.preferences.preferences().vgg_folder = ""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    with pytest.raises(RuntimeError, match="Allow online access"):
        ops.new_style(filepath=str(tmp_path / "a.png"))
    addon.worker.stop()


@pytest.fixture
def painting(tmp_path, addon):
    """A long Stylize, caught after its first frames."""
    scene = scenes.blocks(tmp_path, frames=(1, 40), size=(64, 36))
    ops.render_passes()
    task = addon.tasks.Task(addon.jobs.stylize(addon.scene_ref.SceneRef(scene)), interactive=False)
    wait_until(lambda: task.advance() or scenes.painted_file(2).exists())
    return task


def test_cancelling_keeps_whole_frames_only(painting, addon):
    process = addon.worker._warm.process
    ops.cancel()
    with pytest.raises(addon.tasks.Cancelled):
        painting.finish(lambda *_: None)
    wait_until(lambda: process.poll() is not None)
    frames = list(scenes.painted_file(1).parent.iterdir())
    assert 2 <= len(frames) < 40
    assert all(path.name.startswith("ViewLayer.") and exr_files.eyes(path).any() for path in frames)


def test_an_undo_while_the_worker_runs_does_no_harm(tmp_path, addon):
    scene = scenes.blocks(tmp_path)
    for _ in range(2):
        bpy.ops.ed.undo_push()
    task = addon.tasks.Task(addon.jobs.paint_shot(addon.scene_ref.SceneRef(scene)), interactive=False)
    task.advance()
    bpy.ops.ed.undo()
    assert task.finish(lambda *_: None).startswith("Loaded")


def test_a_worker_that_dies_is_reported_and_replaced(painting, addon):
    addon.worker._warm.process.kill()
    with pytest.raises(Exception, match=r"The painting process .*Try again"):
        painting.finish(lambda *_: None)
    assert ops.stylize() == {"FINISHED"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_blender_has_no_torch_and_no_worker_outlives_it(tmp_path):
    scenes.blocks(tmp_path)
    script = f"""
import os, sys, bpy
bpy.ops.preferences.addon_enable(module={scenes.MODULE!r})
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.stereostyle.paint_shot()
print("worker", sys.modules[{scenes.MODULE!r}].addon.worker._warm.process.pid, "torch" in sys.modules, flush=True)
os.kill(os.getpid(), {signal.SIGKILL:d})
"""
    output = subprocess.run([sys.executable, "-c", script, bpy.data.filepath], capture_output=True, text=True).stdout
    _, process, has_torch = next(line for line in output.splitlines() if line.startswith("worker")).split()
    assert has_torch == "False"
    wait_until(lambda: subprocess.run(["grep", "-qs", "core.worker", f"/proc/{process}/cmdline"]).returncode)


def test_disabling_leaves_nothing_behind(tmp_path, addon):
    scenes.blocks(tmp_path)
    ops.preview_frame()
    process = addon.worker._warm.process
    bpy.ops.preferences.addon_disable(module=scenes.MODULE)
    try:
        wait_until(lambda: process.poll() is not None)
        assert not hasattr(bpy.types.Scene, "stereostyle")
        assert [name for name in dir(bpy.types) if "stereostyle" in name.lower()] == []
    finally:
        bpy.ops.preferences.addon_enable(module=scenes.MODULE)


def test_the_command_renders_what_a_chunk_needs_and_returns_true_codes(tmp_path, addon, capfd):
    scenes.blocks(tmp_path, frames=(1, 49), size=(32, 18))
    assert addon.command.main(["--frames", "47-48", "--style", "udnie", "--strength", "0.5"]) == 0
    assert sorted(scenes.painted_file(1).parent.iterdir()) == [scenes.painted_file(47), scenes.painted_file(48)]
    assert min(scenes.passes_file(1).parent.iterdir()) == scenes.passes_file(18)
    assert '"strength": 0.5' in exr_files.read(scenes.painted_file(48))[0]["stereostyle"]
    assert addon.command.main(["--frames", "5", "--only", "stylize"]) == 1
    assert addon.command.main(["--method", "oil"]) == 2
    assert "frame 1 is missing" in capfd.readouterr().err


def test_the_command_keeps_what_is_current_and_redoes_a_changed_scene(tmp_path, addon, capfd):
    scenes.blocks(tmp_path, frames=(1, 2), size=(32, 18))

    def output(*arguments):
        assert addon.command.main(list(arguments)) == 0
        return capfd.readouterr().out

    assert "Rendered 2 frames" in output()
    assert "Skipped as current: 1-2" in (again := output()) and "Kept 2 frames" in again
    assert "Skipped" not in (restyled := output("--seed", "4")) and "Kept 2 frames" in restyled
    bpy.data.objects["Ball"].hide_render = True
    bpy.ops.wm.save_mainfile()
    assert "Skipped" not in (changed := output()) and "Rendered 2 frames" in changed


def test_a_farm_job_renders_each_frame_once_and_paints_without_blender(tmp_path, addon, capfd):
    scene = scenes.blocks(tmp_path / "Daniël's $HOME", frames=(1, 6), size=(32, 18))
    scene.stereostyle.keep_colors = 0.5
    bpy.ops.wm.save_mainfile()
    core = [os.environ["STEREOSTYLE_PYTHON"], "-m", "stereostyle"]
    options = ["--job", tmp_path / "job", "--frames", "3-6", "--scheduler", "flamenco", "--style", "udnie"]
    subprocess.run([*core, "farm", bpy.data.filepath, *options], check=True)
    render, paint = json.loads(json.loads((tmp_path / "job" / "job.json").read_text())["settings"]["steps"])
    for chunk in reversed(render["chunks"]):
        assert addon.command.main([*render["command"][5:], f"--frames={chunk}"]) == 0
    assert re.findall(r"Rendered (\d) frames\.\n", capfd.readouterr().out) == ["3", "3"]
    subprocess.run([*core, *paint["command"][1:], f"--frames={paint['chunks'][0]}"], check=True)
    assert addon.command.main(["--only", "stylize", "--frames", "3-6", "--style", "udnie"]) == 0
    assert "Skipped as current: 3-6" in capfd.readouterr().out


def test_the_example_script_paints_its_frames(tmp_path, monkeypatch):
    scenes.blocks(tmp_path, frames=(1, 4), size=(32, 18))
    monkeypatch.setattr(sys, "argv", ["blender", "--", "2", "udnie"])
    runpy.run_path(scenes.REPOSITORY / "docs" / "examples" / "paint_shot.py")
    assert list(scenes.painted_file(2).parent.iterdir()) == [scenes.painted_file(2)]
    assert '"style": "udnie"' in exr_files.read(scenes.painted_file(2))[0]["stereostyle"]


@pytest.fixture
def no_runtime(addon, monkeypatch):
    monkeypatch.delenv("STEREOSTYLE_PYTHON")
    preferences = addon.preferences.preferences()
    yield preferences
    preferences.python = preferences.wheels_folder = ""


def test_a_missing_or_unfit_runtime_says_how_to_mend_it(no_runtime, tmp_path):
    scenes.blocks(tmp_path)
    with pytest.raises(RuntimeError, match="Press Install Runtime"):
        ops.paint_shot()
    with pytest.raises(RuntimeError, match="Online access is off"):
        ops.install_runtime()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    no_runtime.python = str(tmp_path / "bare" / Path(sys.executable).relative_to(sys.prefix))
    with pytest.raises(RuntimeError, match=r"No module named.*repair the runtime"):
        ops.paint_shot()
    assert not scenes.passes_file(1).exists()


@pytest.mark.skipif(
    "STEREOSTYLE_TEST_WHEELS" not in os.environ, reason="STEREOSTYLE_TEST_WHEELS names no wheels folder"
)
def test_the_runtime_installs_from_wheels_and_outlasts_a_failed_repair(no_runtime, addon, tmp_path):
    scenes.blocks(tmp_path)
    no_runtime.wheels_folder = os.environ["STEREOSTYLE_TEST_WHEELS"]
    assert ops.install_runtime() == {"FINISHED"}
    runtime = addon.preferences.runtime_folder()

    repair = addon.tasks.Task(addon.install.install_runtime(), interactive=False)
    wait_until(lambda: repair.advance() or repair.status()[0].startswith("Unpacking"))
    repair.cancel()
    with pytest.raises(addon.tasks.Cancelled):
        repair.finish(lambda *_: None)
    (tmp_path / "broken-1.0-py3-none-any.whl").touch()
    no_runtime.wheels_folder = str(tmp_path)
    with pytest.raises(RuntimeError, match=r"could not be installed.*No matching distribution"):
        ops.install_runtime()

    assert ops.paint_shot() == {"FINISHED"}
    assert Path(addon.worker._warm.python).is_relative_to(runtime)
    assert list(runtime.parent.glob("runtime*")) == [runtime]
    addon.worker.stop()
    shutil.rmtree(runtime)


def test_the_sample_scenes_render_from_a_checkout(tmp_path):
    arguments = ["jumble", "-o", tmp_path, "--width=32", "--frames=1", "--samples=1"]
    subprocess.run([sys.executable, "-m", "sample_scenes.render", *arguments], cwd=scenes.REPOSITORY, check=True)
    assert exr_files.read(tmp_path / "jumble.0001.exr")[1]["ViewLayer.Depth.right.Z"].shape == (18, 32)
