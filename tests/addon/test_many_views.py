"""Panoramas, separate cameras, and the panel's exports."""

import math

import bpy
import numpy as np
import pytest
from PIL import Image

from sample_scenes import kit
from tests import exr_files
from tests.addon import scenes
from tests.addon.test_geometry import motion_as_the_core_sees_it, scene_with, true_offsets

ops = bpy.ops.stereostyle
ROUND = {"camera.data.type": "PANO", "camera.data.panorama_type": "EQUIRECTANGULAR"}
SPHERICAL = ROUND | {"camera.data.stereo.use_spherical_stereo": True}
PANORAMAS = {
    "360": SPHERICAL,
    "180-parallel": SPHERICAL
    | {
        "camera.data.longitude_min": -math.pi / 2,
        "camera.data.longitude_max": math.pi / 2,
        "camera.data.stereo.convergence_mode": "PARALLEL",
    },
    "off-centre": SPHERICAL | {"camera.data.longitude_min": -1, "camera.data.latitude_max": 0.4},
    "merged-poles": SPHERICAL
    | {"camera.data.stereo.use_pole_merge": True, "camera.data.stereo.pole_merge_angle_from": 0.3},
    "fixed-eyes": ROUND,
    "fixed-eyes-toe": ROUND | {"camera.data.stereo.convergence_mode": "TOE"},
}


def at(image, x, y, wraps=False):
    """Bilinear, on (H, W, C)."""
    height, width = image.shape[:2]
    left, top = np.floor(x).astype(int), np.floor(y).astype(int)
    return sum(
        image[(top + j).clip(0, height - 1), (left + i) % width if wraps else (left + i).clip(0, width - 1)]
        * ((1 - abs(x - left - i)) * (1 - abs(y - top - j)))[..., None]
        for i in (0, 1)
        for j in (0, 1)
    )


@pytest.mark.parametrize("name", PANORAMAS)
def test_a_panoramas_disparity_leads_to_the_same_point(name, tmp_path):
    scene_with(PANORAMAS[name], tmp_path, size=(256, 128))
    ops.render_passes()
    ops.stylize()
    passes, painted = (exr_files.read(file)[1] for file in (scenes.passes_file(1), scenes.painted_file(1)))
    for eye, other in (("left", "right"), ("right", "left")):
        here, there = (exr_files.stacked(passes, f"ViewLayer.Position.{view}.", "XYZ") for view in (eye, other))
        across, up = (painted[f"disparity{eye[0].upper()}.{axis}"] for axis in "xy")
        y, x = np.mgrid[:128, :256]
        solid = (passes[f"ViewLayer.Depth.{eye}.Z"] < 6) & (y < 112)
        pixel = np.linalg.norm(np.gradient(here, axis=1), axis=2)[solid]
        miss = np.linalg.norm(at(there, x + across, y - up, wraps=True) - here, axis=2)[solid] / pixel
        assert np.median(np.abs(across[solid])) > 0.3
        assert np.quantile(miss, 0.7) < 0.05


def test_a_full_panorama_has_no_seam_and_its_sky_turns(tmp_path):
    scene = scene_with(SPHERICAL, tmp_path, size=(256, 128), frames=(1, 4))
    scene.camera.animation_data_clear()
    kit.animate(scene.camera, "rotation_euler", {0: (math.pi / 2, 0, 3), 8: (math.pi / 2, 0, 3 + math.pi / 8)})
    scene.stereostyle.masks = True
    ops.paint_shot()
    eyes = exr_files.srgb(exr_files.eyes(scenes.painted_file(4)))
    steps = np.abs(eyes - np.roll(eyes, 1, 2)).mean((0, 1, 3))
    assert steps[0] < 1.25 * np.median(steps[np.r_[-12:12]])
    assert exr_files.read(scenes.painted_file(4))[1]["history.left.A"][:, [0, -1]].mean() > 0.7
    motion = motion_as_the_core_sees_it(4)["left"]
    assert motion[30, 100, 0] == pytest.approx(motion[100, 100, 0], abs=0.02)
    assert abs(motion[30, 100, 0]) > 1


def with_cameras(folder, names):
    scene = scenes.blocks(folder, frames=(1, 2))
    first = scene.camera
    scene.render.views_format, first.name = "MULTIVIEW", "Camera_L"
    for index, name in enumerate(names[1:], 1):
        view = scene.render.views.get(name) or scene.render.views.new(name)
        view.camera_suffix = f"_{name}"
        camera = bpy.data.objects.new(f"Camera_{name}", first.data.copy())
        scene.collection.objects.link(camera)
        camera.parent, camera.location, camera.rotation_euler = first, (0.3 * index, 0.05, 0), (0, 0.03 * index, 0.02)
        camera.data.lens += index
    return scene


@pytest.mark.parametrize("names", [("left", "right"), ("left", "right", "Wide", "Wider")])
def test_separate_cameras_are_painted_alike_and_reach_the_compositor(names, tmp_path):
    scene, errors = with_cameras(tmp_path, names), []
    ops.render_passes()
    for method in ("independent", "locked"):
        scene.stereostyle.method = method
        ops.stylize()
        header, channels = exr_files.read(scenes.painted_file(2))
        colors = [exr_files.srgb(exr_files.stacked(channels, f"{name}." * (name != "left"), "RGB")) for name in names]
        solid, offsets = true_offsets(scenes.passes_file(2), names[-1], scenes.passes_file(2), names[-2])
        x, y = (np.argwhere(solid)[:, ::-1] + offsets).T
        errors.append(np.median(np.square(at(colors[-2], x, y) - colors[-1][solid]).mean(1)))
    assert header["multiView"] == list(names)
    assert errors[1] < errors[0] / 5
    assert not scene.view_layers[0].use_pass_position
    ops.load_result()
    scenes.set_output(scene, "OPEN_EXR", views_format="MULTIVIEW")
    scene.render.filepath = str(tmp_path / "final")
    scene.frame_set(2)
    bpy.ops.render.render(write_still=True)
    assert np.allclose(
        exr_files.read(tmp_path / "final.exr")[1][f"{names[-1]}.R"], channels[f"{names[-1]}.R"], atol=0.002
    )


def test_the_panel_exports_what_the_artist_sees(tmp_path):
    scene = scenes.blocks(tmp_path, size=(96, 54))
    ops.paint_shot()
    settings, folder = scene.stereostyle.export, tmp_path / "shot_stereostyle" / "Scene" / "export"
    for settings.layout, settings.format in (("top_bottom", "png"), ("wiggle", "png"), ("anaglyph", "mp4")):
        assert ops.export() == {"FINISHED"}
    names = ["ViewLayer_anaglyph.mp4", "ViewLayer_top_bottom.0001.png", "ViewLayer_wiggle.gif"]
    assert sorted(path.name for path in folder.iterdir()) == names
    exported = np.array(Image.open(folder / names[1]).convert("RGB")) / 255
    assert np.abs(exported - np.vstack(scenes.composited(scene, 1, tmp_path, "PNG"))).mean() < 0.006


def test_a_packed_video_is_painted_from_the_panel(tmp_path):
    scene = scenes.blocks(tmp_path, frames=(1, 2), size=(96, 54))
    ops.paint_shot()
    ops.export()
    settings = scene.stereostyle
    settings.sequence, settings.packing = "//shot_stereostyle/Scene/export/ViewLayer_side_by_side.mp4", "side_by_side"
    ops.stylize()
    header, channels = exr_files.read(scenes.painted_file(2, "painted"))
    assert channels["right.R"].shape == (54, 96)
    assert '"eyes": "an estimate"' in header["stereostyle"]
