import dataclasses
import random

import numpy as np
import pytest
import torch
from stereostyle import StereoStyleError
from stereostyle.geometry.motion import linked_by_vectors
from stereostyle.geometry.reproject import reprojected_offset
from stereostyle.geometry.stereo import linked_by_depth
from stereostyle.geometry.warp import pixel_positions, sample
from stereostyle.rig import Mode, Pivot, Rig, SensorFit
from stereostyle.stamp import Stamp

from tests.core import shots

CPU = torch.device("cpu")


def between_eyes(frame):
    return dict(zip(frame.views, linked_by_depth(frame, ("left", "right"), {}, CPU), strict=True))


def random_rig(chance):
    return Rig(
        interocular=chance.uniform(0.01, 0.3),
        convergence=chance.uniform(2, 20),
        mode=chance.choice(list(Mode)),
        pivot=chance.choice(list(Pivot)),
        lens=chance.uniform(18, 120),
        sensor_width=chance.uniform(20, 40),
        sensor_height=chance.uniform(15, 30),
        sensor_fit=chance.choice(list(SensorFit)),
        shift_x=chance.uniform(-0.3, 0.3),
        shift_y=chance.uniform(-0.3, 0.3),
        pixel_aspect=chance.uniform(0.5, 2),
    )


@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
def test_a_whole_pixel_shift_is_exact_and_the_border_holds(mode):
    image = torch.rand(3, 12, 17, generator=torch.Generator().manual_seed(0))
    shifted = sample(image, pixel_positions(12, 17, CPU) + torch.tensor([3.0, -2])[:, None, None], mode)
    assert torch.allclose(shifted[:, 2:, :-3], image[:, :-2, 3:], atol=1e-4)
    assert torch.allclose(shifted[:, 2:, -1], image[:, :-2, -1], atol=1e-4)


def test_off_axis_eyes_meet_at_the_convergence_plane():
    chance = random.Random(1)
    for _ in range(50):
        rig = dataclasses.replace(random_rig(chance), mode=Mode.OFFAXIS, sensor_fit=SensorFit.AUTO)
        at_plane, nearer = (
            reprojected_offset(rig.left_to_right((20, 30)), torch.full((1, 20, 30), depth))
            for depth in (rig.convergence, rig.convergence / 2)
        )
        assert at_plane.abs().max() < 1e-3
        assert nearer[0].max() < 0
        assert nearer[1].abs().max() < 1e-3


def test_a_cropped_border_has_the_full_frames_disparity():
    chance = random.Random(2)
    for _ in range(50):
        rig, depth = random_rig(chance), torch.full((1, 40, 60), chance.uniform(1, 30))
        full = reprojected_offset(rig.left_to_right((40, 60)), depth)
        cropped_rig = dataclasses.replace(rig, border=(0.1, 0.25, 0.5, 1))
        cropped = reprojected_offset(cropped_rig.left_to_right((30, 24)), depth[:, 10:, 6:30])
        assert torch.allclose(cropped, full[:, 10:, 6:30], atol=1e-3)


def test_stamps_round_trip_within_blenders_note():
    chance = random.Random(3)
    for _ in range(100):
        rig = dataclasses.replace(random_rig(chance), border=(1 / 3, 1 / 7, 2 / 3, 6 / 7))
        stamp = Stamp(
            rig, range(-100000, 100001, 2), (-0.1234567891,) * 4, 1e3 / 3, "BLENDER_EEVEE_NEXT", aperture=1 / 3
        )
        assert len(stamp.to_note()) <= 767
        read = Stamp.from_note(stamp.to_note(), "shot.exr")
        assert read.shot == stamp.shot
        assert np.allclose(read.rig.left_to_right((90, 160)).matrix, rig.left_to_right((90, 160)).matrix, 1e-4, 1e-4)


