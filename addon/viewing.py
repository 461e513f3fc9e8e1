"""The scene's view transform, baked into a file that a machine without Blender can use."""

import hashlib
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.color.lattice import SIZE, lattice, write_clf
from .overrides import assign, sixteen_bit


def view_options(scene: Any, folder: Path) -> dict[str, Any]:
    """The settings that make the core see what the artist sees."""
    view = scene.view_settings
    name = bpy.path.clean_name(view.view_transform)
    path = folder / f"{name}-{hashlib.sha256(repr(_all_that_shapes_the_view(scene)).encode()).hexdigest()[:12]}.clf"
    if not path.exists():
        write_clf(path, _as_displayed(scene, lattice() * 2**-view.exposure))
    return {"view": str(path), "exposure": view.exposure}


def scene_linear_space() -> str:
    image = bpy.data.images.new("StereoStyle probe", 1, 1, float_buffer=True)
    name = str(image.colorspace_settings.name)
    bpy.data.images.remove(image)
    return name


def _all_that_shapes_the_view(scene: Any) -> list[Any]:
    view = scene.view_settings
    state = [bpy.app.version, os.environ.get("OCIO"), scene.display_settings.display_device]
    state += [view.view_transform, view.look, view.exposure, view.gamma]
    if bpy.app.version >= (5, 0):
        state.append(bpy.data.colorspace.working_space)
    if view.use_white_balance:
        state += [view.white_balance_temperature, view.white_balance_tint]
    if view.use_curve_mapping:
        curves = view.curve_mapping
        points = [[(*point.location, point.handle_type) for point in curve.points] for curve in curves.curves]
        state += [points, *curves.black_level, *curves.white_level, curves.tone, curves.extend]
    return state


def _as_displayed(scene: Any, colors: Any) -> Any:
    """Have Blender save the colours as it would a render. That takes in its looks, curves and white balance."""
    pixels = np.ones((SIZE**3, 4), np.float32)
    pixels[:, :3] = colors.reshape(-1, 3)
    with ExitStack() as stack:
        file = str(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "lattice.png")
        linear = bpy.data.images.new("StereoStyle lattice", SIZE**2, SIZE, float_buffer=True)
        stack.callback(bpy.data.images.remove, linear)
        linear.pixels.foreach_set(pixels.ravel())
        twin = scene.copy()
        stack.callback(bpy.data.scenes.remove, twin)
        assign(twin.render.image_settings, **sixteen_bit("PNG"), compression=0, color_management="FOLLOW_SCENE")
        assign(twin.render, dither_intensity=0, use_multiview=False)
        linear.save_render(file, scene=twin)
        displayed = bpy.data.images.load(file)
        stack.callback(bpy.data.images.remove, displayed)
        displayed.colorspace_settings.is_data = True
        displayed.pixels.foreach_get(pixels.ravel())
    return pixels[:, :3]
