"""What chunks cost beside one long run, and whether memory grows with a shot's length.

python -m benchmarks.farm
"""

import tempfile
from pathlib import Path

from stereostyle.timeline import parse_range, plan_run

from .shots import held_out, looped, windmill
from .timing import command, heading, row


def _chunks(folder: Path) -> None:
    shot = *looped(windmill(1080), 96, folder), "-o", folder / "painted.####.exr", "--overwrite"
    one, first = (command("stylize", *shot, f"--frames={frames}").cpu_seconds for frames in ("1", "1-24"))
    # In a long run, start-up and the first frame, which has no past, count for nothing.
    in_long_run = (first - one) / 23 * 24
    heading("A chunk of 24, 1920x1080", "Earlier frames painted", "Read", "CPU time against a long run")
    for name, frames in (("As `farm` cuts it", "48-71"), ("At the worst start", "59-82")):
        plan = plan_run(range(1, 97), parse_range(frames), remembers=True)
        cost = command("stylize", *shot, f"--frames={frames}").cpu_seconds
        row(name, len(plan.painted) - 24, len(plan.read) - 24, f"{cost / in_long_run:.2f}x")


def _memory(folder: Path) -> None:
    shot = looped(held_out("windmill"), 200, folder)
    heading("Peak memory, 640x360", "Frames", "GB")
    for name, job, lengths in (
        ("`stylize`", ["stylize", *shot, "-o", folder / "painted.####.exr"], (20, 200)),
        ("`export`, a 48-view quilt", ["export", *shot, "-o", folder / "quilt.####.jpg", "--layout=quilt"], (12, 48)),
    ):
        for frames in lengths:
            row(name, frames, f"{command(*job, '--overwrite', f'--frames=1-{frames}').gigabytes:.2f}")


if __name__ == "__main__":
    for table in (_chunks, _memory):
        with tempfile.TemporaryDirectory() as scratch:
            table(Path(scratch))
