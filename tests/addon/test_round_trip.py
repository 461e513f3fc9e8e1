"""From a scene, through the worker, into the compositor and out of it."""

import importlib
import json

import bpy
import numpy as np
import pytest
from PIL import Image

from sample_scenes import kit, windmill
from tests import exr_files
from tests.addon import scenes

ops = bpy.ops.stereostyle


def test_each_eye_of_the_sample_gets_its_own_painted_pixels(tmp_path):
    scene = scenes.made_small(windmill.build(), tmp_path / "Daniël" / "镜头 01 {a} #2", frames=(11, 13))
    for operator in (ops.render_passes, ops.stylize, ops.load_result):
        assert operator() == {"FINISHED"}
    for number in (13, 11):
        painted = exr_files.eyes(scenes.painted_file(number))
        rendered = exr_files.stacked(exr_files.read(scenes.passes_file(number))[1], "ViewLayer.Combined.left.", "RGB")
        assert np.allclose(scenes.composited(scene, number, tmp_path), painted, rtol=0.002, atol=0.001)
        assert np.abs(painted[0] - painted[1]).mean() > 0.02
        assert np.abs(painted[0] - rendered).mean() > 0.05


def test_the_users_compositing_is_applied_once_and_never_goes_stale(tmp_path):
    scene = scenes.blocks(tmp_path)
    tree, render_layers, output = scenes.start_compositing(scene)
    exposure = tree.nodes.new("CompositorNodeExposure")
    exposure.inputs["Exposure"].default_value = -1
    tree.links.new(render_layers.outputs["Image"], exposure.inputs["Image"])
    tree.links.new(exposure.outputs[0], output)
    results, inventories = [], []
    for style in ("starry-night", "udnie"):
        scene.stereostyle.style = style
        ops.paint_shot()
        results.append(scenes.composited(scene, 1, tmp_path))
        assert np.allclose(results[-1], exr_files.eyes(scenes.painted_file(1)) / 2, rtol=0.002, atol=0.001)
        inventories.append((len(tree.nodes), len(tree.links), sum(i.source == "SEQUENCE" for i in bpy.data.images)))
    assert inventories[0] == inventories[1]
    assert np.abs(results[0] - results[1]).mean() > 0.02
    assert not any("Composite" in name for name in exr_files.read(scenes.passes_file(1))[1])


def test_depth_reaches_the_compositor_for_each_eye(tmp_path):
    scene = scenes.blocks(tmp_path)
    tree, render_layers, output = scenes.start_compositing(scene)
    tree.links.new(render_layers.outputs["Depth"], output)
    ops.paint_shot()
    channels = exr_files.read(scenes.painted_file(1))[1]
    depths = np.array([channels[f"depth.{eye}.Z"] for eye in ("left", "right")])
    assert render_layers.mute
    assert np.allclose(scenes.composited(scene, 1, tmp_path)[..., 0].clip(0, 99), depths.clip(0, 99), rtol=0.002)


def test_each_view_layer_is_painted_and_wired_in(tmp_path):
    scene = scenes.blocks(tmp_path)
    second = scene.view_layers.new("Red/Front")
    second.material_override = kit.material((0.8, 0.05, 0.05))
    tree, _, output = scenes.start_compositing(scene)
    node = tree.nodes.new("CompositorNodeRLayers")
    node.layer = second.name
    tree.links.new(node.outputs["Image"], output)
    ops.paint_shot()
    (red,) = scenes.painted_file(1).parent.glob("Red_Front*")
    assert np.allclose(scenes.composited(scene, 1, tmp_path), exr_files.eyes(red), rtol=0.002, atol=0.001)
    assert np.abs(exr_files.eyes(red) - exr_files.eyes(scenes.painted_file(1))).mean() > 0.02


@pytest.mark.parametrize("file_format", ["FFMPEG", "JPEG", "OPEN_EXR"])
def test_the_scene_is_left_as_it_was(file_format, tmp_path):
    scene = scenes.blocks(tmp_path, frames=(1, 2))
    scenes.set_output(scene, file_format, views_format="STEREO_3D", color_management="OVERRIDE")
    scene.render.image_settings.view_settings.exposure = 1.5
    if file_format == "OPEN_EXR":
        scenes.set_output(scene, file_format, color_depth="32", exr_codec="DWAA")
        scene.render.image_settings.linear_colorspace_settings.name = "ACEScg"
    scene.render.use_motion_blur = scene.render.use_stamp = scene.camera.data.dof.use_dof = True
    scene.render.stamp_note_text, scene.render.filepath = "v12", "//final/"
    scene.view_layers[0].use_pass_vector = False
    scene.frame_set(7)

    def snapshot():
        counts = len(bpy.data.scenes), len(bpy.data.node_groups)
        return counts, [scenes.settings_of(owner, 3) for owner in (scene, scene.view_layers[0], scene.camera.data)]

    before = snapshot()
    ops.render_passes()
    ops.stylize()
    ops.preview_frame()
    assert snapshot() == before
    assert not (tmp_path / "final").exists()
    sky = exr_files.stacked(exr_files.read(scenes.passes_file(1))[1], "ViewLayer.Combined.left.", "RGB")[2, 2]
    assert sky == pytest.approx((0.5, 0.6, 0.9), abs=0.005)


def test_an_unsaved_file_paints_and_keeps_its_frames_once_saved(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    scenes.blocks(None)
    ops.render_passes()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "later.blend"))
    ops.stylize()
    assert len(list(tmp_path.glob("StereoStyle/untitled-*/Scene/painted/*.exr"))) == 1


