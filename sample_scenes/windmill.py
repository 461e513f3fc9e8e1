"""A windmill above a lakeside village, under a low sun. The camera tracks; sails, balloons and a boat move."""

import math
import random
from typing import Any

import bpy
from mathutils import noise

from . import kit

FRAMES = 48
_LAKE_LEVEL = -1.6


def ground_height(x: float, y: float) -> float:
    hill = 1.6 * math.exp(-((x + 4) ** 2 + (y - 9) ** 2) / 50)
    lake = -4.5 * math.exp(-(((x - 16) / 20) ** 2) - ((y - 42) / 22) ** 2)
    mountains = min(1, max(0, y - 75) / 70) * (12 + 15 * noise.fractal((x / 55, y / 55, 3.3), 1, 2, 4))
    return float(hill + lake + mountains + 0.5 * noise.noise((x / 7, y / 7, 0)))


def _on_ground(x: float, y: float) -> tuple[float, float, float]:
    return x, y, ground_height(x, y) - 0.1


def _sky(scene: Any) -> None:
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.cycles.sampling_method = "NONE"
    tree = kit.nodes_of(scene.world)
    direction = kit.add_node(tree, "TexCoord").outputs["Generated"]
    height = kit.add_node(tree, "SeparateXYZ", {0: direction}).outputs["Z"]
    blue = kit.ramp(tree, height, [(0.03, (0.95, 0.72, 0.42)), (0.14, (0.26, 0.48, 0.85)), (0.4, (0.05, 0.16, 0.6))])
    flattened = kit.add_node(tree, "Mapping", {"Vector": direction, "Scale": (1, 1, 3.6)}).outputs[0]
    billows = kit.add_node(tree, "TexNoise", {"Vector": flattened, "Scale": 3.6, "Detail": 4}).outputs[0]
    cover = kit.ramp(tree, billows, [(0.55, (0, 0, 0)), (0.66, (1, 1, 1))])
    clouded = kit.add_node(tree, "MixRGB", {0: cover, 1: blue, 2: (1.5, 1.35, 1.1, 1)})
    tree.links.new(clouded.outputs[0], tree.nodes["Background"].inputs["Color"])
    kit.light("SUN", 3.8, (1, 0.86, 0.66), (28, -11, 14)).data.angle = 0.03


def _land() -> None:
    count = 120
    rows = [-14 + 210 * (row / count) ** 2.4 for row in range(count + 1)]
    points = [((column / count - 0.5) * (2.2 * y + 66), y) for y in rows for column in range(count + 1)]
    corners = [row * (count + 1) + column for row in range(count) for column in range(count)]
    faces = [(first, first + 1, first + count + 2, first + count + 1) for first in corners]
    fields = kit.material((0.1, 0.24, 0.03), (0.62, 0.44, 0.05), scale=0.22)
    land = kit.mesh("Land", [(x, y, ground_height(x, y)) for x, y in points], faces, fields, smooth=True)
    land.data.materials.append(kit.material((0.07, 0.12, 0.27), (0.14, 0.17, 0.33), scale=0.06))
    for polygon in land.data.polygons:
        polygon.material_index = int(polygon.center.y > 78)
    kit.box("Lake", (70, 60, 0.1), kit.material((0.03, 0.17, 0.42), roughness=0.6), (16, 42, _LAKE_LEVEL - 0.1))


