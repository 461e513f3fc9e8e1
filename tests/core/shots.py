"""Small stereo shots with exact depth and motion: a disc crossing in front of a sliding wall."""

import dataclasses
import sys
from pathlib import Path

import numpy as np
import stereostyle
from stereostyle import Frame, View

from tests import exr_files

WALL_DEPTH, DISC_DEPTH = 10.0, 2.0
WALL_DISPARITY, DISC_DISPARITY = 2.25, -5.5


def rig(width):
    """The one that gives these disparities."""
    parallax = (WALL_DISPARITY - DISC_DISPARITY) / (1 / DISC_DEPTH - 1 / WALL_DEPTH)
    return {
        "lens": 36,
        "interocular": parallax / width,
        "convergence": 1 / (1 / WALL_DEPTH + WALL_DISPARITY / parallax),
    }


def texture(x, y, seed):
    random = np.random.default_rng(seed)
    waves = random.normal(0, 0.16, (3, 6, 2))
    phases = random.uniform(0, 7, (3, 6))
    angles = x[..., None, None] * waves[..., 0] + y[..., None, None] * waves[..., 1] + phases
    return random.uniform(0.2, 0.45, 3) + 0.035 * np.sin(angles).sum(-1)


def view(number, eye, size=(48, 80), wall_speed=(1.3, 0.4), disc_speed=(-0.8, 0.0), flat=False):
    """`eye` is a name, or a place from 0 for the left eye to 1 for the right."""
    y, x = np.mgrid[: size[0], : size[1]].astype(float)
    right = {"left": 0, "right": 1}.get(eye, eye)
    wall = texture(x - right * WALL_DISPARITY - number * wall_speed[0], y - number * wall_speed[1], 1)
    disc_x = x - right * DISC_DISPARITY - number * disc_speed[0] - 0.7 * size[1]
    disc_y = y - number * disc_speed[1] - size[0] / 2
    inside = size[0] / 4 - np.hypot(disc_x, disc_y)
    cover = np.clip(inside + 0.5, 0, 1)[..., None]
    color = (np.array([0.2, 0.35, 0.7]) if flat else wall) * (1 - cover) + texture(disc_x, disc_y, 2) * cover
    forward = np.where(inside[..., None] > 0, disc_speed, wall_speed).astype(np.float32)
    depth = np.where(inside > 0, DISC_DEPTH, WALL_DEPTH).astype(np.float32)
    return View(np.dstack([color, np.ones(size)]).astype(np.float32), depth, -forward, forward)


def frame(number, **scene):
    return Frame({eye: view(number, eye, **scene) for eye in ("left", "right")}, number)


def blender_passes(eye):
    vector = np.dstack([eye.backward, -eye.forward]) * np.float32([1, -1, 1, -1])
    return {
        "Combined": dict(zip("RGBA", np.moveaxis(eye.color, 2, 0), strict=True)),
        "Depth": {"Z": eye.depth},
        "Vector": dict(zip("XYZW", np.moveaxis(vector, 2, 0), strict=True)),
    }


def write(path, stereo_frame, passes=("Combined", "Depth", "Vector"), layers=("ViewLayer",), **header):
    """As Blender 4.5 writes it."""
    channels = {
        f"{layer}.{name}.{eye}.{component}": pixels
        for layer in layers
        for eye, eye_view in stereo_frame.views.items()
        for name in passes
        for component, pixels in blender_passes(eye_view)[name].items()
    }
    exr_files.write(path, ({"multiView": ["left", "right"], **header}, channels))
    return path


def write_shot(folder, numbers, **scene):
    for number in numbers:
        write(folder / f"shot.{number:04d}.exr", frame(number % 100, **scene))
    return folder / "shot.####.exr"


def nuke_channels(stereo_frame, passes=("color", "depth", "forward", "backward")):
    """By eye, under Nuke's names."""
    names = {
        "color": "RGBA",
        "depth": ["depth.Z"],
        **{way: [f"{way}.u", f"{way}.v"] for way in ("forward", "backward")},
    }
    return {
        eye: {
            name: np.atleast_3d(getattr(each, part))[..., index] * np.float32(-1 if name.endswith(".v") else 1)
            for part in passes
            for index, name in enumerate(names[part])
        }
        for eye, each in stereo_frame.views.items()
    }


def write_views(path, channels, **header):
    """A part for each eye."""
    exr_files.write(path, *(({"name": eye, "view": eye, **header}, own) for eye, own in channels.items()))
    return path


def command(*arguments):
    return [str(Path(sys.executable).with_name("stereostyle")), *map(str, arguments)]


def shown(frames, eye="left", **options):
    return np.array(
        [exr_files.srgb(each.views[eye].color[..., :3]) for each in stereostyle.stylize_frames(frames, **options)]
    )


def recoloured(original, change):
    views = {
        eye: dataclasses.replace(view, color=change(eye, view.color.copy())) for eye, view in original.views.items()
    }
    return dataclasses.replace(original, views=views)


def still(number, **scene):
    return frame(number, wall_speed=(0, 0), disc_speed=(0, 0), **scene)
