"""The stamp for the scene's current frame."""

from typing import Any

import numpy as np

from ..core.errors import StereoStyleError
from ..core.geometry.rig import Rig
from ..core.stamp import Stamp


def shot_range(scene: Any) -> range:
    return range(scene.frame_start, scene.frame_end + 1, scene.frame_step)


def stamp_of(scene: Any, depsgraph: Any) -> Stamp:
    if scene.camera is None or scene.camera.type != "CAMERA":
        raise StereoStyleError(f"Scene {scene.name!r} has no camera. Add one.")
    camera = scene.camera.evaluated_get(depsgraph)
    lens, render = camera.data, scene.render
    if lens.type not in ("PERSP", "ORTHO"):
        raise StereoStyleError(f"Camera {camera.name!r} is panoramic or custom. Use a perspective or orthographic one.")
    rig = Rig(
        interocular=lens.stereo.interocular_distance,
        convergence=lens.stereo.convergence_distance,
        mode=lens.stereo.convergence_mode.lower(),
        pivot=lens.stereo.pivot.lower(),
        lens=lens.lens,
        sensor_width=lens.sensor_width,
        sensor_height=lens.sensor_height,
        sensor_fit=lens.sensor_fit.lower(),
        shift_x=lens.shift_x,
        shift_y=lens.shift_y,
        pixel_aspect=render.pixel_aspect_x / render.pixel_aspect_y,
        ortho_scale=lens.ortho_scale if lens.type == "ORTHO" else None,
        border=_border(render),
    )
    frame = scene.frame_current
    blurs_depth = lens.dof.use_dof
    return Stamp(
        rig=rig,
        shot=shot_range(scene),
        rotation=tuple(camera.matrix_world.to_quaternion()),
        far=lens.clip_end,
        engine=render.engine,
        cut=_marked_camera(scene, frame) != _marked_camera(scene, frame - scene.frame_step),
        aperture=lens.lens / 1000 / max(lens.dof.aperture_fstop, 1e-5) if blurs_depth and lens.type == "PERSP" else 0,
        focus=_focus_distance(camera),
        # Motion blur empties the Vector pass, depth of field scatters Z, and EEVEE's samples move Z off centre.
        separate_geometry=render.use_motion_blur or blurs_depth or render.engine != "CYCLES",
        scale=render.resolution_percentage / 100,
    )


def _border(render: Any) -> tuple[float, ...]:
    if not (render.use_border and render.use_crop_to_border):
        return 0, 0, 1, 1
    width, height = (side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y))

    def snapped(fraction: float, extent: int) -> float:
        # Blender multiplies in single precision, then truncates.
        return int(np.float32(fraction) * np.float32(extent)) / extent

    left, right = snapped(render.border_min_x, width), snapped(render.border_max_x, width)
    return left, 1 - snapped(render.border_max_y, height), right, 1 - snapped(render.border_min_y, height)


def _marked_camera(scene: Any, frame: int) -> Any:
    markers = sorted(
        (m for m in scene.timeline_markers if m.camera and not m.camera.hide_render), key=lambda m: m.frame
    )
    passed = [marker for marker in markers if marker.frame <= frame] or markers[:1]
    return passed[-1].camera if passed else None


def _focus_distance(camera: Any) -> float:
    dof = camera.data.dof
    if (target := dof.focus_object) is None:
        return max(float(dof.focus_distance), 1e-5)
    bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
    position = (target.matrix_world @ bone.matrix if bone else target.matrix_world).translation
    return max(abs(float((camera.matrix_world.normalized().inverted() @ position).z)), 1e-5)
