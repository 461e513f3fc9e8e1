"""The stamp for the scene's current frame."""

from typing import Any

import numpy as np

from ..core.errors import StereoStyleError
from ..core.rig import Rig
from ..core.stamp import Stamp


def shot_range(scene: Any) -> range:
    return range(scene.frame_start, scene.frame_end + 1, scene.frame_step)


def has_separate_cameras(scene: Any) -> bool:
    return bool(scene.render.use_multiview and scene.render.views_format == "MULTIVIEW")


def cameras_of(scene: Any) -> list[Any]:
    """Those that may be rendered from."""
    return [each for each in scene.objects if each.type == "CAMERA"] if has_separate_cameras(scene) else [scene.camera]


def stamp_of(scene: Any, depsgraph: Any, state: str) -> Stamp:
    if scene.camera is None or scene.camera.type != "CAMERA":
        raise StereoStyleError(f"Scene {scene.name!r} has no camera. Add one.")
    camera = scene.camera.evaluated_get(depsgraph)
    lens, render = camera.data, scene.render
    is_round = lens.type == "PANO" and lens.panorama_type == "EQUIRECTANGULAR" and render.engine == "CYCLES"
    if lens.type not in ("PERSP", "ORTHO") and (not is_round or has_separate_cameras(scene)):
        raise StereoStyleError(
            f"Camera {camera.name!r} is panoramic or custom. "
            "Use a perspective or orthographic one, or one equirectangular camera in Cycles."
        )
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
        **(_panorama(lens) if is_round else {}),
    )
    frame = scene.frame_current
    blurs_depth = lens.dof.use_dof
    any_blurs_depth = blurs_depth or any(each.data.dof.use_dof for each in cameras_of(scene))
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
        separate_geometry=render.use_motion_blur or any_blurs_depth or render.engine != "CYCLES",
        scale=render.resolution_percentage / 100,
        separate_cameras=has_separate_cameras(scene),
        scene=state,
    )


def _panorama(lens: Any) -> dict[str, Any]:
    west, east, south, north = np.degrees(
        [lens.longitude_min, lens.longitude_max, lens.latitude_min, lens.latitude_max]
    ).tolist()
    if east <= west or north <= south:
        raise StereoStyleError(f"Camera {lens.name!r} is mirrored. Put its lower longitude and latitude first.")
    stereo = lens.stereo
    merges = stereo.use_spherical_stereo and stereo.use_pole_merge
    return {
        "panorama": min(360, east - west),
        "panorama_height": min(180, north - south),
        "panorama_centre": (round((west + east) / 2, 3), round((south + north) / 2, 3)),
        "spherical": stereo.use_spherical_stereo,
        "pole_merge": tuple(np.degrees([stereo.pole_merge_angle_from, stereo.pole_merge_angle_to]).round(2))
        if merges
        else (),
    }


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
