"""Random moving things under a random sky: renders for the networks to practise on, never to be measured on."""

import colorsys
import math
import random
from typing import Any

import bpy

from . import kit

FRAMES = 3


def _color(dice: random.Random) -> kit.Triple:
    return colorsys.hsv_to_rgb(dice.random(), dice.uniform(0.1, 0.95), dice.uniform(0.15, 0.95) ** 1.5)


def _surface(dice: random.Random) -> Any:
    finish = dice.choice([{}, {}, {}, {"roughness": 0.3}, {"roughness": 0.05, "metallic": 1.0}])
    return kit.material(_color(dice), dice.choice([None, _color(dice)]), dice.uniform(1, 6), **finish)


def _thing(dice: random.Random, at: kit.Triple) -> Any:
    size, surface, shape = dice.uniform(0.2, 0.8), _surface(dice), dice.randrange(5)
    if shape == 0:
        return kit.ball("Ball", size, surface, at, dice.uniform(0.7, 1.5))
    if shape == 1:
        return kit.box("Box", [dice.uniform(0.05, 1.4) for _ in range(3)], surface, at)
    if shape == 2:
        return kit.box("Pole", (0.05, 0.05, 3), surface, at)
    if shape == 3:
        profile = [(size * dice.uniform(0.2, 1), size * ring / 2) for ring in range(6)]
        return kit.lathe("Vase", profile, surface, at, smooth=True)
    bpy.ops.mesh.primitive_monkey_add(size=2 * size, location=at)
    head = bpy.context.object
    head.data.materials.append(surface)
    head.data.shade_smooth()
    return head


def build(seed: int = 0) -> Any:
    dice, scene = random.Random(seed), kit.new_scene(FRAMES)
    scene.world = bpy.data.worlds.new("Sky")
    tree = kit.nodes_of(scene.world)
    direction = kit.add_node(tree, "TexCoord").outputs["Generated"]
    clouds = kit.add_node(tree, "TexNoise", {"Vector": direction, "Scale": dice.uniform(0.5, 5), "Detail": 3})
    sky = colorsys.hsv_to_rgb(dice.gauss(0.6, 0.12) % 1, dice.uniform(0.3, 0.85), dice.uniform(0.1, 1))
    color = kit.ramp(tree, clouds.outputs[0], [(0.48, sky), (0.65, [dice.uniform(0.4, 1.2)] * 3)])
    tree.links.new(color, tree.nodes["Background"].inputs["Color"])
    kit.light("SUN", dice.uniform(1.5, 6), (1, 0.95, 0.85), (dice.uniform(-9, 9), -6, dice.uniform(3, 9)))
    kit.box("Ground", (60, 40, 0.1), kit.material(_color(dice), _color(dice), dice.uniform(0.2, 2)), (0, 0, -0.1))
    for _ in range(dice.randint(10, 34)):
        at = dice.uniform(-5, 5), dice.uniform(-2, 8), dice.uniform(0, 1.5) ** 2
        thing, speed, turn = _thing(dice, at), dice.choice([0, 0.1, 0.4]), dice.uniform(-1, 1)
        kit.animate(thing, "location", {0: at, FRAMES + 1: [axis + dice.gauss(0, speed) for axis in at]})
        kit.animate(thing, "rotation_euler", {0: (0, 0, turn), FRAMES + 1: (0, speed, turn + speed * math.pi / 2)})
    height = dice.uniform(0.8, 3)
    kit.stereo_camera(35, 0.15, {0: (0, -6, height), FRAMES + 1: (dice.gauss(0, 0.2), -5.9, height)}, (0, 0, 1.2))
    return scene
