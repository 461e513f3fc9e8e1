"""The whole job, file to file, beside Johnson's network alone. Linux only: it reads the child's peak memory.

python -m benchmarks.speed
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .shots import rendered

_FRAMES = 6
_JOHNSON = """
import time, torch
from stereostyle.networks.johnson import JohnsonNet
network, view, times = JohnsonNet(), torch.rand(1, 3, 1080, 1920), []
with torch.inference_mode():
    for _ in range(3):
        began = time.perf_counter()
        network(view, None)
        times.append(time.perf_counter() - began)
print(2 * min(times))
"""


def _timed_command(*arguments: str | Path) -> tuple[float, float]:
    """Seconds from launch to exit, and peak gigabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "stereostyle", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, process.args)
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    shot = rendered("windmill", 1920, _FRAMES, 2)
    johnson = float(subprocess.check_output([sys.executable, "-c", _JOHNSON]))
    print("| 1920x1080 stereo | Seconds a frame | Against Johnson | Peak memory |\n|---|---|---|---|")
    print(f"| Johnson's network alone, fp32 PyTorch | {johnson:.1f} | | |")
    jobs = {
        "default": [],
        "ACES view": ["--ocio", "ocio://cg-config-v2.2.0_aces-v1.3_ocio-v2.4", "--view", "ACES 1.0 - SDR Video"],
        "`independent`": ["--method", "independent"],
    }
    for name, options in jobs.items():
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "painted.####.exr"
            runs = [_timed_command("stylize", shot, "-o", output, *options) for _ in range(3)]
        seconds, memory = min(run[0] for run in runs) / _FRAMES, max(run[1] for run in runs)
        print(f"| `stylize`, {name} | {seconds:.2f} | {johnson / seconds:.1f}x faster | {memory:.2f} GB |", flush=True)


if __name__ == "__main__":
    main()
