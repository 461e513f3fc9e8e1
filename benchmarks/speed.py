"""The whole default job, file to file, beside Johnson's network alone under each engine.

python -m benchmarks.speed
"""

import argparse
import cProfile
import pstats
import tempfile
import time
from pathlib import Path

import OpenEXR
import stereostyle
import torch
from stereostyle.device import choose_precision
from stereostyle.io.exr import write_exr
from stereostyle.io.exr_layout import exr_parts
from stereostyle.settings import Settings

from .peers import peers
from .shots import windmill
from .timing import command, heading, row, seconds

_FRAMES = 6
# Each stage's functions, as the end of a file's path and a name.
_STAGES = {
    "Read": [("reader.py", "read")],
    "Geometry": [("linker.py", "between"), ("linker.py", "to_previous")],
    "Style network": [("brush.py", "_in_tiles")],
    "Noise and comb": [("surface_noise.py", "for_view"), ("surface_noise.py", "advance"), ("comb.py", "combed")],
    "Mask network": [("transfer.py", "__init__")],
    "Warps": [("transfer.py", "carried"), ("transfer.py", "carried_at")],
    "Colour": [("plate.py", "__init__"), ("plate.py", "with_paint")],
    "Write": [("exr.py", "write_exr"), ("exr_layout.py", "exr_parts")],
}


def _against_peers(height: int, output: Path) -> None:
    shot, tries = windmill(height), 1 if height > 1080 else 2
    titles = "Seconds a frame", "Against the fastest peer", "The first frame", "Each later one", "Peak memory"
    heading(f"{height * 16 // 9}x{height} stereo", *titles)
    times = []
    for name, view in peers(height, height * 16 // 9):
        # A first call may compile.
        times.append(2 * seconds(view, tries + (name != "PyTorch fp32")))
        row(f"Johnson's network alone, {name}", f"{times[-1]:.2f}", *[""] * 4)
    has_half = choose_precision(Settings(), torch.device("cpu")) != torch.float32
    # OpenVINO's bf16 comes last, and is no peer where bf16 is off.
    cases = [("default", "auto", min(times)), *[("bf16 off", "full", min(times[:3]))] * has_half]
    for name, precision, peer in cases:
        job = "stylize", shot, "-o", output, "--overwrite", "--device=cpu", f"--precision={precision}"
        first, cost = (min(command(*job, f"--frames=1-{last}") for _ in range(tries)) for last in (1, _FRAMES))
        each, later = cost.seconds / _FRAMES, (cost.seconds - first.seconds) / (_FRAMES - 1)
        cells = f"{each:.2f}", f"{peer / each:.1f}x faster", f"{first.seconds:.1f}", f"{later:.2f}"
        row(f"`stylize`, {name}", *cells, f"{cost.gigabytes:.2f} GB")


def _by_stage(height: int, output: Path) -> list[float]:
    """For a shot's third frame, on one thread, so that the stages add up."""
    frames, profile = (
        stereostyle.stylize_frames(stereostyle.read_frames(windmill(height)), device="cpu"),
        cProfile.Profile(time.process_time),
    )
    next(frames), next(frames)
    with profile:
        write_exr(output, exr_parts(next(frames), ["left", "right"], Settings(), {}))
    stats = pstats.Stats(profile)
    spent = {(Path(file).name, name): entry[3] for (file, _, name), entry in stats.stats.items()}  # type: ignore[attr-defined]
    stages = [sum(spent.get(function, 0) for function in functions) for functions in _STAGES.values()]
    return [*stages, stats.total_tt - sum(stages)]  # type: ignore[attr-defined]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heights", type=int, nargs="+", choices=(540, 1080, 2160), default=(540, 1080, 2160))
    heights = parser.parse_args().heights
    with tempfile.TemporaryDirectory() as folder:
        for height in heights:
            _against_peers(height, Path(folder) / "painted.####.exr")
        torch.set_num_threads(1)
        OpenEXR.set_global_thread_count(0)
        heading("Seconds of one core", *_STAGES, "The rest")
        for height in heights:
            row(f"{height} lines", *(f"{each:.2f}" for each in _by_stage(height, Path(folder) / "one.exr")))


if __name__ == "__main__":
    main()
