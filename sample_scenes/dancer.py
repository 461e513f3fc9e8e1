"""A twirling puppet beside a smoking torch. Hair, a volume and motion blur, on transparent film."""

import math
import random
from typing import Any

import bpy
from mathutils import Vector

from . import kit

FRAMES = 48
_HEAD_RADIUS = 0.17


def _hair(head: Any) -> None:
    chance = random.Random(2)
    strands, points = 2500, 7
    curves = bpy.data.hair_curves.new("Hair")
    curves.add_curves([points] * strands)
    positions: list[float] = []
    for _ in range(strands):
        outward = Vector((chance.gauss(0, 1), abs(chance.gauss(0, 1)) - 0.15, abs(chance.gauss(0.6, 0.7)))).normalized()
        point, heading = outward * _HEAD_RADIUS, outward
        for _ in range(points):
            positions.extend(point)
            heading = (heading + Vector((outward.x * 0.3, 0.3, -0.75 + chance.gauss(0, 0.15)))).normalized()
            point = point + heading * 0.07
    curves.attributes["position"].data.foreach_set("vector", positions)
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.0012] * strands * points)
    curves.materials.append(kit.material((0.6, 0.16, 0.02), roughness=0.5))
    hair = bpy.data.objects.new("Hair", curves)
    hair.parent = head
    bpy.context.scene.collection.objects.link(hair)


def _smoke(location: kit.Triple) -> None:
    smoke = bpy.data.materials.new("Smoke")
    tree = kit.nodes_of(smoke)
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    position = kit.add_node(tree, "TexCoord").outputs["Object"]
    rising = kit.add_node(tree, "Mapping", {"Vector": position})
    kit.animate(rising.inputs["Location"], "default_value", {0: (0, 0, 0), FRAMES + 1: (0, 0, -2.5)})
    billows = kit.add_node(
        tree, "TexNoise", {"Vector": rising.outputs[0], "Scale": 2.4, "Detail": 2, "Distortion": 1}
    ).outputs[0]
    middle = kit.add_node(tree, "TexGradient", {"Vector": position}, gradient_type="SPHERICAL").outputs[1]
    density = kit.add_node(tree, "Math", {0: kit.ramp(tree, billows, [(0.5, (0, 0, 0)), (0.75, (9, 9, 9))]), 1: middle})
    density.operation = "MULTIPLY"
    light = {"Emission Strength": density.outputs[0], "Emission Color": (0.3, 0.32, 0.45, 1)}
    volume = kit.add_node(tree, "VolumePrincipled", {"Color": (0, 0, 0, 1), "Density": density.outputs[0], **light})
    tree.links.new(volume.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    kit.ball("Smoke", 1, smoke, location).scale = (0.45, 0.35, 0.7)


def _puppet() -> None:
    skin, dark = kit.material((0.85, 0.55, 0.38)), kit.material((0.02, 0.02, 0.03))
    body = kit.empty("Dancer", (-0.35, 0, 0))
    dress = [(0.55, 0.4), (0.4, 0.65), (0.12, 0.98), (0.16, 1.2), (0.15, 1.32), (0.04, 1.38)]
    kit.lathe(
        "Dress", dress, kit.material((0.03, 0.15, 0.6), (0.9, 0.75, 0.2), scale=9), (0, 0, 0), smooth=True, parent=body
    )
    head = kit.ball("Head", _HEAD_RADIUS, skin, (0, 0, 1.53), parent=body)
    kit.ball("Mouth", 0.03, kit.material((0.6, 0.02, 0.03)), (0, -0.145, -0.07), stretch=0.5, parent=head)
    _hair(head)
    for side in (-1, 1):
        kit.ball("Eye", 0.022, dark, (side * 0.06, -0.15, 0.015), parent=head)
        kit.lathe("Leg", [(0, 0), (0.05, 0.02), (0.03, 0.12), (0.06, 0.5)], dark, (side * 0.1, 0, 0), parent=body)
        arm = kit.lathe("Arm", [(0.045, 0), (0.028, 0.5)], skin, (side * 0.14, 0, 1.28), smooth=True, parent=body)
        kit.ball("Hand", 0.048, skin, (0, 0, 0.52), parent=arm)
        wave = {f: (0, side * (1.4 + 0.6 * math.sin(f / 4 + side)), 0) for f in range(FRAMES + 2)}
        kit.animate(arm, "rotation_euler", wave)
    kit.animate(body, "rotation_euler", {f: (0, 0, 0.9 * math.sin(f / 7.6)) for f in range(FRAMES + 2)})


def build() -> Any:
    scene = kit.new_scene(FRAMES)
    scene.render.film_transparent = scene.render.use_motion_blur = True
    scene.cycles.max_bounces = 2
    scene.world = bpy.data.worlds.new("Studio")
    kit.nodes_of(scene.world).nodes["Background"].inputs["Color"].default_value = (0.3, 0.3, 0.35, 1)
    kit.light("SUN", 3, (1, 0.92, 0.8), (3, -4, 4))
    _puppet()
    brass = kit.material((0.7, 0.45, 0.1), roughness=0.4)
    kit.lathe("Torch", [(0.18, 0), (0.03, 0.06), (0.03, 0.6), (0.15, 0.75), (0, 0.72)], brass, (0.85, 0.2, 0))
    kit.ball("Flame", 0.06, kit.glow((1, 0.45, 0.08), 12), (0.85, 0.2, 0.82), stretch=1.8)
    _smoke((0.85, 0.2, 1.35))
    kit.stereo_camera(45, 0.065, {0: (-0.2, -4.8, 1.2), FRAMES + 1: (0.3, -4.7, 1.2)}, (0.1, 0, 0.98))
    return scene


if __name__ == "__main__":
    build()
    kit.save(__file__)
