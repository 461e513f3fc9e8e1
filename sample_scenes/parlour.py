"""A still life in a parlour. Glass, a mirror and depth of field: three ways for Z to differ from what is seen."""

import math
from typing import Any

import bpy

from . import kit

FRAMES = 48
_TABLE_TOP = 0.8


def _room(wood: Any) -> None:
    for row in range(8):
        for column in range(8):
            tile = kit.material((0.7, 0.65, 0.5) if (row + column) % 2 else (0.05, 0.06, 0.08))
            kit.box("Tile", (0.8, 0.8, 0.02), tile, (column * 0.8 - 2.8, row * 0.8 - 3.2, -0.02))
    paper = kit.material((0.08, 0.22, 0.25), (0.14, 0.32, 0.3), scale=4)
    kit.box("Back Wall", (6.4, 0.1, 3), paper, (0, 1.7, 0))
    kit.box("Side Wall", (0.1, 6.4, 3), kit.material((0.6, 0.2, 0.08), (0.7, 0.32, 0.1), scale=3), (-2.6, 0, 0))
    kit.box("Wainscot", (6.4, 0.06, 0.7), wood, (0, 1.63, 0))
    gilt = kit.material((0.8, 0.55, 0.15), metallic=1, roughness=0.4)
    kit.box("Mirror Frame", (1.4, 0.05, 1.1), gilt, (-0.5, 1.62, 0.75))
    kit.box("Mirror", (1.24, 0.05, 0.94), kit.material((0.9, 0.9, 0.9), metallic=1, roughness=0), (-0.5, 1.6, 0.83))
    kit.box("Window", (0.8, 0.04, 1), kit.glow((0.6, 0.8, 1), 2), (1.15, 1.63, 0.85))
    kit.box("Mullion", (0.05, 0.06, 1), wood, (1.15, 1.6, 0.85))
    kit.box("Transom", (0.8, 0.06, 0.05), wood, (1.15, 1.6, 1.35))


def _still_life(wood: Any) -> None:
    top = [(0, 0), (0.3, 0), (0.06, 0.1), (0.06, 0.74), (0.7, 0.74), (0.7, _TABLE_TOP), (0, _TABLE_TOP)]
    kit.lathe("Table", top, wood, (0, 0, 0), sides=48)
    glass = kit.material((0.95, 1, 0.98), roughness=0, transmission_weight=1)
    kit.ball("Crystal Ball", 0.11, glass, (0.02, -0.15, _TABLE_TOP + 0.11))
    goblet = [(0, 0), (0.06, 0), (0.01, 0.015), (0.01, 0.1), (0.06, 0.14), (0.07, 0.25), (0.065, 0.25), (0.055, 0.145)]
    kit.lathe("Goblet", [*goblet, (0, 0.115)], glass, (0.3, -0.1, _TABLE_TOP), smooth=True)
    jug = [(0.07, 0), (0.13, 0.1), (0.13, 0.18), (0.05, 0.3), (0.07, 0.38)]
    glaze = kit.material((0.03, 0.1, 0.55), (0.8, 0.8, 0.75), scale=22, roughness=0.3)
    kit.lathe("Jug", jug, glaze, (-0.28, 0.1, _TABLE_TOP), smooth=True)
    for x, y, color in [
        (-0.25, -0.25, (0.9, 0.3, 0.01)),
        (-0.14, -0.38, (0.6, 0.02, 0.02)),
        (0.1, 0.2, (0.9, 0.7, 0.03)),
    ]:
        kit.ball("Fruit", 0.055, kit.material(color, roughness=0.5), (x, y, _TABLE_TOP + 0.055))
    apple = kit.ball("Rolling Apple", 0.05, kit.material((0.3, 0.55, 0.03), (0.7, 0.2, 0.03), scale=20), (0, 0, 0))
    kit.animate(apple, "location", {0: (0.35, -0.4, _TABLE_TOP + 0.05), FRAMES + 1: (0.05, -0.4, _TABLE_TOP + 0.05)})
    kit.animate(apple, "rotation_euler", {0: (0, 0, 0), FRAMES + 1: (0, -0.3 / 0.05, 0)})


def _lights(scene: Any) -> None:
    scene.world = bpy.data.worlds.new("Daylight")
    kit.nodes_of(scene.world).nodes["Background"].inputs["Color"].default_value = (0.35, 0.38, 0.45, 1)
    pivot = kit.empty("Swinging Lamp", (0.1, 0.1, 2.8))
    shade = kit.material((0.7, 0.1, 0.05))
    kit.lathe("Shade", [(0.16, -1.36), (0.03, -1.24), (0.005, -1.24), (0.005, 0)], shade, (0, 0, 0), parent=pivot)
    kit.light("POINT", 14, (1, 0.8, 0.55), (0, 0, -1.36)).parent = pivot
    swing = {frame: (0, 0.14 * math.sin(frame / 8), 0) for frame in range(FRAMES + 2)}
    kit.animate(pivot, "rotation_euler", swing)
    kit.light("AREA", 110, (1, 0.95, 0.9), (2.2, -1.8, 2.4), (0, 0, _TABLE_TOP))


def build() -> Any:
    scene = kit.new_scene(FRAMES)
    scene.cycles.samples = 32
    scene.cycles.caustics_reflective = scene.cycles.caustics_refractive = False
    wood = kit.material((0.2, 0.08, 0.03), (0.1, 0.04, 0.015), scale=9, roughness=0.5)
    _room(wood)
    _still_life(wood)
    _lights(scene)
    camera = kit.stereo_camera(40, 0.035, {0: (-0.15, -1.7, 1.2), FRAMES + 1: (0.2, -1.65, 1.2)}, (0, -0.1, 1.08))
    camera.data.dof.use_dof, camera.data.dof.aperture_fstop = True, 1.4
    camera.data.dof.focus_object = bpy.data.objects["Crystal Ball"]
    return scene


if __name__ == "__main__":
    build()
    kit.save(__file__)
