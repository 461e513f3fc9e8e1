"""The benchmarks' inputs, rendered once with the bpy module and kept."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "build" / "benchmarks"
# Cycles samples, for the scenes that no bundled network was trained on.
HELD_OUT = {"windmill": 16, "parlour": 6, "dancer": 6}


def rendered(scene: str, width: int, frames: int, samples: int, seed: int | None = None) -> Path:
    """The pattern of a sample scene's passes."""
    folder = FOLDER / f"{scene}{'' if seed is None else seed}-{width}-{frames}-{samples}"
    if not (folder / f"{scene}.{frames:04d}.exr").exists():
        print(f"Rendering {folder.name}", file=sys.stderr)
        options = [f"--output={folder}", f"--width={width}", f"--frames={frames}", f"--samples={samples}"]
        options += [] if seed is None else [f"--seed={seed}"]
        subprocess.run(
            [sys.executable, "-m", "sample_scenes.render", scene, *options], check=True, stdout=subprocess.DEVNULL
        )
    return folder / f"{scene}.####.exr"


def held_out(scene: str) -> Path:
    return rendered(scene, 640, 24, HELD_OUT[scene])


def practice_shots() -> list[Path]:
    """The renders that the bundled networks were trained on."""
    return [rendered("jumble", 640, 3, 4, seed) for seed in range(10)]
