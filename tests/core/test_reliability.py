"""Runs that are repeated, killed, starved or raced."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import stereostyle
from stereostyle import StereoStyleError
from stereostyle.io.output import read_record

from tests import exr_files
from tests.core import shots

SMALL = {"size": (16, 24)}


def test_running_again_redoes_only_what_changed(tmp_path):
    shot, output = shots.write_shot(tmp_path / "in", range(1, 5), **SMALL), tmp_path / "out.####.exr"
    style = shutil.copy(stereostyle.styles()[0].path, tmp_path / "mine.safetensors")

    def redone(source=shot, **options):
        written = stereostyle.stylize(source, output, **{"style": str(style), **options})
        assert len(written) == 4
        return sorted({1, 2, 3, 4} - set(written.skipped))

    assert (redone(), redone()) == ([1, 2, 3, 4], [])
    assert redone(shutil.copytree(shot.parent, tmp_path / "moved", copy_function=shutil.copy) / shot.name) == []
    (tmp_path / "out.0002.exr").unlink()
    os.truncate(tmp_path / "out.0004.exr", (tmp_path / "out.0004.exr").stat().st_size - 100)
    assert redone() == [2, 4]
    shots.write(tmp_path / "in" / "shot.0003.exr", shots.frame(9, **SMALL))
    assert redone() == [3, 4]
    assert redone(strength_keys="1:0.5,2:1") == [1]
    assert redone(seed=3) == [1, 2, 3, 4]
    shutil.copy(stereostyle.styles()[1].path, style)
    assert redone(seed=3) == [1, 2, 3, 4]
    assert redone(seed=3, overwrite=True, frames="1-4") == [1, 2, 3, 4]


def test_the_ocio_variable_counts_only_for_a_view_that_comes_from_it(tmp_path, monkeypatch):
    shot, lut = shots.write_shot(tmp_path, [1], **SMALL), tmp_path / "view.cube"
    lut.write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    for name, view, skipped in (("lut.exr", str(lut), [1]), ("named.exr", "Un-tone-mapped", [])):
        for config in ("ocio://cg-config-latest", "ocio://studio-config-latest"):
            monkeypatch.setenv("OCIO", config)
            written = stereostyle.stylize(shot, tmp_path / name, view=view)
        assert written.skipped == skipped


def test_a_frame_of_the_first_release_is_recognised_and_painted_again(tmp_path):
    shot, old = shots.write_shot(tmp_path, [1], **SMALL), tmp_path / "out.exr"
    shots.write(old, shots.frame(1, **SMALL), stereostyle='{"format": 1, "version": "0.2.0", "style": "udnie"}')
    assert stereostyle.inspect(old).painted_with["style"] == "udnie"
    assert stereostyle.stylize(shot, old).skipped == []


def test_a_killed_run_leaves_whole_frames_and_resumes_to_the_same_pixels(tmp_path):
    shot = shots.write_shot(tmp_path / "in", range(1, 25))
    inputs = [path.read_bytes() for path in sorted(shot.parent.iterdir())]
    expected = stereostyle.stylize(shot, tmp_path / "single" / "a.####.exr")
    output = tmp_path / "out" / "a.####.exr"
    for stop, count in ((signal.SIGKILL, 2), (signal.SIGTERM, 8)):
        process = subprocess.Popen(shots.command("stylize", shot, "-o", output))
        while len(list(output.parent.glob("a.*"))) < count and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(stop)
        assert process.wait() != 0
        assert all(exr_files.eyes(path).shape == (2, 48, 80, 3) for path in output.parent.glob("a.*"))
    abandoned = output.with_name(f".partial-{'a' * 32}.exr")
    abandoned.touch()
    os.utime(abandoned, (0, 0))
    written = stereostyle.stylize(shot, output)
    assert 8 <= len(written.skipped) < 24
    assert (
        max(np.abs(exr_files.eyes(a) - exr_files.eyes(b)).max() for a, b in zip(written, expected, strict=True)) < 0.002
    )
    assert [path.read_bytes() for path in sorted(shot.parent.iterdir())] == inputs
    assert not abandoned.exists()


def test_two_nodes_may_write_one_frame(tmp_path):
    shot, output = shots.write_shot(tmp_path / "in", range(1, 9)), tmp_path / "out" / "a.####.exr"
    nodes = [subprocess.Popen(shots.command("stylize", shot, "-o", output, "--overwrite")) for _ in range(2)]
    assert [node.wait() for node in nodes] == [0, 0]
    assert stereostyle.stylize(shot, output).skipped == list(range(1, 9))
    assert len(list(output.parent.iterdir())) == 8


@pytest.mark.parametrize("name", ["a.exr", "a.png", "a.mp4"])
def test_a_disk_that_fills_keeps_the_old_file(name, tmp_path):
    shot = shots.write_shot(tmp_path / "in", [1])
    (output,) = stereostyle.stylize(shot, tmp_path / "out" / name)
    before, limits = output.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(StereoStyleError, match=f"{name}: cannot be written.*free space"):
            stereostyle.stylize(shot, output, seed=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_bytes() for path in output.parent.iterdir()] == [before]


def test_a_read_only_folder_is_named(tmp_path):
    shot = shots.write_shot(tmp_path, [1], **SMALL)
    (tmp_path / "locked").mkdir(0o555)
    # Root may write anywhere until it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = shots.command("stylize", shot, "-o", tmp_path / "locked" / "a.exr")
    result = subprocess.run([*as_user, *command], capture_output=True, text=True)
    assert result.returncode == 1
    assert "a.exr: cannot be written (Permission denied)" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(("kept", "cause"), [(0, "is empty"), (0.7, "is cut short")])
def test_a_bad_frame_mid_shot_is_named_and_the_frames_before_it_are_kept(kept, cause, tmp_path):
    shot = shots.write_shot(tmp_path, range(1, 7), **SMALL)
    os.truncate(tmp_path / "shot.0005.exr", int((tmp_path / "shot.0005.exr").stat().st_size * kept))
    with pytest.raises(StereoStyleError, match=f"shot.0005.exr: {cause}"):
        stereostyle.stylize(shot, tmp_path / "out" / "a.####.exr")
    assert read_record(tmp_path / "out" / "a.0003.exr")
    assert not (tmp_path / "out" / "a.0005.exr").exists()
    assert len(stereostyle.stylize(shot, tmp_path / "out" / "a.####.exr", frames="1-4")) == 4


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("part", ["color", "depth", "backward", "forward"])
def test_one_bad_pixel_in_any_pass_does_not_spread(part, value):
    clean, spoilt = ([shots.frame(number) for number in (1, 2, 3)] for _ in range(2))
    getattr(spoilt[1].views["left"], part)[10, 10] = value
    before, after = (shots.shown(frames, "right", rig=shots.rig(80)) for frames in (clean, spoilt))
    assert np.isfinite(after).all()
    assert (np.abs(after - before)[-1].max(2) > 0.1).mean() < 0.01


def test_a_huge_window_is_refused_from_the_header(tmp_path):
    pixels = {name: np.zeros((2, 2), np.float16) for name in "RGB"}
    header = {
        "displayWindow": (np.int32([0, 0]), np.int32([99999, 99999])),
        "dataWindow": (np.int32([0, 0]), np.int32([1, 1])),
    }
    exr_files.write(tmp_path / "a.exr", (header, pixels))
    with pytest.raises(StereoStyleError, match="100000x100000 is past the limit"):
        stereostyle.stylize(tmp_path / "a.exr", tmp_path / "b.exr")


def test_memory_is_flat_from_20_to_200_frames(tmp_path):
    shot = shots.write_shot(tmp_path, range(1, 201), size=(32, 48))
    script = """
import sys, stereostyle, torch, gc
def held():
    tensors = sum(each.untyped_storage().nbytes() for each in gc.get_objects() if type(each) is torch.Tensor)
    return tensors + sum(each.color.nbytes for each in gc.get_objects() if type(each) is stereostyle.View)
seen = {}
def progress(task, done, total):
    if done in (20, 199):
        seen[done] = held()
stereostyle.stylize(sys.argv[1], sys.argv[2], progress=progress, geometry="passes", rig={"mode": "parallel"})
print(seen[199] - seen[20])
"""
    growth = int(subprocess.check_output([sys.executable, "-c", script, shot, tmp_path / "out" / "a.####.exr"]))
    assert growth < 10 * shots.frame(1, size=(32, 48)).views["left"].color.nbytes
