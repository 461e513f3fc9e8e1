"""Render a sample scene's stamped stereo passes with the bpy module, straight from a checkout.

python -m sample_scenes.render windmill -o passes --width 640 --frames 24
"""

import argparse
import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

_REPOSITORY = Path(__file__).parent.parent


def _from_extension(module: str) -> Any:
    if "checkout" not in sys.modules:
        spec = importlib.util.spec_from_file_location("checkout", _REPOSITORY / "__init__.py")
        assert spec
        sys.modules["checkout"] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"checkout.{module}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=("windmill", "parlour", "dancer", "jumble"))
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--width", type=int, default=960)
    parser.add_argument("--height", type=int, help="Default: 9/16 of the width.")
    parser.add_argument("--frames", type=int, default=24)
    parser.add_argument("--samples", type=int)
    parser.add_argument("--seed", type=int, help="Which jumble to build.")
    parser.add_argument(
        "--right-eye", type=float, default=1, help="Its distance from the left, as a share of the rig's."
    )
    arguments = parser.parse_args()

    build = importlib.import_module(f"sample_scenes.{arguments.scene}").build
    scene = build() if arguments.seed is None else build(arguments.seed)
    scene.render.resolution_x, scene.render.resolution_y = arguments.width, arguments.width * 9 // 16
    scene.camera.data.stereo.interocular_distance *= arguments.right_eye
    scene.render.resolution_y = arguments.height or scene.render.resolution_y
    scene.frame_end = arguments.frames
    scene.cycles.samples = arguments.samples or scene.cycles.samples
    _from_extension("addon.prepare").prepare_scene(scene)
    pattern = _from_extension("core.io.pattern").Pattern(arguments.output / f"{arguments.scene}.####.exr")
    job = _from_extension("addon.passes").render_passes(scene, range(1, arguments.frames + 1), pattern, {})
    _from_extension("addon.tasks").Task(job, interactive=False).finish(lambda *_: None)


if __name__ == "__main__":
    main()
