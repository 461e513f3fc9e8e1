"""Runs inside Blender's window, and does what an artist would. Any failed assertion becomes the exit code."""

import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy

addon = sys.modules["bl_ext.user_default.stereostyle"].addon
ops = bpy.ops.stereostyle
window = bpy.context.window_manager.windows[0]


def press(operator, **properties):
    with bpy.context.temp_override(window=window):
        operator("INVOKE_DEFAULT", True, **properties)


def until(condition):
    while not condition():
        yield


def idle():
    yield from until(lambda: addon.tasks.current is None)


def doing(activity):
    return addon.tasks.current.status()[0].startswith(activity)


def escape():
    # Blender's render does not hear simulated events, so this is a real key press.
    subprocess.run(["xdotool", "mousemove", "400", "400", "key", "Escape"], check=True)


def preview_pixels():
    return bpy.data.images["StereoStyle Preview"].pixels[:]


def session():
    scene = bpy.context.scene
    painted = Path(bpy.data.filepath).parent / "shot_stereostyle" / "Scene" / "painted"
    press(ops.prepare_scene)
    assert scene.render.use_multiview

    press(ops.preview_frame)
    yield from idle()
    yield from until(lambda: not window.modal_operators)
    assert addon.tasks.last_outcome == ("Previewed frame 1.", False), addon.tasks.last_outcome
    yield from until(lambda: len(bpy.context.window_manager.windows) == 2)
    before = preview_pixels()
    scene.stereostyle.gallery = "udnie"
    yield from until(lambda: preview_pixels() != before)
    yield from idle()

    last_frame, scene.frame_end = scene.frame_end, 20
    press(ops.paint_shot)
    yield from until(lambda: doing("Rendering 5%"))
    escape()
    yield from idle()
    assert addon.tasks.last_outcome[0].startswith("Cancelled"), addon.tasks.last_outcome
    assert (scene.render.image_settings.file_format, scene.frame_current) == ("PNG", 1)

    scene.frame_end = last_frame
    press(ops.paint_shot)
    yield from until(lambda: doing("Painting"))
    escape()
    yield from idle()
    assert addon.tasks.last_outcome[0].startswith("Cancelled"), addon.tasks.last_outcome

    press(ops.paint_shot)
    yield from idle()
    assert "Loaded into the compositor" in addon.tasks.last_outcome[0], addon.tasks.last_outcome
    assert len(list(painted.iterdir())) == last_frame
    assert "torch" not in sys.modules


def tick(steps=session(), deadline=time.monotonic() + 400):  # noqa: B008
    try:
        assert time.monotonic() < deadline
        next(steps)
    except StopIteration:
        print("All steps passed", flush=True)
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    return 0.02


bpy.app.timers.register(tick, first_interval=1)
