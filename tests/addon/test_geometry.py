"""Disparity and motion, against Blender's Position pass."""

import os
import subprocess

import bpy
import numpy as np
import pytest

from sample_scenes import kit
from tests import exr_files
from tests.addon import scenes

RIGS = {
    f"{mode}-{pivot}": {"camera.data.stereo.convergence_mode": mode, "camera.data.stereo.pivot": pivot}
    for mode in ("OFFAXIS", "PARALLEL", "TOE")
    for pivot in ("LEFT", "CENTER", "RIGHT")
}
SHIFT = {"camera.data.shift_x": 0.1, "camera.data.shift_y": -0.08}
BORDER = {
    "render.use_border": True,
    "render.border_min_x": 0.13,
    "render.border_max_x": 0.9,
    "render.border_max_y": 0.71,
}
RIGS |= {
    "vertical-fit": {"camera.data.sensor_fit": "VERTICAL"},
    "portrait": {"render.resolution_x": 120, "render.resolution_y": 200},
    "portrait-horizontal-fit": {"render.resolution_y": 200, "camera.data.sensor_fit": "HORIZONTAL"},
    "shift": SHIFT,
    "toe-shift-wide-pixels": RIGS["TOE-CENTER"] | SHIFT | {"render.pixel_aspect_x": 2},
    "toe-shift-tall-pixels": RIGS["TOE-LEFT"] | SHIFT | {"render.pixel_aspect_y": 2},
    "scaled-camera": {"camera.scale": (2, 2, 2)},
    "orthographic": {"camera.data.type": "ORTHO"},
    "percentage": {"render.resolution_percentage": 133},
    "border": BORDER,
    "cropped-border": BORDER | RIGS["TOE-RIGHT"] | {"render.use_crop_to_border": True},
}
STAMP_ONLY = {
    "orthographic-toe": RIGS["TOE-CENTER"] | {"camera.data.type": "ORTHO"},
    "depth-of-field": {"camera.data.dof.use_dof": True, "camera.data.dof.aperture_fstop": 0.1},
    "eevee": {"render.engine": scenes.EEVEE},
}


def scene_with(settings, folder, **small):
    scene = scenes.blocks(folder, **small)
    scene.view_layers[0].use_pass_position = True
    for path, value in settings.items():
        owner, _, name = path.rpartition(".")
        setattr(scene.path_resolve(owner), name, value)
    return scene


def surface_points(path, eye):
    """Which pixels show a surface, their coordinates, and their homogeneous world positions."""
    beside = path.parent / "geometry" / path.name
    channels = exr_files.read(beside if beside.exists() else path)[1]
    depth = channels[f"ViewLayer.Depth.{eye}.Z"]
    solid = (depth > 0) & (depth < 500)
    world = exr_files.stacked(channels, f"ViewLayer.Position.{eye}.", "XYZ")[solid]
    return solid, np.argwhere(solid)[:, ::-1].astype(float), np.column_stack([world, np.ones(len(world))])


def true_offsets(path, eye, other_path, other_eye):
    """Solves for the other view's camera from its own Position pass, so that no rig formula is shared."""
    _, pixels, world = surface_points(other_path, other_eye)
    blank, unit = np.zeros_like(world), pixels / 100
    equations = np.block([[world, blank, -unit[:, :1] * world], [blank, world, -unit[:, 1:] * world]])
    camera = np.linalg.svd(equations, full_matrices=False)[2][-1].reshape(3, 4)
    solid, pixels, world = surface_points(path, eye)
    projected = world @ camera.T
    return solid, 100 * projected[:, :2] / projected[:, 2:] - pixels


def worst_disparity_error(render, painted):
    channels, errors = exr_files.read(painted)[1], []
    for eye, other in (("left", "right"), ("right", "left")):
        solid, truth = true_offsets(render, eye, render, other)
        ours = exr_files.stacked(channels, f"disparity{eye[0].upper()}.", "xy")[solid] * (1, -1)
        errors.append(np.quantile(np.hypot(*(ours - truth).T), 0.995))
    return max(errors)


def motion_as_the_core_sees_it(number):
    """By eye, the offsets to the frame before. The core runs in the worker's Python, which has torch."""
    script = """
import sys, numpy, torch, stereostyle
from stereostyle.geometry.motion import linked_by_vectors
before, now = stereostyle.read_frames(sys.argv[1], sys.argv[2])
links = {eye: linked_by_vectors(now, before, eye, torch.device("cpu")) for eye in now.views}
numpy.savez(sys.argv[3], **{eye: link.offset.permute(1, 2, 0).numpy() for eye, link in links.items()})
"""
    pattern, result = (scenes.passes_file(number).with_name(name) for name in ("passes.####.exr", "motion.npz"))
    subprocess.run(
        [os.environ["STEREOSTYLE_PYTHON"], "-c", script, pattern, f"{number - 1}-{number}", result], check=True
    )
    return dict(np.load(result))


