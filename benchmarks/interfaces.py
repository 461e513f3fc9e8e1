"""What a user waits for, through the command, Python and the add-on. Needs the bpy module.

python -m benchmarks.interfaces
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import stereostyle

from .shots import rendered

_MODULE = "bl_ext.user_default.stereostyle"
_FRAMES = 4


def _row(name: str, action: Callable[[], object], count: int = 1) -> None:
    began = time.perf_counter()
    action()
    print(f"| {name} | {(time.perf_counter() - began) / count:.2f} |", file=sys.stderr, flush=True)


def _command(*arguments: str | Path) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, "-m", "stereostyle", *arguments], check=True, capture_output=True)


def _addon_rows(shot: Path, folder: Path) -> None:
    os.environ.update(BLENDER_USER_RESOURCES=str(folder), STEREOSTYLE_PYTHON=sys.executable)
    import bpy

    repository = folder / "extensions" / "user_default"
    repository.mkdir(parents=True, exist_ok=True)
    (repository / "stereostyle").symlink_to(Path(__file__).parent.parent)
    _row("Enabling the add-on", partial(bpy.ops.preferences.addon_enable, module=_MODULE))
    settings = bpy.context.scene.stereostyle
    settings.sequence, settings.folder = str(shot), str(folder)
    _row("Preview, first, without the render", bpy.ops.stereostyle.preview_frame)
    for layout in ("left", "anaglyph"):
        settings.style = "starry-night"
        for name, value in (("preview_layout", layout), ("style", "udnie"), ("strength", settings.strength - 0.1)):
            setattr(settings, name, value)
            label = f"Preview of {layout}, after changing {name.removeprefix('preview_')}"
            _row(label, partial(bpy.ops.stereostyle.preview_frame, render=False))
    settings.strength = 1
    _row("Stylize operator under AgX, a frame", bpy.ops.stereostyle.stylize, _FRAMES)
    bpy.ops.preferences.addon_disable(module=_MODULE)


def main() -> None:
    shot = rendered("parlour", 960, _FRAMES, 2)
    print("| 960x540 stereo | Seconds |\n|---|---|", file=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        output = Path(name) / "painted.####.exr"
        _row("`--help`", _command("--help"))
        _row("`inspect`", _command("inspect", shot))
        _row("`stylize`, one frame, with start-up", _command("stylize", shot, "-o", output, "--frames", "1"))
        _addon_rows(shot, Path(name))
        stereostyle.stylize(shot, output, frames="1")
        _row("`stereostyle.stylize`, warm, a frame", partial(stereostyle.stylize, shot, output), _FRAMES)
        _row("`stereostyle.measure`, a frame", partial(stereostyle.measure, shot, output), _FRAMES)


if __name__ == "__main__":
    main()