def test_a_relative_folder_and_a_single_view(tmp_path):
    scene = scenes.blocks(tmp_path)
    scene.render.use_multiview, scene.stereostyle.folder = False, "//out"
    ops.paint_shot()
    assert "right.R" not in exr_files.read(tmp_path / "out" / "Scene" / "painted" / "ViewLayer.0001.exr")[1]
    assert [image.filepath[:5] for image in bpy.data.images if image.source == "SEQUENCE"] == ["//out"]


def test_paint_starts_afresh_at_a_camera_marker(tmp_path):
    scene = scenes.blocks(tmp_path, frames=(1, 4))
    first = scene.camera
    second = kit.stereo_camera(36, 0.25, {0: (-0.4, -7, 1.8), 10: (1, -7, 1.8)}, (0, 0, 1))
    for frame, camera in ((1, first), (3, second)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    ops.paint_shot()
    notes = [json.loads(exr_files.read(scenes.passes_file(n))[0]["Note"].partition(":")[2]) for n in range(1, 5)]
    assert [(note["cut"], note["rig"]["lens"]) for note in notes] == [(False, 35), (False, 35), (True, 36), (False, 36)]
    after_cut = exr_files.eyes(scenes.painted_file(4))
    scene.frame_start = 3
    ops.stylize()
    assert np.array_equal(exr_files.eyes(scenes.painted_file(4)), after_cut)


@pytest.mark.parametrize("name", ["parlour", "dancer"])
def test_the_hard_samples_paint_by_default(name, tmp_path):
    scenes.made_small(importlib.import_module(f"sample_scenes.{name}").build(), tmp_path, frames=(5, 6))
    if bpy.app.version >= (5, 0):
        # Otherwise Cycles spends half a minute surveying the smoke.
        bpy.context.scene.cycles.volume_biased = True
    ops.paint_shot()
    painted, passes = exr_files.read(scenes.painted_file(6))[1], exr_files.read(scenes.passes_file(6))[1]
    color, alpha = exr_files.stacked(painted, "right.", "RGB"), painted["right.A"]
    assert np.array_equal(alpha, passes["ViewLayer.Combined.right.A"])
    assert np.isfinite(color).all()
    assert np.abs(painted["backward.right.u"]).max() > 0.2
    if name == "dancer":
        assert np.median(color[alpha == 0]) == 0


VIEWS = {
    "AgX": {},
    "Filmic": {"view_transform": "Filmic"},
    "Standard": {"view_transform": "Standard"},
    "graded": {
        "look": "AgX - Punchy",
        "exposure": 1.0,
        "gamma": 1.1,
        "use_white_balance": True,
        "white_balance_tint": 20,
    },
} | ({"ACES": {"view_transform": "ACES 2.0"}} if bpy.app.version >= (5, 0) else {})


@pytest.mark.parametrize("view", VIEWS)
def test_what_the_artist_sees_is_the_preview_and_has_the_paintings_colours(view, tmp_path, addon):
    scene = scenes.made_small(windmill.build(), tmp_path)
    for name, value in VIEWS[view].items():
        setattr(scene.view_settings, name, value)
    scene.stereostyle.preview_layout = "side_by_side"
    unpainted = scenes.composited(scene, 1, tmp_path, "PNG")
    ops.preview_frame()
    preview = np.array(Image.open(bpy.data.images["StereoStyle Preview"].filepath)) / 255
    ops.paint_shot()
    seen = scenes.composited(scene, 1, tmp_path, "PNG")
    assert np.abs(np.hstack(seen) - preview).mean() < 0.006

    # What the network makes of the picture on the artist's screen, with no view transform in the way.
    light = np.where(unpainted[0] < 0.04045, unpainted[0] / 12.92, ((unpainted[0] + 0.055) / 1.055) ** 2.4)
    exr_files.write(tmp_path / "seen.exr", ({}, {c: light[..., i].astype(np.float32) for i, c in enumerate("RGB")}))
    request = {"source": str(tmp_path / "seen.exr"), "output": str(tmp_path / "ideal.png")}
    step = addon.worker.WorkerStep("", "preview", request)
    step.start(False)
    assert step.poll(60)
    ideal = np.array(Image.open(tmp_path / "ideal.png")) / 255
    assert np.abs(seen[0] - ideal).mean() < 0.03
    assert np.ptp(seen[0], axis=2).mean() > 0.9 * np.ptp(ideal, axis=2).mean()


def test_previews_come_in_each_layout_without_rendering_again(tmp_path):
    scene = scenes.blocks(tmp_path)
    pictures = {}
    for layout in ("left", "right", "side_by_side", "anaglyph"):
        scene.stereostyle.preview_layout = layout
        ops.preview_frame(render=not pictures)
        image = bpy.data.images["StereoStyle Preview"]
        pictures[layout] = np.array(image.pixels).reshape(image.size[1], image.size[0], 4)
        bpy.data.objects["Ball"].hide_render = True
    assert np.abs(np.hstack([pictures["left"], pictures["right"]]) - pictures["side_by_side"]).max() < 0.005
    assert pictures["anaglyph"].shape == pictures["left"].shape
    assert not np.array_equal(pictures["anaglyph"], pictures["left"])


def test_a_new_style_is_trained_on_the_shot_and_chosen(tmp_path, addon):
    scene = scenes.blocks(tmp_path)
    Image.effect_mandelbrot((128, 128), (-2, -1, 1, 1), 30).save(tmp_path / "udnie.png")
    addon.preferences.preferences().vgg_folder = scenes.vgg_folder()
    assert ops.new_style(filepath=str(tmp_path / "udnie.png"), minutes=0.02) == {"FINISHED"}
    assert scene.stereostyle.style == scene.stereostyle.gallery == "udnie-2"
    assert (addon.gallery.own_styles_folder() / "udnie-2.preview.jpg").is_file()
    ops.paint_shot()
    assert "udnie-2.safetensors" in exr_files.read(scenes.painted_file(1))[0]["stereostyle"]
