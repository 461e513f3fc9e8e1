import json

import numpy as np
import OpenImageIO
import pytest
import stereostyle
from stereostyle import StereoStyleError
from stereostyle.io.atomic import atomic_write
from stereostyle.io.exr import write_exr
from stereostyle.io.part import Part
from stereostyle.window import Window

from tests import exr_files
from tests.core import shots


@pytest.fixture
def render(tmp_path):
    return shots.write(tmp_path / "shot.0001.exr", shots.frame(1, size=(96, 160)), Camera="Main")


def test_the_output_has_nukes_names_and_signs(render, tmp_path):
    header, channels = exr_files.read(*stereostyle.stylize(render, tmp_path / "out.####.exr", strength=0.5))
    assert header["multiView"] == ["left", "right"]
    assert header["Camera"] == "Main"
    record = json.loads(header["stereostyle"])
    assert (record["style"], record["strength"], record["view"]) == ("starry-night", 0.5, "sRGB")
    assert "van Gogh" in record["credit"]
    passes = [f"{p}.{eye}.{c}" for eye in ("left", "right") for p in ("forward", "backward") for c in "uv"]
    passes += ["depth.left.Z", "depth.right.Z", "disparityL.x", "disparityL.y", "disparityR.x", "disparityR.y"]
    assert set(channels) == {*"RGBA", *(f"right.{c}" for c in "RGBA"), *passes}
    # The wall moves right and down, and y counts upward.
    corner = {name: float(pixels[2, 2]) for name, pixels in channels.items()}
    assert (corner["forward.left.u"], corner["forward.left.v"]) == pytest.approx((1.3, -0.4), abs=0.01)
    assert (corner["backward.right.u"], corner["backward.right.v"]) == pytest.approx((-1.3, 0.4), abs=0.01)
    assert (corner["disparityL.x"], -corner["disparityR.x"]) == pytest.approx([shots.WALL_DISPARITY] * 2, abs=0.1)
    assert corner["depth.right.Z"] == shots.WALL_DEPTH


@pytest.mark.parametrize("name", ["out.####.exr", "%V/out.####.exr"])
def test_the_output_reads_back(name, render, tmp_path):
    stereostyle.stylize(render, tmp_path / name, strength=0)
    (before,), (after,) = stereostyle.read_frames(render), stereostyle.read_frames(tmp_path / name)
    for eye, view in before.views.items():
        assert np.array_equal(after.views[eye].color, view.color)
        assert np.allclose(after.views[eye].forward, view.forward, atol=0.001)


@pytest.mark.parametrize("seed", range(30))
def test_any_zipped_part_reads_back_bit_for_bit(seed, tmp_path):
    random = np.random.default_rng(seed)
    left, top, width, height = *random.integers(-50, 50, 2), *random.choice([1, 2, 15, 16, 17, 33, 70], 2)
    window, pixels = Window(left, top, left + width - 1, top + height - 1), {}
    for name in random.choice(["R", "Z", "a.b", "a_b", "a b", "id", "é.u", "左.R"], random.integers(1, 8), False):
        # Bytes of any value do not compress, and their blocks are stored as they are.
        values = random.integers(random.choice([1, 3, 256]), size=(height, 8 * width), dtype=np.uint8)
        pixels[str(name)] = values.view(random.choice(["f2", "f4", "u4"]))[::-1, ::2][:, :width]
    header = {"dataWindow": window.corners, "displayWindow": Window.sized(9, 9).corners, "comments": "dataWindow"}
    write_exr(tmp_path / "a.exr", [Part(header | {"compression": ("zip", "zips")[seed % 2]}, list(pixels), pixels)])
    found, channels = exr_files.read(tmp_path / "a.exr")
    assert (Window.of(found["dataWindow"]), found["comments"]) == (window, "dataWindow")
    assert {n: plane.tobytes() for n, plane in channels.items()} == {n: plane.tobytes() for n, plane in pixels.items()}
    assert OpenImageIO.ImageInput.open(str(tmp_path / "a.exr")).read_image().shape == (height, width, len(pixels))


def test_a_single_view_works(tmp_path):
    for number in (1, 2):
        passes = shots.blender_passes(shots.view(number, "left"))
        channels = {f"ViewLayer.{name}.{c}": pixels for name in passes for c, pixels in passes[name].items()}
        exr_files.write(tmp_path / f"mono.{number}.exr", ({}, channels))
    header, painted = exr_files.read(stereostyle.stylize(tmp_path / "mono.#.exr", tmp_path / "out.#.exr")[1])
    assert "multiView" not in header
    assert set(painted) == {*"RGBA", "depth.Z", "forward.u", "forward.v", "backward.u", "backward.v"}


def test_no_render_is_ever_replaced(render, tmp_path):
    other = shots.write(tmp_path / "other.0001.exr", shots.frame(2))
    (tmp_path / "link").symlink_to(tmp_path)
    before = render.read_bytes(), other.read_bytes()
    for output, cause in [(render, "input"), (tmp_path / "link" / "shot.####.exr", "input"), (other, "did not paint")]:
        with pytest.raises(StereoStyleError, match=cause):
            stereostyle.stylize(render, output)
    assert (render.read_bytes(), other.read_bytes()) == before


def test_painted_frames_are_replaced_unless_they_are_the_input(render, tmp_path):
    (painted,) = stereostyle.stylize(render, tmp_path / "out.exr")
    first = painted.read_bytes()
    stereostyle.stylize(render, painted, style="udnie")
    assert painted.read_bytes() != first
    with pytest.raises(StereoStyleError, match="input"):
        stereostyle.stylize(painted, painted)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "frame.exr"
    path.write_text("old")
    with pytest.raises(StereoStyleError, match=r"frame\.exr.*No space"), atomic_write(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_mistakes_are_found_before_anything_is_written(tmp_path):
    shot = shots.write_shot(tmp_path, [1, 2, 4, 5])
    with pytest.raises(StereoStyleError, match="frame 3 is missing"):
        stereostyle.stylize(shot, tmp_path / "out" / "a.####.exr", frames="5")
    with pytest.raises(StereoStyleError, match="one name for 2 frames"):
        stereostyle.stylize(shot, tmp_path / "out" / "a.exr", frames="1-2")
    assert not (tmp_path / "out").exists()
    assert len(stereostyle.stylize(shot, tmp_path / "out" / "a.####.exr", shot_range="4-5")) == 2


def test_missing_passes_and_a_change_of_size_are_named(tmp_path):
    for number in (1, 2):
        shots.write(tmp_path / f"flat.{number}.exr", shots.frame(number), passes=["Combined"])
        shots.write(tmp_path / f"still.{number}.exr", shots.frame(number), passes=["Combined", "Depth"])
        shots.write(tmp_path / f"grows.{number}.exr", shots.frame(number, size=(20 * number, 40)))
    output = tmp_path / "out.#.exr"
    for name, cause in [("flat", "no depth.*Z pass"), ("still", "no motion.*--no-temporal"), ("grows", "size")]:
        with pytest.raises(StereoStyleError, match=cause):
            stereostyle.stylize(tmp_path / f"{name}.#.exr", output, geometry="passes")
    assert len(stereostyle.stylize(tmp_path / "flat.#.exr", output, method="independent")) == 2
    assert len(stereostyle.stylize(tmp_path / "still.#.exr", output, temporal=False)) == 2
