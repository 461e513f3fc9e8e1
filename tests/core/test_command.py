import json
import subprocess
import sys

import pytest
from PIL import Image

from tests import exr_files
from tests.core import shots


def run(*arguments, cwd=None):
    return subprocess.run(shots.command(*arguments), capture_output=True, text=True, cwd=cwd)


def test_stylize_inspect_and_measure(tmp_path):
    shot = shots.write_shot(tmp_path / "Daniël" / "镜头 01", range(-1, 2))
    output = tmp_path / "it's $HOME" / "out.%04d.exr"
    rig = ["--mode", "parallel", "--interocular", "0.1", "--lens", "36"]
    result = run("stylize", shot, "-o", output, "--frames", "-1-0", "--style", "udnie", "--no-temporal", *rig)
    assert result.returncode == 0, result.stderr
    assert "Painting: 100%" in result.stderr.splitlines()
    assert sorted(path.name for path in output.parent.iterdir()) == ["out.-001.exr", "out.0000.exr"]
    disparity = exr_files.read(output.with_name("out.0000.exr"))[1]["disparityL.x"]
    assert disparity[0, 0] == pytest.approx(-80 * 0.1 / shots.WALL_DEPTH, abs=0.001)

    report = run("inspect", output).stdout
    assert all(fact in report for fact in ("-1-0", "80x48", "left, right", "colour, depth, motion", "style udnie"))
    figures = json.loads(run("measure", shot, output, "--json").stdout)
    assert figures["render"]["stereo_error"] < figures["styled"]["stereo_error"]


def test_styles_lists_names_and_credits():
    assert [line.split()[0] for line in run("styles").stdout.splitlines() if "Picabia" in line] == ["udnie"]


def test_the_demo_writes_frames_and_pictures(tmp_path):
    result = run("demo", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    folder = tmp_path / "stereostyle-demo"
    assert len(list(folder.glob("exr/*.exr"))) >= 12
    assert Image.open(folder / "windmill-before-after.png").size == (1280, 720)
    assert Image.open(folder / "windmill-anaglyph.webp").n_frames >= 12


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("stylize none.####.exr -o out.####.exr", "none.####.exr: no such files"),
        ("stylize shot.####.exr -o out.dpx", "out.dpx: is not a kind of file"),
        ("stylize shot.####.exr -o out.#.exr --style monet", "Choose from: calanque, "),
        ("stylize shot.####.exr -o out.#.exr --strength 2", "Give 0 to 1"),
        ("stylize shot.####.exr -o out.#.exr --strength nan", "Give 0 to 1"),
        ("stylize shot.####.exr -o out.#.exr --frames 9", "Choose from 1-1"),
        ("stylize shot.####.exr -o out.#.exr --device tpu", "Choose from"),
        ("stylize shot.####.exr -o notes.txt/out.#.exr", "cannot be written"),
        ("stylize notes.txt -o out.exr", "notes.txt: is not a readable EXR"),
        ("stylize shot.####.exr", "--output"),
        ("inspect .", "no such files"),
        ("train none.jpg -o a.safetensors", "none.jpg: does not exist"),
    ],
)
def test_a_mistake_gives_one_line(arguments, cause, tmp_path):
    shots.write_shot(tmp_path, [1])
    (tmp_path / "notes.txt").write_text("not a picture")
    result = run(*arguments.split(), cwd=tmp_path)
    (line,) = [line for line in result.stderr.splitlines() if not line.startswith("Painting")]
    assert result.returncode != 0
    assert cause in line


def test_light_commands_do_not_load_torch(tmp_path):
    script = "import sys; from stereostyle.cli.main import main; main(); assert 'torch' not in sys.modules"
    for arguments in (["styles"], ["inspect", shots.write_shot(tmp_path, [1])]):
        assert subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True).returncode == 0
