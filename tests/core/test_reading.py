import dataclasses
import random

import numpy as np
import pytest
import stereostyle
from stereostyle import StereoStyleError
from stereostyle.io.pattern import Pattern

from tests import exr_files
from tests.core import shots

FRAME = shots.frame(1)
PASSES = {eye: shots.blender_passes(view) for eye, view in FRAME.views.items()}


def named(eye, name, template):
    return {template.format(name=name, c=c, eye=eye): pixels for c, pixels in PASSES[eye][name].items()}


def all_named(eye, template):
    return {channel: pixels for name in PASSES[eye] for channel, pixels in named(eye, name, template).items()}


def one_part(folder):
    return shots.write(folder / "shot.0001.exr", FRAME)


def part_per_pass(folder):
    parts = [
        ({"name": f"ViewLayer.{name}-{eye}", "view": eye}, named(eye, name, "ViewLayer.{name}.{c}"))
        for name in ("Depth", "Combined", "Vector")
        for eye in ("right", "left")
    ]
    exr_files.write(folder / "shot.0001.exr", *parts)
    return folder / "shot.####.exr"


def file_per_eye(folder):
    for eye in PASSES:
        path = folder / f"shot0001_{eye[0].upper()}.exr"
        exr_files.write(path, ({"multiView": [eye]}, all_named(eye, "ViewLayer.{name}.{c}")))
    return folder / "shot####.exr"


def one_eyes_name(folder):
    return file_per_eye(folder).with_name("shot%04d_R.exr")


def folder_per_eye(folder):
    for eye in PASSES:
        parts = [({"name": f"L.{name}"}, named(eye, name, "L.{name}.{c}")) for name in PASSES[eye]]
        exr_files.write(folder / eye / f"shot_{eye[0]}.1.exr", *parts)
    return folder / "%V" / "shot_%v.#.exr"


def with_composite(folder):
    channels = all_named("left", "My.Layer.{name}.{eye}.{c}") | all_named("right", "My.Layer.{name}.{eye}.{c}")
    channels |= {f"Composite.Combined.{eye}.{c}": np.zeros((48, 80), np.float32) for eye in PASSES for c in "RGBA"}
    exr_files.write(folder / "shot.exr", ({"multiView": ["left", "right"]}, channels))
    return folder / "shot.exr"


@pytest.mark.parametrize(
    "layout", [one_part, part_per_pass, file_per_eye, one_eyes_name, folder_per_eye, with_composite]
)
def test_every_layout_gives_the_same_frame(layout, tmp_path):
    (frame,) = stereostyle.read_frames(layout(tmp_path / "Daniël" / "镜头 01 #2"))
    assert list(frame.views) == ["left", "right"]
    for eye, view in frame.views.items():
        for part in ("color", "depth", "backward", "forward"):
            assert np.array_equal(getattr(view, part), getattr(FRAME.views[eye], part))


def test_nukes_names_with_the_right_eye_first(tmp_path):
    channels = named("right", "Combined", "{c}") | named("right", "Depth", "depth.{c}")
    channels |= named("left", "Combined", "left.{c}") | named("left", "Depth", "left.depth.{c}")
    exr_files.write(tmp_path / "a.exr", ({"multiView": ["right", "left"]}, channels))
    (frame,) = stereostyle.read_frames(tmp_path / "a.exr")
    for eye, view in frame.views.items():
        assert np.array_equal(view.color, FRAME.views[eye].color)
        assert np.array_equal(view.depth, FRAME.views[eye].depth)


def test_several_view_layers_need_a_choice(tmp_path):
    path = shots.write(tmp_path / "a.exr", FRAME, layers=("Back", "Front"))
    with pytest.raises(StereoStyleError, match=r"Back, Front.*--layer"):
        list(stereostyle.read_frames(path))
    with pytest.raises(StereoStyleError, match="no view layer 'Top'"):
        list(stereostyle.read_frames(path, layer="Top"))
    assert next(stereostyle.read_frames(path, layer="Front")).views["left"].depth is not None


def test_passes_can_come_from_other_files(tmp_path):
    color = shots.write(tmp_path / "color.exr", FRAME, passes=["Combined"])
    passes = shots.write(tmp_path / "passes.exr", FRAME, passes=["Depth", "Vector"])
    right = next(stereostyle.read_frames(color, passes=str(passes))).views["right"]
    assert np.array_equal(right.color, FRAME.views["right"].color)
    assert np.array_equal(right.depth, FRAME.views["right"].depth)


def test_patterns_find_the_names_that_they_make(tmp_path):
    chance = random.Random(0)
    for index in range(40):
        before = "".join(chance.choices("ab .[]()+$é", k=3))
        pattern = Pattern(tmp_path / f"{index}x{before}_{chance.choice(['#', '####', '%04d', '%d', '%06d'])}.v2.exr")
        numbers = {chance.randint(-50, 12000) for _ in range(5)}
        for number in numbers:
            pattern.for_frame(number).touch()
        assert pattern.on_disk() == {number: pattern.for_frame(number) for number in numbers}


@pytest.mark.parametrize("numbers", [range(1001, 1004), range(-2, 2), range(3, 9, 2), range(9998, 10002)])
def test_the_shot_is_the_frames_on_disk(numbers, tmp_path):
    assert list(stereostyle.inspect(shots.write_shot(tmp_path, numbers, size=(4, 4))).shot) == list(numbers)


@pytest.mark.parametrize("kept", [0, 0.02, 0.6, 0.99])
@pytest.mark.parametrize("layout", [one_part, part_per_pass])
def test_a_cut_off_file_is_named(layout, kept, tmp_path):
    layout(tmp_path)
    path = tmp_path / "shot.0001.exr"
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(StereoStyleError, match=r"shot\.0001\.exr"):
        list(stereostyle.read_frames(path))


def test_an_oversized_picture_is_refused(tmp_path):
    exr_files.write(tmp_path / "wide.exr", ({}, {c: np.zeros((1, 20000), np.float16) for c in "RGB"}))
    with pytest.raises(StereoStyleError, match="20000x1 is past the limit"):
        stereostyle.inspect(tmp_path / "wide.exr")


def test_arrays_of_the_wrong_shape_are_refused():
    wrong = dataclasses.replace(FRAME.views["right"], depth=np.ones((5, 5), np.float32))
    with pytest.raises(StereoStyleError, match="right depth"):
        stereostyle.Frame({"left": FRAME.views["left"], "right": wrong})
