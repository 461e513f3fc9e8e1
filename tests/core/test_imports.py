"""Imports point one way."""

import ast
from pathlib import Path

CORE = Path(__file__).parents[2] / "core"
# A module or package may import only from those before it.
ORDER = [
    *("version", "errors", "process", "progress", "runtime", "sample"),
    *("choices", "options", "window", "timeline", "rig", "stamp", "frame", "settings", "quilts"),
    *("io", "catalog", "device", "lanes", "tensors", "filters", "geometry", "color", "networks", "estimation"),
    *("views", "linker", "mattes", "perception", "methods", "training"),
    *("strokes", "defocus", "canvas", "finish", "moments", "pipeline", "layouts"),
    *("scheduling", "jobs", "cli", "worker", "__init__", "__main__"),
]


def imports_of(path):
    """Each imported module's dotted name, those inside the core starting with a dot."""
    package = path.relative_to(CORE).parent.parts
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1]
            yield from (".".join(["", *base, node.module or alias.name]) for alias in node.names)


def test_the_cores_imports_point_one_way_and_never_to_blender():
    backward = []
    for path in CORE.rglob("*.py"):
        own = ORDER.index(path.relative_to(CORE).parts[0].removesuffix(".py"))
        for name in imports_of(path):
            is_later = name.startswith(".") and ORDER.index(name.split(".")[1]) > own
            if is_later or name.split(".")[0] in ("bpy", "stereostyle"):
                backward.append(f"{path.relative_to(CORE)}: {name}")
    assert backward == []
