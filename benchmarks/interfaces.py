"""What a user waits for, through the command, Python and the add-on. Needs the bpy module.

python -m benchmarks.interfaces
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import stereostyle

from .shots import rendered
from .timing import command, heading, row, seconds

_MODULE = "bl_ext.user_default.stereostyle"
_FRAMES = 4
_FEATURES = {
    "an ACES view": ["--ocio=ocio://cg-config-v2.2.0_aces-v1.3_ocio-v2.4", "--view=ACES 1.0 - SDR Video"],
    "a matte with a second style": ["--matte", "near=4", "softness=1", "style=udnie"],
    "`independent`": ["--method=independent"],
    "`middle`": ["--method=middle"],
    "`reproject`": ["--method=reproject"],
    "16 views": ["--views=16"],
    "all geometry estimated": ["--geometry=estimate"],
    # Last, since its frames are then exported.
    "default": [],
}


def _timed(name: str, action: Callable[[], object], count: int = 1) -> None:
    row(name, f"{seconds(action) / count:.2f}")


def _command_rows(shot: Path, output: Path) -> None:
    for name, arguments in (
        ("`--help`", ["--help"]),
        ("`inspect`", ["inspect", shot]),
        ("`stylize`, the first frame", ["stylize", shot, "-o", output, "--frames=1", "--overwrite"]),
    ):
        row(name, f"{min(command(*arguments) for _ in range(3)).seconds:.2f}")
    jobs = {f"`stylize`, {name}": ["stylize", shot, "-o", output, *flags] for name, flags in _FEATURES.items()}
    jobs["`export`, anaglyph H.264"] = ["export", output, "-o", output.with_name("a.mp4"), "--layout=anaglyph"]
    jobs["`export`, 48-view quilt"] = ["export", output, "-o", output.with_suffix(".jpg"), "--layout=quilt"]
    for name, arguments in jobs.items():
        row(f"{name}, a frame", f"{command(*arguments, '--overwrite').seconds / _FRAMES:.2f}")
    row("`stylize` again, all current", f"{command('stylize', shot, '-o', output).seconds:.2f}")


def _addon_rows(shot: Path, folder: Path) -> None:
    os.environ.update(BLENDER_USER_RESOURCES=str(folder), STEREOSTYLE_PYTHON=sys.executable)
    import bpy

    repository = folder / "extensions" / "user_default"
    repository.mkdir(parents=True, exist_ok=True)
    (repository / "stereostyle").symlink_to(Path(__file__).parent.parent)
    _timed("Enabling the add-on", partial(bpy.ops.preferences.addon_enable, module=_MODULE))
    settings = bpy.context.scene.stereostyle
    settings.sequence, settings.folder = str(shot), str(folder)
    _timed("Preview, first, without the render", bpy.ops.stereostyle.preview_frame)
    for layout in ("left", "anaglyph"):
        settings.style = "starry-night"
        for name, value in (("preview_layout", layout), ("style", "udnie"), ("strength", settings.strength - 0.1)):
            setattr(settings, name, value)
            label = f"Preview of {layout}, after changing {name.removeprefix('preview_')}"
            _timed(label, partial(bpy.ops.stereostyle.preview_frame, render=False))
    settings.strength = 1
    _timed("Stylize operator under AgX, a frame", bpy.ops.stereostyle.stylize, _FRAMES)
    _timed("Export operator, H.264, a frame", bpy.ops.stereostyle.export, _FRAMES)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    addon = sys.modules[_MODULE].addon
    addon.worker.stop()
    _timed("`blender -c` once Blender is up, a frame", partial(addon.command.main, ["--overwrite"]), _FRAMES)
    bpy.ops.preferences.addon_disable(module=_MODULE)


def _python_rows(shot: Path, output: Path) -> None:
    stereostyle.stylize(shot, output, frames="1", overwrite=True)
    _timed("`stereostyle.stylize`, warm, a frame", partial(stereostyle.stylize, shot, output, overwrite=True), _FRAMES)
    bare = [stereostyle.Frame(frame.views, frame.number) for frame in stereostyle.read_frames(shot)]
    _timed("`stylize_frames` with a fitted rig, a frame", lambda: list(stereostyle.stylize_frames(bare)), _FRAMES)
    _timed("`stereostyle.measure`, a frame", partial(stereostyle.measure, shot, output), _FRAMES)


def main() -> None:
    shot = rendered("parlour", 960, _FRAMES, 2)
    heading("960x540 stereo", "Seconds")
    with tempfile.TemporaryDirectory() as name:
        _command_rows(shot, Path(name) / "painted.####.exr")
        _addon_rows(shot, Path(name))
        _python_rows(shot, Path(name) / "painted.####.exr")


if __name__ == "__main__":
    main()
