"""The benchmarks' inputs, rendered once with the bpy module and kept."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "build" / "benchmarks"


def rendered(scene: str, width: int, frames: int, samples: int) -> Path:
    """The pattern of a sample scene's passes."""
    folder = FOLDER / f"{scene}-{width}-{frames}-{samples}"
    if not (folder / f"{scene}.{frames:04d}.exr").exists():
        print(f"Rendering {folder.name}", file=sys.stderr)
        options = [f"--output={folder}", f"--width={width}", f"--frames={frames}", f"--samples={samples}"]
        subprocess.run(
            [sys.executable, "-m", "sample_scenes.render", scene, *options], check=True, stdout=subprocess.DEVNULL
        )
    return folder / f"{scene}.####.exr"