def _windmill(plaster: Any, tiles: Any, wood: Any) -> None:
    mill = kit.empty("Windmill", _on_ground(-3.2, 9), turn=0.4)
    kit.lathe("Tower", [(1.6, 0), (1.05, 4.4)], plaster, (0, 0, 0), sides=10, parent=mill)
    kit.lathe("Cap", [(0, 4.4), (1.3, 4.4), (0.9, 5.3), (0, 5.9)], tiles, (0, 0, 0), sides=10, parent=mill)
    kit.box("Door", (0.7, 0.4, 1.4), wood, (0, -1.35, 0), parent=mill)
    kit.box("Window", (0.4, 0.4, 0.55), wood, (0, -1.1, 2.3), parent=mill)
    hub = kit.empty("Sails", (0, -1.6, 4.5), parent=mill)
    kit.ball("Hub", 0.26, wood, (0, 0, 0), parent=hub)
    canvas = kit.material((0.9, 0.85, 0.7))
    for quarter in range(4):
        arm = kit.box("Arm", (0.12, 0.12, 3.5), wood, (0, 0, 0), rotation=(0, quarter * math.tau / 4, 0), parent=hub)
        kit.box("Canvas", (0.8, 0.03, 2.6), canvas, (0.45, 0.03, 0.85), parent=arm)
        for rung in range(5):
            kit.box("Rung", (0.9, 0.06, 0.05), wood, (0.45, 0, 0.85 + rung * 0.64), parent=arm)
    kit.animate(hub, "rotation_euler", {0: (0, 0.45, 0), FRAMES + 1: (0, 2.0, 0)})


def _village(plaster: Any, tiles: Any, wood: Any) -> None:
    lamplight = kit.glow((1, 0.6, 0.15), 6)
    walls = [plaster, kit.material((0.85, 0.55, 0.15)), kit.material((0.75, 0.4, 0.3))]
    for index, (x, y, turn) in enumerate([(3.4, 14, 0.5), (9.4, 12, -0.3), (14, 18, 0.3), (-13, 22, 0.7), (-1, 24, 0)]):
        house = kit.empty("House", _on_ground(x, y), turn)
        kit.box("Walls", (2.8, 2.2, 2.6), walls[index % 3], (0, 0, -0.8), parent=house)
        eaves = [(end, side, z) for end in (-1.55, 1.55) for side, z in ((-1.3, 1.8), (1.3, 1.8), (0, 2.9))]
        kit.mesh("Roof", eaves, [(0, 1, 2), (3, 5, 4), (0, 2, 5, 3), (1, 4, 5, 2)], tiles, parent=house)
        kit.box("Chimney", (0.3, 0.3, 1), plaster, (0.8, 0, 2.3), parent=house)
        kit.box("Door", (0.5, 0.1, 1.2), wood, (0, -1.1, 0), parent=house)
        for side in (-0.85, 0.85):
            kit.box("Window", (0.42, 0.1, 0.5), lamplight, (side, -1.1, 0.85), parent=house)


def _trees(wood: Any) -> None:
    needles = kit.material((0.008, 0.04, 0.02), (0.04, 0.12, 0.03), scale=3)
    flame = [(0.25, 0), (0.6, 0.7), (0.68, 1.6), (0.55, 3), (0.3, 4.5), (0, 5.8)]
    for x, y, size in [
        (-6.4, 2.5, 1.05),
        (-8.6, 5.5, 0.85),
        (0.9, 18, 0.8),
        (15.6, 15, 0.9),
        (18.6, 19, 0.7),
        (-17, 28, 1),
    ]:
        kit.lathe("Cypress", flame, needles, _on_ground(x, y), smooth=True).scale = (size,) * 3
    leaves = kit.material((0.05, 0.18, 0.02), (0.22, 0.32, 0.03), scale=2)
    for x, y in [(-10, 15), (-8, 30), (-22, 38), (-14, 48), (-30, 55), (24, 20)]:
        trunk = kit.lathe("Trunk", [(0.22, 0), (0.14, 2)], wood, _on_ground(x, y))
        for offset in [(0, 0, 2.9), (0.8, 0, 2.2), (-0.8, 0.2, 2.3)]:
            kit.ball("Crown", 1.05, leaves, offset, parent=trunk)


