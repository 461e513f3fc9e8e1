import dataclasses

import numpy as np
import pytest
import stereostyle
import torch
from stereostyle import Frame, StereoStyleError
from stereostyle.rig import Rig
from stereostyle.sample import SAMPLE_SHOT
from stereostyle.stamp import Stamp

from tests import exr_files
from tests.core import shots
from tests.core.shots import recoloured, shown, still
from tests.exr_files import srgb


@pytest.mark.parametrize("style", [style.name for style in stereostyle.styles()])
def test_locked_is_far_steadier_than_independent_and_as_sharp(style, tmp_path):
    figures = {}
    for method in ("locked", "independent"):
        output = tmp_path / f"{method}.####.exr"
        stereostyle.stylize(SAMPLE_SHOT, output, frames="2-3", style=style, method=method)
        figures[method] = stereostyle.measure(SAMPLE_SHOT, output)
    locked, independent = (figure.styled for figure in figures.values())
    floor = figures["locked"].render
    assert locked.stereo_error <= max(independent.stereo_error / 35, floor.stereo_error)
    assert locked.temporal_error <= max(independent.temporal_error / 15, floor.temporal_error)
    assert locked.sharpness / independent.sharpness >= 0.9


@pytest.mark.parametrize(
    ("numbers", "chunks"),
    [
        (range(1001, 1051), ["1044-1050", "1001", "1020-1036", "1002-1019", "1037,1039,1043", "1038,1040-1042"]),
        (range(1, 80, 2), ["71-79", "1-46", "47-70"]),
    ],
)
def test_uneven_chunks_equal_the_single_run(numbers, chunks, tmp_path):
    shot = shots.write_shot(tmp_path, numbers, size=(32, 48))
    whole = stereostyle.stylize(shot, tmp_path / "whole.####.exr")
    pieces = sorted(path for chunk in chunks for path in stereostyle.stylize(shot, tmp_path / "cut.####.exr", chunk))
    assert len(whole) == len(numbers)
    for one, other in zip(whole, pieces, strict=True):
        assert np.abs(srgb(exr_files.eyes(one)) - srgb(exr_files.eyes(other))).max() <= 1 / 255


def test_a_still_shot_is_still_in_the_following_eye_too():
    pictures = shown([still(number) for number in range(1, 21)], "right")
    assert np.abs(pictures - pictures[0]).max() < 1 / 255


def test_strokes_hold_still_under_fresh_render_noise():
    random = np.random.default_rng(0)

    def grainy(eye, color):
        color[..., :3] *= random.normal(1, 0.06, (48, 80, 3))
        return color

    frames = [recoloured(still(number), grainy) for number in range(1, 16)]
    locked, independent = (np.diff(shown(frames, method=m), axis=0)[6:].var() for m in ("locked", "independent"))
    assert locked < independent / 8


@pytest.mark.parametrize("style", [style.name for style in stereostyle.styles()])
def test_a_flat_sky_is_painted_and_its_strokes_move_with_it(style):
    frames = [shots.frame(number, size=(64, 400), wall_speed=(3, 0), flat=True) for number in range(1, 9)]
    before, after = shown(frames, style=style)[-2:, :, :160]
    assert after.std((0, 1)).mean() > 0.02
    assert np.mean((after[:, 3:] - before[:, :-3]) ** 2) < np.mean((after - before) ** 2) / 10


def test_a_sudden_change_of_light_leaves_no_ghost():
    def dimmed(eye, color):
        color[..., :3] *= 0.1
        return color

    frames = [still(1), still(2), recoloured(still(3), dimmed)]
    assert np.abs(shown(frames)[-1] - shown(frames[-1:])[0]).max() < 2 / 255


def test_what_only_one_eye_sees_is_not_painted_over():
    def glinting(eye, color):
        color[8:40, 4:28, :3] = 1 if eye == "right" else 0.01
        return color

    frame = recoloured(still(1), glinting)
    assert shown([frame], "right")[0, 14:34, 10:22].mean() > shown([frame], "left")[0, 14:34, 10:22].mean() + 0.3


def stamped(frame, **fields):
    return dataclasses.replace(frame, stamp=Stamp(Rig(), range(1, 9), (1, 0, 0, 0), 1000, "CYCLES", **fields))


def test_nothing_is_remembered_across_a_cut():
    frames = [stamped(shots.frame(number), cut=number == 4) for number in range(1, 6)]
    assert np.array_equal(shown(frames)[3:], shown(frames[3:]))


def test_paint_is_soft_where_the_lens_is_out_of_focus():
    frame = Frame({"": shots.view(0, "left", size=(160, 320))})
    sharp, focused = (shown([stamped(frame, aperture=a, focus=shots.DISC_DEPTH)], "")[0] for a in (0, 0.07))
    assert np.abs(np.diff(focused[:, :120], axis=1)).mean() < np.abs(np.diff(sharp[:, :120], axis=1)).mean() / 3
    assert np.abs(focused - sharp)[60:100, 204:244].max() < 1 / 255


def test_frames_out_of_order_are_refused():
    with pytest.raises(StereoStyleError, match="frame 2 should"):
        shown([shots.frame(1), shots.frame(1)])


def test_lanes_paint_the_same_pixels_and_give_the_threads_back():
    before = torch.get_num_threads()
    results = []
    try:
        for threads in (1, 2, 5):
            torch.set_num_threads(threads)
            results.append(shown([shots.frame(number) for number in (1, 2, 3)], "right"))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert all(np.abs(result - results[0]).max() < 1 / 255 for result in results)
