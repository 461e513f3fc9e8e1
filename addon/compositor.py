"""Putting a painted sequence where the render was, at the head of the user's compositing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ..core.io.pattern import Pattern
from .folders import absolute, sequence_of

# On our image nodes: the view layer that each stands in for.
_TAG = "stereostyle"
# The render's outputs that the painted frames also have, under each name that Blender may give ours.
_STAND_INS = {"Image": ("Combined", "Image"), "Alpha": ("Alpha",), "Depth": ("depth", "Depth")}


def wire_in(scene: Any, layer: str, frames: dict[int, Path], sequence: Pattern | None) -> list[str]:
    """Returns what the user should know about the change. `sequence` is the user's own, if that was painted."""
    notes = []
    has_dormant_tree = bpy.app.version < (5, 0) and scene.node_tree and not scene.use_nodes
    if has_dormant_tree or not scene.render.use_compositing:
        scene.render.use_compositing = True
        notes.append("Turned compositing on.")
    root = _compositor_tree(scene)
    image = _sequence_image(frames[min(frames)])
    places = [(tree, _sources(tree, scene, layer, sequence), _our_node(tree, layer)) for tree in _trees(root)]
    for tree, sources, node in [place for place in places if place[1] or place[2]] or [(root, [], None)]:
        node = node or _new_node(tree, layer, sources)
        node.image = image
        node.frame_start, node.frame_offset = min(frames), min(frames) - 1
        node.frame_duration = max(frames) - min(frames) + 1
        for source in sources:
            notes += _take_over_links(tree, source, node)
        if tree == root and not _output_socket(root).is_linked:
            tree.links.new(_stand_in(node, "Image"), _output_socket(root))
        if not any(socket.is_linked for socket in node.outputs):
            notes.append(f"Connect the node {node.label!r} where you want it.")
    return notes


def _compositor_tree(scene: Any) -> Any:
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        return scene.node_tree
    if scene.compositing_node_group is None:
        scene.compositing_node_group = bpy.data.node_groups.new("Compositing", "CompositorNodeTree")
    return scene.compositing_node_group


def _output_socket(tree: Any) -> Any:
    kind = "CompositorNodeComposite" if bpy.app.version < (5, 0) else "NodeGroupOutput"
    if kind == "NodeGroupOutput" and not any(getattr(i, "in_out", "") == "OUTPUT" for i in tree.interface.items_tree):
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    outputs = [node for node in tree.nodes if node.bl_idname == kind]
    if not outputs:
        outputs.append(tree.nodes.new(kind))
        outputs[0].location = 400, 0
    return max(outputs, key=lambda node: node.inputs[0].is_linked).inputs[0]


def _trees(tree: Any) -> list[Any]:
    """The tree and the editable groups inside it."""
    groups = [node.node_tree for node in tree.nodes if node.type == "GROUP" and node.node_tree]
    return list(dict.fromkeys([tree, *(inner for group in groups if group.is_editable for inner in _trees(group))]))


def _sources(tree: Any, scene: Any, layer: str, sequence: Pattern | None) -> list[Any]:
    """The nodes that bring in the unpainted picture."""
    # A sequence from elsewhere may have no layer, or one that this scene lacks.
    stands_for = layer if layer in scene.view_layers else scene.view_layers[0].name

    def is_source(node: Any) -> bool:
        if node.type == "R_LAYERS":
            return node.scene in (scene, None) and node.layer == stands_for
        if node.type == "IMAGE" and node.image and node.image.source == "SEQUENCE" and _TAG not in node:
            same_layer = not (layer and node.has_layers) or node.layer == layer
            return same_layer and sequence_of(absolute(node.image.filepath)) == sequence
        return False

    return [node for node in tree.nodes if is_source(node)]


def _our_node(tree: Any, layer: str) -> Any:
    return next((node for node in tree.nodes if node.get(_TAG) == layer), None)


def _new_node(tree: Any, layer: str, sources: list[Any]) -> Any:
    node = tree.nodes.new("CompositorNodeImage")
    node[_TAG] = layer
    node.label = node.name = f"StereoStyle {layer}".strip()
    anchor = sources[0].location_absolute if sources else (-200, 350 - 450 * sum(_TAG in other for other in tree.nodes))
    node.location = anchor[0], anchor[1] + 450
    node.width = 240
    return node


def _sequence_image(first_frame: Path) -> Any:
    """One image for each sequence, read afresh."""

    def is_ours(image: Any) -> bool:
        return image.source == "SEQUENCE" and sequence_of(absolute(image.filepath)) == sequence_of(first_frame)

    image = next(filter(is_ours, bpy.data.images), None) or bpy.data.images.load(str(first_frame))
    beside_blend = bpy.data.filepath and first_frame.is_relative_to(Path(bpy.data.filepath).parent)
    image.filepath = bpy.path.relpath(str(first_frame)) if beside_blend else str(first_frame)
    image.source = "SEQUENCE"
    image.reload()
    return image


def _stand_in(node: Any, output: str) -> Any:
    names = _STAND_INS.get("Image" if output == "Combined" else output, ())
    return next((socket for name in names for socket in node.outputs if socket.name == name and socket.enabled), None)


def _take_over_links(tree: Any, source: Any, node: Any) -> Iterator[str]:
    moved = False
    for output in source.outputs:
        if replacement := _stand_in(node, output.name):
            for target in [link.to_socket for link in output.links]:
                tree.links.new(replacement, target)
                moved = True
    if moved and source.type == "R_LAYERS" and not any(output.is_linked for output in source.outputs):
        source.mute = True
        yield f"Muted {source.name!r}, so that compositing does not render the scene again."
