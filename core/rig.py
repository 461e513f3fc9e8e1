"""Blender's stereo camera, as matrices.

A screen point is (x, y, 1, d): a pixel position, and 1/Z under perspective or Z under an orthographic camera.
One 4x4 matrix then takes screen points from any view to any other.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from .options import Checked, option

Matrix = NDArray[np.float64]


class Mode(StrEnum):
    OFFAXIS = "offaxis"
    PARALLEL = "parallel"
    TOE = "toe"


class Pivot(StrEnum):
    LEFT = "left"
    CENTER = "center"
    RIGHT = "right"


class SensorFit(StrEnum):
    AUTO = "auto"
    HORIZONTAL = "horizontal"
    VERTICAL = "vertical"


@dataclass(frozen=True)
class Reprojection:
    """Takes one view's screen points to another's."""

    matrix: Matrix
    orthographic: bool = False

    def reversed(self) -> "Reprojection":
        return Reprojection(np.linalg.inv(self.matrix).astype(np.float64), self.orthographic)


@dataclass(frozen=True, kw_only=True)
class Rig(Checked):
    """The defaults are Blender's."""

    interocular: float = option(0.065, "The distance between the eyes, in scene units.", 0)
    convergence: float = option(1.95, "The distance to the convergence plane.", 1e-6)
    mode: Mode = option(Mode.OFFAXIS, "How the eyes converge.")
    pivot: Pivot = option(Pivot.LEFT, "The eye that sits at the camera.")
    lens: float = option(50.0, "The focal length, in millimetres.", 1e-3)
    sensor_width: float = option(36.0, "In millimetres.", 1e-3)
    sensor_height: float = option(24.0, "In millimetres.", 1e-3)
    sensor_fit: SensorFit = option(SensorFit.AUTO, "The side of the frame that the sensor spans.")
    shift_x: float = option(0.0, "The camera's horizontal shift.")
    shift_y: float = option(0.0, "The camera's vertical shift.")
    pixel_aspect: float = option(1.0, "A pixel's width over its height.", 1e-3)
    ortho_scale: float | None = option(None, "Makes the camera orthographic, at this scale.", 1e-6)
    panorama: float | None = option(None, "Makes the camera equirectangular, this many degrees wide.", 1, 360)
    panorama_height: float = option(180.0, "In degrees.", 1, 180)
    spherical: bool = option(True, "In a panorama, the eyes turn to face each column.")
    # In degrees: the longitude and latitude of a panorama's middle, and the latitudes over which its eyes merge.
    panorama_centre: tuple[float, ...] = (0, 0)
    pole_merge: tuple[float, ...] = ()
    # The part of the camera's frame that the picture shows: left, top, right, bottom, in 0..1.
    border: tuple[float, ...] = (0, 0, 1, 1)

    def projection(self, eye: str, size: tuple[int, int]) -> Matrix:
        """From an eye's own space to its screen points, for a picture of this height and width."""
        left, top, right, bottom = self.border
        height, width = size[0] / (bottom - top), size[1] / (right - left)
        wide = width >= height / self.pixel_aspect
        horizontal = self.sensor_fit == SensorFit.HORIZONTAL or (self.sensor_fit == SensorFit.AUTO and wide)
        span = width if horizontal else height / self.pixel_aspect
        sensor = self.sensor_height if self.sensor_fit == SensorFit.VERTICAL else self.sensor_width
        fx = span / self.ortho_scale if self.ortho_scale else span * self.lens / sensor
        fy = fx * self.pixel_aspect
        shift_x = self.shift_x
        if self.mode == Mode.OFFAXIS:
            # Blender divides by the sensor's width even under a vertical fit.
            shift_x -= self._side(eye) * self.interocular * self.lens / (self.sensor_width * self.convergence)
        cx = width * (0.5 - left) - shift_x * span - 0.5
        cy = height * (0.5 - top) + self.shift_y * span * self.pixel_aspect - 0.5
        if self.ortho_scale:
            return np.array([[fx, 0, 0, cx], [0, -fy, 0, cy], [0, 0, 0, 1], [0, 0, -1, 0]])
        return np.array([[fx, 0, -cx, 0], [0, -fy, -cy, 0], [0, 0, -1, 0], [0, 0, 0, 1]])

    def placement(self, eye: str) -> Matrix:
        """From an eye's own space to the camera object's."""
        side = self._side(eye)
        step: Matrix = np.eye(4)
        step[0, 3] = side * self.interocular
        if self.mode != Mode.TOE:
            return step
        angle = side * math.atan(self.interocular / (2 * self.convergence))
        turn = rotation_matrix((math.cos(angle / 2), 0, math.sin(angle / 2), 0))
        return step @ turn @ turn if self.pivot == Pivot.CENTER else turn @ step @ turn

    def left_to_right(self, size: tuple[int, int]) -> Reprojection:
        left, right = (self.projection(eye, size) @ np.linalg.inv(self.placement(eye)) for eye in ("left", "right"))
        return Reprojection(right @ np.linalg.inv(left), bool(self.ortho_scale))

    def _side(self, eye: str) -> float:
        """How many interoculars the eye sits to the right of the camera."""
        leftmost = {Pivot.LEFT: 0, Pivot.CENTER: -0.5, Pivot.RIGHT: -1}[self.pivot]
        return {"left": leftmost, "right": leftmost + 1}.get(eye, 0)


def rotation_matrix(quaternion: tuple[float, ...]) -> Matrix:
    w, x, y, z = quaternion
    cross = np.array([[0, -z, y, 0], [z, 0, -x, 0], [-y, x, 0, 0], [0, 0, 0, 0]], np.float64)
    return np.asarray(np.eye(4) + 2 * (w * cross + cross @ cross), np.float64)
