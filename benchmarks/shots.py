"""The benchmarks' inputs, rendered once with the bpy module and kept."""

import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import OpenEXR

FOLDER = Path(__file__).parent.parent / "build" / "benchmarks"
# Cycles samples, for the scenes that no bundled network was trained on.
HELD_OUT = {"windmill": 16, "parlour": 6, "dancer": 6}


def rendered(scene: str, width: int, frames: int, samples: int, **others: float) -> Path:
    """The pattern of a sample scene's passes. The `others` are further options of `sample_scenes.render`."""
    folder = FOLDER / "-".join(map(str, [scene, width, frames, samples, *(f"{n}{v}" for n, v in others.items())]))
    if not (folder / f"{scene}.{frames:04d}.exr").exists():
        print(f"Rendering {folder.name}", file=sys.stderr)
        options = {"output": folder, "width": width, "frames": frames, "samples": samples, **others}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        subprocess.run(
            [sys.executable, "-m", "sample_scenes.render", scene, *flags], check=True, stdout=subprocess.DEVNULL
        )
    return folder / f"{scene}.####.exr"


def held_out(scene: str) -> Path:
    return rendered(scene, 640, 24, HELD_OUT[scene])


def practice_shots() -> list[Path]:
    """The renders that the bundled networks were trained on."""
    return [rendered("jumble", 640, 3, 4, seed=seed) for seed in range(10)]


def windmill(height: int) -> Path:
    """Six frames at 540, 1080 or 2160 lines. The last are the 1080 ones enlarged, since they take long to render."""
    if height <= 1080:
        return rendered("windmill", height * 16 // 9, 6, 2)
    source, folder = windmill(height // 2), FOLDER / f"windmill-{height}-lines"
    folder.mkdir(exist_ok=True)
    for path in (path for path in sorted(source.parent.glob("*.exr")) if not (folder / path.name).exists()):
        file, channels = OpenEXR.File(str(path), separate_channels=True), {}
        for name, channel in file.channels().items():
            pixels = channel.pixels.repeat(2, 0).repeat(2, 1) * (2 if ".Vector." in name else 1)
            is_colour = pixels.dtype == np.float16
            channels[name] = cv2.blur(pixels.astype(np.float32), (3, 3)).astype(np.float16) if is_colour else pixels
        kept = {name: file.header()[name] for name in ("multiView", "Note", "compression")}
        OpenEXR.File(kept, channels).write(str(folder / path.name))
    return folder / source.name


def looped(shot: Path, frames: int, folder: Path) -> list[object]:
    """The arguments for a long shot made of links to a short one. It jumps, but costs the same to paint."""
    files = sorted(shot.parent.glob("*.exr"))
    (folder / "looped").mkdir()
    for number in range(1, frames + 1):
        (folder / "looped" / f"shot.{number:04d}.exr").symlink_to(files[(number - 1) % len(files)])
    return [folder / "looped" / "shot.####.exr", f"--shot-range=1-{frames}"]
