"""Turning on what a stereo painting needs."""

from typing import Any

from .camera import has_separate_cameras


def missing_settings(scene: Any) -> list[tuple[Any, str, Any, str]]:
    """Each setting to change: its owner, its name, its new value, and what to tell the user."""
    render = scene.render
    wanted: list[tuple[Any, str, Any, str]] = []
    if not has_separate_cameras(scene):
        wanted += [
            (render, "use_multiview", True, "stereoscopy"),
            (render, "views_format", "STEREO_3D", "the Stereo 3D set-up"),
            *((render.views[eye], "use", True, f"the {eye} view") for eye in ("left", "right") if eye in render.views),
        ]
    if scene.camera and scene.camera.type == "CAMERA" and scene.camera.data.type == "PANO":
        wanted.append((scene.camera.data.stereo, "use_spherical_stereo", True, "spherical stereo"))
    for layer in scene.view_layers:
        if layer.use:
            wanted += [
                (layer, "use_pass_z", True, f"the Z pass of {layer.name}"),
                (layer, "use_pass_vector", True, f"the Vector pass of {layer.name}"),
            ]
    return [(owner, name, value, told) for owner, name, value, told in wanted if getattr(owner, name) != value]


def prepare_scene(scene: Any) -> str:
    changes = missing_settings(scene)
    for owner, name, value, _ in changes:
        setattr(owner, name, value)
    return f"Turned on {', '.join(change[-1] for change in changes)}." if changes else "The scene was ready already."
