"""Building blocks for the sample scenes. Runs in Blender 4.5 and later."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

Triple = Sequence[float]


def new_scene(frames: int) -> Any:
    """Empty the open file, and return its scene set up for a quick Cycles render."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, frames
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 16
    scene.cycles.max_bounces = 6
    scene.cycles.denoising_prefilter = "FAST"
    scene.cycles.denoising_quality = "BALANCED"
    return scene


def nodes_of(owner: Any) -> Any:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def add_node(tree: Any, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
    """A shader node. An input given as a socket is linked; any other value is set."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[socket])
        else:
            node.inputs[socket].default_value = value
    return node


def ramp(tree: Any, factor: Any, stops: Sequence[tuple[float, Triple]]) -> Any:
    node = add_node(tree, "ValToRGB", {0: factor})
    elements = node.color_ramp.elements
    elements.remove(elements[1])
    for index, (position, color) in enumerate(stops):
        element = elements.new(position) if index else elements[0]
        element.position, element.color = position, (*color, 1)
    return node.outputs[0]


def material(color: Triple, mottle: Triple | None = None, scale: float = 1.0, **inputs: Any) -> Any:
    """A matte surface, mottled with a second colour if given. `inputs` are the Principled BSDF's, in snake case."""
    result = bpy.data.materials.new("Surface")
    tree = nodes_of(result)
    shader = tree.nodes["Principled BSDF"]
    for name, value in {"base_color": (*color, 1), "roughness": 0.9, **inputs}.items():
        shader.inputs[name.replace("_", " ").title()].default_value = value
    if mottle is not None:
        position = add_node(tree, "TexCoord").outputs["Object"]
        noise = add_node(tree, "TexNoise", {"Vector": position, "Scale": scale, "Detail": 2})
        tree.links.new(ramp(tree, noise.outputs[0], [(0.4, color), (0.62, mottle)]), shader.inputs["Base Color"])
    return result


def glow(color: Triple, strength: float) -> Any:
    return material((0, 0, 0), emission_color=(*color, 1), emission_strength=strength)


def empty(name: str, location: Triple = (0, 0, 0), turn: float = 0, parent: Any = None) -> Any:
    return _place(bpy.data.objects.new(name, None), location, (0, 0, turn), parent)


def mesh(
    name: str,
    vertices: Sequence[Triple],
    faces: Sequence[Sequence[int]],
    surface: Any,
    location: Triple = (0, 0, 0),
    rotation: Triple = (0, 0, 0),
    parent: Any = None,
    smooth: bool = False,
) -> Any:
    data = bpy.data.meshes.new(name)
    data.from_pydata(vertices, [], faces, shade_flat=not smooth)
    data.materials.append(surface)
    return _place(bpy.data.objects.new(name, data), location, rotation, parent)


def box(name: str, size: Triple, surface: Any, location: Triple, **placement: Any) -> Any:
    """A box standing on `location`."""
    vertices = [(x * size[0], y * size[1], z * size[2]) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return mesh(name, vertices, faces, surface, location, **placement)


def lathe(
    name: str, profile: Sequence[tuple[float, float]], surface: Any, location: Triple, sides: int = 24, **placement: Any
) -> Any:
    """A (radius, height) profile turned about the vertical."""
    angles = [math.tau * side / sides for side in range(sides)]
    vertices = [(radius * math.cos(a), radius * math.sin(a), z) for radius, z in profile for a in angles]
    faces = [
        (ring + side, ring + (side + 1) % sides, ring + sides + (side + 1) % sides, ring + sides + side)
        for ring in range(0, len(vertices) - sides, sides)
        for side in range(sides)
    ]
    return mesh(name, vertices, faces, surface, location, **placement)


def ball(name: str, radius: float, surface: Any, location: Triple, stretch: float = 1.0, **placement: Any) -> Any:
    angles = [math.pi * ring / 12 for ring in range(13)]
    profile = [(radius * math.sin(a), -radius * stretch * math.cos(a)) for a in angles]
    return lathe(name, profile, surface, location, smooth=True, **placement)


def light(kind: str, energy: float, color: Triple, location: Triple, target: Triple = (0, 0, 0)) -> Any:
    data = bpy.data.lights.new(kind.title(), kind)
    data.energy, data.color = energy, color
    aim = (Vector(target) - Vector(location)).to_track_quat("-Z", "Y").to_euler()
    return _place(bpy.data.objects.new(data.name, data), location, aim, None)


def animate(owner: Any, path: str, keys: dict[int, Any]) -> None:
    """Key a property at a steady rate between frames, so that nothing eases to a stop."""
    preferences = bpy.context.preferences.edit
    interpolation, preferences.keyframe_new_interpolation_type = preferences.keyframe_new_interpolation_type, "LINEAR"
    for frame, value in keys.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    preferences.keyframe_new_interpolation_type = interpolation


def stereo_camera(lens: float, interocular: float, path: dict[int, Triple], target: Triple) -> Any:
    """A camera that travels along `path`, looking at `target` and converged on it."""
    data = bpy.data.cameras.new("Camera")
    data.lens = lens
    data.stereo.interocular_distance = interocular
    data.stereo.convergence_distance = (Vector(target) - Vector(next(iter(path.values())))).length
    camera = bpy.context.scene.camera = _place(bpy.data.objects.new("Camera", data), (0, 0, 0), (0, 0, 0), None)
    animate(camera, "location", path)
    aims = {frame: (Vector(target) - Vector(at)).to_track_quat("-Z", "Y").to_euler() for frame, at in path.items()}
    animate(camera, "rotation_euler", aims)
    return camera


def save(script: str) -> None:
    bpy.context.scene.frame_set(1)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(script).resolve().with_suffix(".blend")), compress=True)


def _place(thing: Any, location: Triple, rotation: Triple, parent: Any) -> Any:
    thing.location, thing.rotation_euler, thing.parent = location, rotation, parent
    bpy.context.scene.collection.objects.link(thing)
    return thing
