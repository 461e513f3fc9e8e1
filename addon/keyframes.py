"""Strength, frame by frame."""

from collections.abc import Iterable
from typing import Any

from bpy_extras.anim_utils import action_get_channelbag_for_slot

_PATH = "stereostyle.strength"


def _curves(action: Any, slot: Any) -> list[Any]:
    bag = action_get_channelbag_for_slot(action, slot)
    return [curve for curve in (bag.fcurves if bag else ()) if curve.data_path == _PATH and not curve.mute]


def _animation(scene: Any) -> tuple[list[Any], list[Any]]:
    """Strength's own curves, and those that reach it through drivers and the NLA."""
    data = scene.animation_data
    if data is None:
        return [], []
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    indirect = [curve for strip in strips for curve in _curves(strip.action, strip.action_slot)]
    indirect += [driver for driver in data.drivers if driver.data_path == _PATH and not driver.mute]
    return _curves(data.action, data.action_slot), indirect


def strength_keys(scene: Any, frames: Iterable[int]) -> str | None:
    """None if it is not animated."""
    curves, indirect = _animation(scene)
    if indirect:
        # Only a change of frame evaluates these, and that is slow in a heavy scene.
        now, values = (scene.frame_current, scene.frame_subframe), {}
        for frame in frames:
            scene.frame_set(frame)
            values[frame] = scene.stereostyle.strength
        scene.frame_set(now[0], subframe=now[1])
    else:
        values = {frame: min(1, max(0, curve.evaluate(frame))) for curve in curves for frame in frames}
    return ",".join(f"{frame}:{value:.6g}" for frame, value in values.items()) or None


def mute_strength_keys(scene: Any) -> None:
    for curves in _animation(scene):
        for curve in curves:
            curve.mute = True
