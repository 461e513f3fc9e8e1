import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import stereostyle
from stereostyle import StereoStyleError
from stereostyle.scheduling.steps import chunks_of
from stereostyle.timeline import parse_frames

from tests import exr_files
from tests.core import shots, slurm

AWKWARD = """Daniël 镜头 it's "$HOME" `id` {{Param.X}}"""
STEREOSTYLE = shots.command()[0]


def job_for(scheduler, tmp_path, frames=range(-2, 8), chunk=4):
    """The command that submits it, and a function that checks its frames against a single run's."""
    folder = tmp_path / AWKWARD
    shot, output = shots.write_shot(folder, frames), folder / "out" / "a.####.exr"
    options = {"style": "udnie", "mattes": [{"far": 3, "strength": 0.5}]}
    submit = stereostyle.farm(
        shot, folder / "job", output, scheduler=scheduler, chunk=chunk, command=STEREOSTYLE, **options
    )

    def check():
        for path in stereostyle.stylize(shot, tmp_path / "single" / output.name, **options):
            assert np.abs(exr_files.eyes(path) - exr_files.eyes(output.with_name(path.name))).max() < 0.002

    return shlex.split(submit), check


def test_chunks_hold_each_frame_once():
    chance = random.Random(0)
    for _ in range(200):
        start, step, size = chance.randint(-60, 1100), chance.randint(1, 3), chance.randint(1, 30)
        frames = [n for n in range(start, start + chance.randint(1, 99), step) if n == start or chance.random() < 0.9]
        assert [number for chunk in chunks_of(frames, step, size) for number in parse_frames(chunk)] == frames


def test_open_job_description_checks_and_runs_the_job(tmp_path):
    (_, *arguments), check = job_for("openjd", tmp_path, range(-2, 3), chunk=3)
    openjd = Path(sys.executable).with_name("openjd")
    subprocess.run([openjd, "check", arguments[-1]], check=True)
    assert (
        "openjd_progress: 100"
        in subprocess.run([openjd, *arguments], check=True, capture_output=True, text=True).stdout
    )
    check()


@pytest.mark.skipif(not shutil.which("sbatch") or os.geteuid() != 0, reason="needs slurm-wlm, munge and root")
def test_a_slurm_array_runs_two_at_once_and_survives_a_kill(tmp_path):
    submit, check = job_for("slurm", tmp_path, range(0, 32), chunk=16)
    output = tmp_path / AWKWARD / "out"
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as scratch, slurm.cluster(Path(scratch) / "slurm") as run:
        job = run(*submit).split()[1]
        slurm.wait_for(lambda: run("squeue", "-h", "-r", "-o", "%T").split() == ["RUNNING"] * 2)
        slurm.wait_for((output / "a.0000.exr").exists)
        run("scontrol", "requeue", f"{job}_0")
        slurm.wait_for(lambda: not run("squeue", "-h").strip())
        assert "Restarts=1" in run("scontrol", "show", "job", f"{job}_0")
        assert run("scontrol", "show", "job", job).count("JobState=COMPLETED") == 2
    assert "Skipped as current: 0" in (output.with_name("job") / f"stylize-{job}_0.log").read_text()
    check()


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_flamenco_job_type_makes_tasks_that_wait_for_the_render(tmp_path):
    """Flamenco's `author` is stood in for. No Manager has run the script."""
    (tmp_path / AWKWARD).mkdir()
    (blend := tmp_path / AWKWARD / "shot.blend").touch()
    stereostyle.farm(blend, tmp_path / "job", frames="1-30", scheduler="flamenco", render_chunk=16, temporal=False)
    harness = """
const author = {
  Command: (name, details) => [details.exe, ...details.args],
  Task: (name) => ({name, after: [], addCommand(c) {this.command = c}, addDependency(t) {this.after.push(t.name)}}),
};
const tasks = [];
compileJob({settings: JSON.parse(process.argv[1]).settings, addTask: (task) => tasks.push(task)});
console.log(JSON.stringify(tasks));
"""
    script, job = ((tmp_path / "job" / name).read_text() for name in ("stereostyle.js", "job.json"))
    tasks = {task["name"]: task for task in json.loads(subprocess.check_output(["node", "-e", script + harness, job]))}
    assert list(tasks) == ["render-1-15", "render-16-30", "stylize-1-23", "stylize-24-30"]
    assert tasks["stylize-24-30"]["after"] == ["render-1-15", "render-16-30"]
    assert tasks["render-1-15"]["command"][:5] == ["blender", "-b", str(blend), "-c", "stereostyle"]
    assert {"--no-temporal", "--frames=1-15"} < set(tasks["render-1-15"]["command"])


def test_mistakes_are_found_before_a_job_is_written(tmp_path):
    shot, job = shots.write_shot(tmp_path, [1, 2, 4]), tmp_path / "job"
    (tmp_path / "a.blend").touch()
    for arguments, options, cause in [
        ((shot, job, "a.####.exr"), {}, "frame 3 is missing"),
        ((shot, job, "a.mp4"), {}, "one name for every node"),
        ((shot, tmp_path, "a.####.exr"), {}, "is not empty"),
        ((shot, job, "a.####.exr"), {"style": "monet"}, "neither a style file"),
        ((tmp_path / "a.blend", job), {}, "--frames"),
        ((tmp_path / "a.blend", job), {"frames": "1-9", "exposure": 1}, "the scene decides"),
    ]:
        with pytest.raises(StereoStyleError, match=cause):
            stereostyle.farm(*arguments, **options)
    assert not job.exists()


def test_a_first_format_ticket_runs_without_a_network(tmp_path):
    job = {"source": str(shots.write_shot(tmp_path, [1])), "output": str(tmp_path / "a.####.exr"), "strength": 0.5}
    (tmp_path / "t.json").write_text(json.dumps({"format": "stereostyle-ticket", "format_version": 1, "jobs": [job]}))
    script = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit("used the network"))
from stereostyle.cli.main import main
main()
assert "bpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, "run", tmp_path / "t.json", "--frames=1"], check=True)
    assert stereostyle.inspect(tmp_path / "a.####.exr").painted_with["strength"] == 0.5