def _foreground(wood: Any) -> None:
    chance = random.Random(4)
    straw = kit.material((0.75, 0.48, 0.08), (0.5, 0.28, 0.04), scale=5)
    for x, y in [(3.4, 2.5), (5.8, 4.5)]:
        kit.lathe("Haystack", [(0.8, 0), (0.9, 0.7), (0.5, 1.3), (0, 1.7)], straw, _on_ground(x, y), smooth=True)
    for post in range(12):
        x, y = post * 1.1 - 6, post * 0.12 - 2.2
        kit.box("Post", (0.13, 0.13, 1.05), wood, _on_ground(x, y))
        kit.box("Rail", (1.2, 0.05, 0.1), wood, (x + 0.55, y, ground_height(x + 0.55, y) + 0.6), rotation=(0, 0, 0.1))
    stalk, seeds, petals = (kit.material(c) for c in [(0.06, 0.2, 0.02), (0.08, 0.03, 0.01), (0.95, 0.6, 0.01)])
    for _ in range(22):
        height, x = chance.uniform(1.1, 1.9), chance.choice((-1, 1)) * chance.uniform(1.2, 4)
        stem = kit.lathe("Stem", [(0.02, 0), (0.015, height)], stalk, _on_ground(x, chance.uniform(-5, -3)), sides=6)
        star = [(0, 0, 0)] + [
            (radius * math.cos(tip * math.tau / 24), -0.04, radius * math.sin(tip * math.tau / 24))
            for tip, radius in enumerate((0.22, 0.12) * 12)
        ]
        fan = [(0, tip + 1, (tip + 1) % 24 + 1) for tip in range(24)]
        facing = (-0.3, 0, chance.uniform(-0.2, 0.7))
        head = kit.mesh("Sunflower", star, fan, petals, (0, -0.03, height), facing, stem)
        kit.ball("Seeds", 0.08, seeds, (0, 0, 0), parent=head)


def _travellers(plaster: Any, wood: Any) -> None:
    envelope = [(0.3, 0), (0.8, 0.7), (1.4, 1.5), (1.7, 2.3), (1.6, 3), (1.2, 3.6), (0.6, 3.95), (0, 4.05)]
    flights = [((0.8, 0.04, 0.03), (5, 19, 5.6), (6.6, 19, 6.4)), ((0.02, 0.3, 0.3), (27, 52, 13), (25, 52, 14))]
    for color, start, end in flights:
        balloon = kit.lathe("Balloon", envelope, kit.material(color), start, smooth=True)
        balloon.data.materials.append(kit.material((0.95, 0.8, 0.4)))
        for polygon in balloon.data.polygons:
            polygon.material_index = polygon.index // 2 % 2
        kit.box("Basket", (0.5, 0.5, 0.4), wood, (0, 0, -0.8), parent=balloon)
        kit.ball("Burner", 0.14, kit.glow((1, 0.55, 0.15), 50), (0, 0, -0.2), stretch=1.6, parent=balloon)
        kit.animate(balloon, "location", {0: start, FRAMES + 1: end})
    boat = kit.box("Boat", (3, 1, 0.5), wood, (0, 0, 0))
    kit.mesh("Sail", [(-1.3, 0, 0.7), (1.2, 0.4, 0.7), (0.5, 0, 4.4)], [(0, 1, 2)], plaster, parent=boat)
    kit.animate(boat, "location", {0: (11.5, 42, _LAKE_LEVEL), FRAMES + 1: (14.5, 42, _LAKE_LEVEL)})


def build() -> Any:
    scene = kit.new_scene(FRAMES)
    scene.cycles.max_bounces = 2
    plaster = kit.material((0.85, 0.8, 0.68))
    tiles = kit.material((0.55, 0.1, 0.04), (0.38, 0.07, 0.04), scale=3)
    wood = kit.material((0.12, 0.055, 0.025))
    _sky(scene)
    _land()
    _windmill(plaster, tiles, wood)
    _village(plaster, tiles, wood)
    _trees(wood)
    _foreground(wood)
    _travellers(plaster, wood)
    kit.stereo_camera(28, 0.16, {0: (-1.3, -10.6, 2.9), FRAMES + 1: (2.9, -9.4, 3.2)}, (0.3, 6, 3.4))
    return scene


if __name__ == "__main__":
    build()
    kit.save(__file__)