def animate_rig(scene):
    lens = scene.camera.data
    kit.animate(lens.stereo, "convergence_distance", {0: 3, 4: 9})
    kit.animate(lens.stereo, "interocular_distance", {0: 0.1, 4: 0.4})
    kit.animate(lens, "lens", {0: 30, 4: 36})
    kit.animate(lens, "shift_y", {0: 0, 4: -0.05})


def render_plainly(scene, folder):
    scenes.set_output(scene, "OPEN_EXR_MULTILAYER", views_format="MULTIVIEW")
    scene.render.filepath = str(folder / "plain.####")
    bpy.ops.render.render(animation=True)
    scene.stereostyle.sequence = "//plain.0001.exr"


@pytest.mark.parametrize("name", RIGS | STAMP_ONLY)
def test_disparity_from_the_stamp(name, tmp_path):
    scene_with((RIGS | STAMP_ONLY)[name], tmp_path)
    bpy.ops.stereostyle.render_passes()
    bpy.ops.stereostyle.stylize()
    assert worst_disparity_error(scenes.passes_file(1), scenes.painted_file(1)) < 0.05


@pytest.mark.parametrize("name", RIGS)
def test_disparity_fitted_to_a_plain_render(name, tmp_path):
    render_plainly(scene_with(RIGS[name], tmp_path), tmp_path)
    bpy.ops.stereostyle.stylize()
    assert worst_disparity_error(tmp_path / "plain.0001.exr", scenes.painted_file(1)) < 0.1


def test_an_animated_rig_is_followed_stamped_and_fitted(tmp_path):
    scene = scene_with({}, tmp_path, frames=(1, 3))
    animate_rig(scene)
    bpy.ops.stereostyle.render_passes()
    bpy.ops.stereostyle.stylize()
    assert max(worst_disparity_error(scenes.passes_file(n), scenes.painted_file(n)) for n in (1, 2, 3)) < 0.05
    render_plainly(scene, tmp_path)
    bpy.ops.stereostyle.stylize()
    assert max(worst_disparity_error(scenes.passes_file(n), scenes.painted_file(n)) for n in (1, 2, 3)) < 0.1


@pytest.mark.parametrize("views_format", ["INDIVIDUAL", "MULTIVIEW"])
def test_blenders_own_files_paint_alike_however_they_are_split(views_format, tmp_path):
    scene = scene_with({}, tmp_path)
    render_plainly(scene, tmp_path)
    bpy.ops.stereostyle.stylize()
    expected = exr_files.eyes(scenes.painted_file(1))
    scenes.set_output(scene, "OPEN_EXR_MULTILAYER", views_format=views_format, use_preview=False, exr_codec="PIZ")
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.use_exr_interleave = views_format == "MULTIVIEW"
    scene.render.filepath = str(tmp_path / "split")
    bpy.ops.render.render(animation=True)
    scene.stereostyle.sequence = str(min(tmp_path.glob("split*")))
    bpy.ops.stereostyle.stylize()
    assert np.array_equal(exr_files.eyes(scenes.painted_file(1)), expected)


@pytest.mark.parametrize("engine", ["CYCLES", scenes.EEVEE])
@pytest.mark.parametrize("trap", ["motion blur", "animated rig"])
def test_motion_survives_blenders_traps(engine, trap, tmp_path):
    scene = scene_with(
        {"render.engine": engine, "render.use_motion_blur": trap == "motion blur"}, tmp_path, frames=(1, 2)
    )
    bpy.data.objects["Ball"].animation_data_clear()
    if trap == "animated rig":
        animate_rig(scene)
    bpy.ops.stereostyle.render_passes()
    backward = motion_as_the_core_sees_it(2)
    for eye, offset in backward.items():
        solid, truth = true_offsets(scenes.passes_file(2), eye, scenes.passes_file(1), eye)
        # Cycles averages its vectors across silhouettes.
        assert np.quantile(np.hypot(*(offset[solid] - truth).T), 0.9) < 0.1


def test_the_sky_turns_with_the_camera(tmp_path):
    scene = scene_with({}, tmp_path, frames=(1, 2))
    scene.camera.animation_data_clear()
    kit.animate(scene.camera, "rotation_euler", {0: (1.5, 0, 0), 3: (1.56, 0.05, 0.1)})
    animate_rig(scene)
    bpy.ops.stereostyle.render_passes()
    backward = motion_as_the_core_sees_it(2)["left"]
    solid = surface_points(scenes.passes_file(2), "left")[0]
    # With the left eye on the pivot, turning moves everything alike. So a wall far away gives the sky's truth.
    kit.ball("Dome", 100, kit.material((1, 1, 1)), scene.camera.location)
    bpy.ops.stereostyle.render_passes()
    truth = true_offsets(scenes.passes_file(2), "left", scenes.passes_file(1), "left")[1].reshape(backward.shape)
    assert np.abs(backward - truth)[~solid].max() < 0.05 < 2 < np.abs(truth[~solid]).mean()