def test_a_first_format_stamp_opens_whole():
    note = (
        'stereostyle:{"format":1,"rig":{"interocular":0.1,"convergence":4.0,"mode":"toe","pivot":"center","lens":35.0,'
        '"sensor_width":32.0,"sensor_height":18.0,"sensor_fit":"vertical","shift_x":0.1,"shift_y":-0.2,'
        '"pixel_aspect":2.0,"ortho_scale":null,"border":[0,0.5,1,1]},"shot":"1001-1099x2","rotation":[1.0,0.0,0.0,0.0],'
        '"far":100.0,"engine":"CYCLES","cut":true,"aperture":0.02,"focus":3.0,"separate_geometry":true}'
    )
    added = ',"scale":1.0,"separate_cameras":false,"scene":""}'
    assert Stamp.from_note(note, "shot.exr").to_note() == note.replace('"format":1', '"format":2')[:-1] + added


def test_the_fullest_stamp_fits_blenders_note_and_keeps_its_order():
    note = (
        'stereostyle:[2,[0.1234567,12.34567,"parallel","center",123.4567,36.12345,24.12345,"horizontal",-0.1234567,'
        "-0.1234567,1.234567,12.34567,359.1234,179.1234,false,[-12.345,-12.345],[60.12,75.12],"
        '[0.1234567,0.1234567,0.7654321,0.7654321]],"-100001-100099x2",[-0.1234567,-0.1234567,-0.1234567,-0.1234567],'
        '1000.123,"BLENDER_EEVEE_NEXT",true,0.01234567,12.34567,true,0.33,true,"0123456789ab"]'
    )
    stamp = Stamp.from_note(note, "shot.exr")
    assert (stamp.rig.lens, stamp.rig.pole_merge, stamp.rig.border[3]) == (123.4567, (60.12, 75.12), 0.7654321)
    assert (stamp.far, stamp.focus, stamp.scale, stamp.scene) == (1000.123, 12.34567, 0.33, "0123456789ab")
    assert stamp.to_note() == note
    assert len(note) < 500


def test_other_notes_are_ignored_and_broken_stamps_named():
    assert Stamp.from_note("v003, for review", "shot.exr") is None
    with pytest.raises(StereoStyleError, match=r"shot\.exr.*damaged"):
        Stamp.from_note('stereostyle:{"format":1,"rig":{"inter', "shot.exr")
    with pytest.raises(StereoStyleError, match="newer"):
        Stamp.from_note('stereostyle:{"format":3}', "shot.exr")


def test_a_fitted_rig_finds_disparity_and_what_each_eye_alone_sees():
    frame = shots.frame(3, size=(96, 160))
    links = between_eyes(frame)
    on_disc = frame.views["left"].depth == shots.DISC_DEPTH
    expected = np.where(on_disc, shots.DISC_DISPARITY, shots.WALL_DISPARITY)
    assert np.abs(links["left"].offset[0].numpy() - expected).max() < 0.1
    for eye, side in (("left", -1), ("right", 1)):
        columns = np.flatnonzero(frame.views[eye].depth[48] == shots.DISC_DEPTH)
        hidden_side, open_side = (columns[0], columns[-1])[::-side]
        visible = links[eye].visible[0, 48]
        assert not any(visible[hidden_side + side * step] for step in range(1, 7))
        assert visible[hidden_side + side * 10]
        assert visible[open_side - side * 2]


@pytest.mark.parametrize("level", [0.0, 0.5])
def test_a_featureless_frame_fits_to_no_disparity(level):
    blank = dataclasses.replace(
        shots.view(0, "left"), color=np.full((48, 80, 4), level, np.float32), depth=np.full((48, 80), 1e10, np.float32)
    )
    links = between_eyes(shots.Frame({"left": blank, "right": blank}))
    assert links["left"].offset.abs().max() < 0.01


def test_newly_uncovered_pixels_have_no_past():
    link = linked_by_vectors(shots.frame(2, wall_speed=(4, 0)), shots.frame(1, wall_speed=(4, 0)), "left", CPU)
    assert not link.visible[0, :, :4].any()
    assert link.visible[0, :, 5:30].all()
    trailing_edge = np.flatnonzero(shots.view(2, "left").depth[24] == shots.DISC_DEPTH)[-1]
    assert not link.visible[0, 24, trailing_edge + 1 : trailing_edge + 5].any()
