"""Small scenes, and ways to look at what Blender makes of them."""

import os
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image

from sample_scenes import kit
from tests import exr_files

MODULE = "bl_ext.user_default.stereostyle"
REPOSITORY = Path(__file__).parents[2]
EEVEE = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"


def made_small(scene, folder, frames=(1, 1), size=(160, 90)):
    scene.frame_start, scene.frame_end = frames
    scene.frame_set(frames[0])
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.compositor_device = "CPU"
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 4, False, 4
    assert bpy.ops.stereostyle.prepare_scene() == {"FINISHED"}
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    return scene


def blocks(folder, **small):
    """Mottled shapes at several depths under a plain sky. The camera tracks and pans, and one ball moves."""
    scene = kit.new_scene(1)
    scene.world = bpy.data.worlds.new("Sky")
    kit.nodes_of(scene.world).nodes["Background"].inputs["Color"].default_value = (0.5, 0.6, 0.9, 1)
    stone = kit.material((0.7, 0.5, 0.2), (0.1, 0.2, 0.1), scale=2.5)
    kit.box("Ground", (14, 14, 0.1), stone, (0, 2, -0.1))
    for x, y in [(-1.5, 0), (1.2, 3), (0.2, -2)]:
        kit.box("Block", (0.9, 0.9, 1.1), stone, (x, y, 0), rotation=(0, 0, 0.6))
    ball = kit.ball("Ball", 0.5, stone, (0, 0, 0))
    kit.animate(ball, "location", {0: (1.5, 0, 1.5), 10: (0.5, 0, 1.5)})
    kit.stereo_camera(35, 0.25, {0: (-0.5, -7, 1.8), 10: (1, -7, 1.8)}, (0, 0, 1))
    return made_small(scene, folder, **small)


def shot_file(kind, name, number):
    return Path(bpy.data.filepath).parent / "shot_stereostyle" / "Scene" / kind / f"{name}.{number:04d}.exr"


def painted_file(number, layer="ViewLayer"):
    return shot_file("painted", layer, number)


def passes_file(number):
    return shot_file("passes", "passes", number)


def compositor(scene):
    return scene.node_tree if bpy.app.version < (5, 0) else scene.compositing_node_group


def start_compositing(scene):
    """The tree that a user starts from, with its Render Layers node and the socket that takes the result."""
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        output = scene.node_tree.nodes["Composite"]
    else:
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Mine", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output = tree.nodes.new("NodeGroupOutput")
        tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs["Image"], output.inputs[0])
    return compositor(scene), compositor(scene).nodes["Render Layers"], output.inputs[0]


def set_output(scene, file_format, **settings):
    image_settings = scene.render.image_settings
    if bpy.app.version >= (5, 0):
        media = {"OPEN_EXR_MULTILAYER": "MULTI_LAYER_IMAGE", "FFMPEG": "VIDEO"}
        image_settings.media_type = media.get(file_format, "IMAGE")
    for name, value in {"file_format": file_format, **settings}.items():
        setattr(image_settings, name, value)


def composited(scene, number, folder, file_format="OPEN_EXR"):
    """Both eyes of what F12 gives: linear from an EXR, or as displayed from a PNG."""
    set_output(scene, file_format, color_mode="RGB", views_format="INDIVIDUAL")
    scene.render.filepath, scene.render.dither_intensity = str(folder / "composite"), 0
    scene.frame_set(number)
    bpy.ops.render.render(write_still=True)
    if file_format == "PNG":
        return np.array([Image.open(folder / f"composite_{eye}.png") for eye in "LR"]) / 255
    return np.array([exr_files.eyes(folder / f"composite_{eye}.exr", stereo=False)[0] for eye in "LR"])


def settings_of(struct, depth=2):
    """Every plain setting of a Blender struct, and of the structs inside it."""
    values = {}
    for prop in struct.bl_rna.properties:
        if getattr(prop, "is_deprecated", False):
            continue
        value = getattr(struct, prop.identifier)
        if prop.type == "POINTER":
            if depth and value and prop.identifier != "rna_type" and not isinstance(value, bpy.types.ID):
                values[prop.identifier] = settings_of(value, depth - 1)
        elif prop.type != "COLLECTION" and not prop.is_readonly:
            values[prop.identifier] = np.array(value).tolist()
    return values


def vgg_folder():
    """Fetched by the worker's Python, since Blender starts with online access off."""
    script = "from huggingface_hub import hf_hub_download as get; print(get('timm/vgg16.tv_in1k', 'model.safetensors'))"
    result = subprocess.run([os.environ["STEREOSTYLE_PYTHON"], "-c", script], capture_output=True, text=True)
    if result.returncode:
        pytest.skip("VGG-16 cannot be downloaded")
    return str(Path(result.stdout.strip()).parent)
