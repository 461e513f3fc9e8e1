"""Holding on to a scene while the user works on."""

from typing import Any

import bpy

from ..core.errors import StereoStyleError


class SceneRef:
    """Undo makes Python's scene objects invalid, so a job asks for its scene anew after each wait."""

    def __init__(self, scene: Any) -> None:
        self._identity, self._name = scene.session_uid, scene.name

    def __call__(self) -> Any:
        for scene in bpy.data.scenes:
            if scene.session_uid == self._identity:
                return scene
        raise StereoStyleError(f"Scene {self._name!r} was deleted while StereoStyle worked on it.")
