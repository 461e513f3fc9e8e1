"""The panel's art direction, through real renders."""

import json

import bpy
import numpy as np
import pytest
from PIL import Image

from tests import exr_files
from tests.addon import scenes

ops = bpy.ops.stereostyle


def rendered(number=1):
    channels = exr_files.read(scenes.passes_file(number))[1]
    return np.array([exr_files.stacked(channels, f"ViewLayer.Combined.{eye}.", "RGB") for eye in ("left", "right")])


def previewed():
    return np.array(Image.open(bpy.data.images["StereoStyle Preview"].filepath)) / 255


def test_a_selected_object_is_left_unpainted_in_both_eyes(tmp_path):
    scene = scenes.blocks(tmp_path)
    bpy.data.objects["Ground"].select_set(True)
    ops.preview_frame()
    whole = previewed()
    ops.add_matte()
    scene.stereostyle.mattes[0].strength = 0
    ops.preview_frame(render=False)
    assert np.abs(previewed() - whole)[-8:].mean() > 0.03
    ops.paint_shot()
    change = np.abs(exr_files.eyes(scenes.painted_file(1)) - rendered())
    assert change[:, -4:, :50].max() < 0.002
    assert change[:, :10].mean() > 0.03
    assert not scene.view_layers[0].use_pass_cryptomatte_object

    scene.stereostyle.mattes[0].pick = "Gruond"
    with pytest.raises(RuntimeError, match=r"no object called 'Gruond'.*Ground"):
        ops.stylize()
    ops.remove_matte()
    assert ops.stylize() == {"FINISHED"}


@pytest.mark.parametrize("driven", [False, True])
def test_strength_follows_its_keyframes(driven, tmp_path, addon):
    scene = scenes.blocks(tmp_path, frames=(1, 3), size=(48, 28))
    if driven:
        scene.driver_add("stereostyle.strength").driver.expression = "(frame - 1) / 2"
    for frame, strength in () if driven else ((1, 0), (3, 1)):
        scene.stereostyle.strength = strength
        scene.keyframe_insert("stereostyle.strength", frame=frame)

    def strengths():
        return [json.loads(exr_files.read(scenes.painted_file(n))[0]["stereostyle"])["strength"] for n in (1, 2, 3)]

    ops.paint_shot()
    assert strengths() == pytest.approx([0, 0.5, 1])
    assert np.array_equal(exr_files.eyes(scenes.painted_file(1)), rendered())
    assert scene.frame_current == 1
    assert addon.command.main(["--only", "stylize", "--strength", "0.25"]) == 0
    assert strengths() == [0.25] * 3


def test_a_right_hero_and_extra_layers_reach_the_compositor_the_right_way_round(tmp_path):
    scene = scenes.blocks(tmp_path)
    scene.stereostyle.hero, scene.stereostyle.beauty, scene.stereostyle.masks = "right", True, True
    ops.paint_shot()
    channels = exr_files.read(scenes.painted_file(1))[1]
    painted = np.array([exr_files.stacked(channels, prefix, "RGB") for prefix in ("left.", "")])
    assert np.allclose(scenes.composited(scene, 1, tmp_path), painted, rtol=0.002, atol=0.001)
    assert np.array_equal(exr_files.stacked(channels, "beauty.right.", "RGB"), rendered()[1])


def test_a_half_size_preview_predicts_the_final(tmp_path):
    scene = scenes.blocks(tmp_path, size=(240, 136))
    pictures = []
    for percentage in (100, 50):
        scene.render.resolution_percentage = percentage
        ops.preview_frame()
        pictures.append(previewed())
    sky = pictures[0].reshape(68, 2, 120, 2, 3).mean((1, 3))[:10].mean(2), pictures[1][:10].mean(2)
    assert np.corrcoef(*(picture.ravel() for picture in sky))[0, 1] > 0.9
