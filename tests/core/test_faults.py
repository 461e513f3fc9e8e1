"""A scene for each fault that carrying paint between pictures is known to cause.

Most compare `locked` with the same frame painted afresh. Single strokes may differ between the two, so a difference
is averaged along the edge whose ghost it would be.
"""

import dataclasses

import cv2
import numpy as np
import pytest
import stereostyle
import torch
from stereostyle import Frame, View
from stereostyle.geometry.motion import linked_by_vectors

from tests.core import shots
from tests.core.shots import recoloured, shown, still
from tests.exr_files import srgb

SIZE = (96, 192)
Y, X = np.mgrid[: SIZE[0], : SIZE[1]].astype(float)
# The boldest strokes, the finest, and the broadest.
STYLES = pytest.mark.parametrize("style", ["starry-night", "carceri", "udnie"])


def soft(picture, sigma=2.0):
    return cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma)


def crispness(picture):
    return cv2.Laplacian(picture.mean(2).astype(np.float32), cv2.CV_32F).std()


def rms(picture):
    return np.sqrt(np.mean(np.square(picture)))


def with_and_without_past(frames, style, eye="left"):
    return shown(frames, eye, style=style)[-1], shown(frames[-1:], eye, style=style)[0]


def lit(frame, gain):
    def change(eye, color):
        color[..., :3] *= gain(X - (eye == "right") * shots.WALL_DISPARITY)
        return color

    return recoloured(frame, change)


@STYLES
def test_a_moving_silhouette_leaves_no_trail_or_seam(style):
    frames = [shots.frame(n, size=SIZE, wall_speed=(0, 0), disc_speed=(-4, 0), flat=True) for n in range(1, 10)]
    locked, fresh = with_and_without_past(frames, style)
    angles = np.linspace(-1, 1, 60, dtype=np.float32)
    # Along the disc's trailing edge, at each place that it has passed.
    across = np.arange(3, 30, dtype=np.float32)[:, None] + 0.7 * SIZE[1] - 36 + SIZE[0] / 4 * np.cos(angles)
    down = np.broadcast_to(SIZE[0] / 2 + SIZE[0] / 4 * np.sin(angles), across.shape).copy()
    wake = cv2.remap(locked.mean(2).astype(np.float32), across, down, cv2.INTER_LINEAR).mean(1)
    # A trail would repeat with each of the disc's steps.
    assert abs(np.mean((wake[:24] - wake[:24].mean()) * 1j ** np.arange(24))) < 0.005
    assert 0.55 < crispness(locked[28:68, 126:164]) / crispness(fresh[28:68, 126:164]) < 1.2


@STYLES
def test_the_following_eye_has_no_stairs_halo_or_seam_at_a_silhouette(style):
    frame = still(1, size=SIZE, flat=True)
    following, leading = (shown([frame], "right", style=style, hero=hero)[0] for hero in ("left", "right"))
    angles = np.linspace(0, 2 * np.pi, 300, dtype=np.float32)[None]

    def ring(picture, beyond_edge):
        radius = SIZE[0] / 4 + beyond_edge
        across, down = (
            0.7 * SIZE[1] + shots.DISC_DISPARITY + radius * np.cos(angles),
            SIZE[0] / 2 + radius * np.sin(angles),
        )
        return cv2.remap(picture.mean(2).astype(np.float32), across, down, cv2.INTER_LINEAR)[0]

    def jaggedness(picture, rings):
        return np.mean([np.abs(np.diff(ring(picture, beyond), 2)).mean() for beyond in rings])

    assert jaggedness(following, (-1, 0, 1)) < 1.3 * jaggedness(leading, (-1, 0, 1))
    assert jaggedness(following, range(2, 12)) < 1.3 * jaggedness(leading, range(2, 12))
    assert abs(np.mean([ring(following, beyond) - ring(leading, beyond) for beyond in range(1, 8)])) < 0.03


@STYLES
def test_both_eyes_are_equally_sharp_out_to_the_frames_edges(style):
    frames = [shots.frame(n, size=(160, 192), wall_speed=(2.3, 0), flat=True) for n in range(1, 10)]
    (*_, last) = stereostyle.stylize_frames(frames, style=style)
    left, right = (srgb(view.color[..., :3]) for view in last.views.values())
    assert crispness(right[:, 20:80]) / crispness(left[:, 18:78]) == pytest.approx(1, abs=0.06)
    for picture in (left, right):
        assert np.abs(picture[:, :6].mean((0, 1)) - picture[:, 10:80].mean((0, 1))).max() < 0.06
        assert 0.5 < crispness(picture[:, :8]) / crispness(picture[:, 10:80]) < 1.6


UPSETS = {
    "shadow": lambda n: lambda x: (1 - 0.75 * np.clip(16 - np.abs(x - 7 * n), 0, 1))[..., None],
    "soft shadow": lambda n: lambda x: (1 - 0.7 * np.exp(-(((x - 7 * n) / 20) ** 2)))[..., None],
    "flash": lambda n: lambda x: np.array([2.2, 0.7, 0.5]) if n == 8 else 1,
    "fade": lambda n: lambda x: (1 - n / 13) ** 2.2,
}


@STYLES
@pytest.mark.parametrize("upset", UPSETS)
def test_changing_light_leaves_no_ghost(upset, style):
    frames = [lit(still(n, size=SIZE), UPSETS[upset](n)) for n in range(1, 10)]
    locked, fresh = with_and_without_past(frames, style)
    assert np.abs(soft(locked - fresh).mean(0)).max() < 0.065


@STYLES
def test_a_cut_that_nothing_announces_leaves_no_ghost(style):
    def other_set(eye, color):
        color[..., :3] = shots.texture(X - (eye == "right") * shots.WALL_DISPARITY, Y, 5)
        return color

    frames = [still(1, size=SIZE), still(2, size=SIZE), recoloured(still(3, size=SIZE), other_set)]
    locked, fresh = with_and_without_past(frames, style)
    assert rms(locked - fresh) < 0.015


def over_wall(number, cover, tint, alpha=1.0):
    """Something that Z and the vectors know nothing of. `cover` takes whether it is the right eye."""

    def change(eye, color):
        share = cover(eye == "right")[..., None]
        color[..., :3] = color[..., :3] * alpha * (1 - share) + np.array(tint) * share
        color[..., 3:] = alpha + (1 - alpha) * share
        return color

    return recoloured(still(number, size=SIZE, flat=True), change)


@STYLES
def test_a_reflection_keeps_its_own_depth(style):
    frame = over_wall(1, lambda right: 1.0 * (np.abs(X - 40 - 16 * right) < 5), (0.9, 0.9, 0.8))
    following, leading = (shown([frame], "right", style=style, hero=hero)[0] for hero in ("left", "right"))
    columns = np.abs((following - leading).mean((0, 2)))
    assert columns[53:60].mean() < 0.04
    assert columns[39:46].mean() < 0.06


THIN_THINGS = {
    "smoke": lambda n, right: 0.6 * np.exp(-(((X - 55 + 9 * right) / 14) ** 2) - ((Y - 75 + 4 * n) / 20) ** 2),
    "hair": lambda n, right: (
        0.8 * np.clip(1.3 - np.abs((X + 9 * right - 1.5 * n + 4 * np.sin(Y / 15)) % 24 - 12), 0, 1)
    ),
    "glow": lambda n, right: 1 / (1 + ((X - 30 - 4 * n + 9 * right) ** 2 + (Y - 48) ** 2) / 90),
}


@STYLES
@pytest.mark.parametrize("thing", THIN_THINGS)
def test_what_z_does_not_see_neither_tears_nor_vanishes(thing, style):
    frames = [over_wall(n, lambda right, n=n: THIN_THINGS[thing](n, right), (1, 1, 0.9)) for n in range(1, 8)]
    locked = shown(frames, "right", style=style)[-1][:, :100]
    alone = shown(frames[-1:], "right", style=style, hero="right")[0][:, :100]
    cover = THIN_THINGS[thing](7, True)[:, :100]
    strengths = [np.cov(picture.mean(2).ravel(), cover.ravel())[0, 1] / cover.var() for picture in (locked, alone)]
    assert strengths[0] > 0.65 * strengths[1] > 0.1
    assert crispness(locked) < 1.25 * crispness(alone)


@pytest.mark.parametrize("speed", [(0, 0), (0.37, 0.21)])
def test_nothing_blurs_drifts_or_pulses_over_200_frames(speed):
    def wall(number):
        view = shots.view(
            number, "left", size=(112, 160) if any(speed) else (16, 16), wall_speed=speed, disc_speed=(99, 0), flat=True
        )
        return Frame({"": view}, number)

    pictures = shown(map(wall, range(3, 203)), "")
    crisp, tones = np.array([crispness(picture) for picture in pictures]), pictures.mean((1, 2))
    assert np.abs(crisp[12:] / crisp[0] - 1).max() < 0.25
    assert np.abs(tones - tones.mean(0)).max() < 0.025
    # A pulse would come with the restarts of the memories.
    assert np.ptp(crisp[20:].reshape(-1, 6).mean(0)) < 0.03 * crisp.mean()
    assert np.ptp(crisp[20:].reshape(-1, 18).mean(0)) < 0.15 * crisp.mean()
    assert crisp[-72:].mean() == pytest.approx(crisp[20:92].mean(), rel=0.05)
    assert any(speed) or np.abs(pictures - pictures[0]).max() < 1 / 255


def panning_under_a_sky(number, ground, clouds):
    """As Cycles renders it: the sky slides 3 pixels a frame, and has no vectors."""
    nearness = np.where(ground(X, Y), (Y - 40).clip(5) / 200 + 0.02 * np.sin(X / 9), 0)
    color = shots.texture((X - 3 * number) / 2, Y / 2, 3) if clouds else np.full((*SIZE, 3), 0.4)
    forward = np.dstack([(3 + 8 * nearness) * ground(X, Y), 0 * X]).astype(np.float32)
    depth = np.where(ground(X, Y), 1 / nearness.clip(1e-6), 1e10).astype(np.float32)
    return Frame({"": View(color.astype(np.float32), depth, -forward, forward)}, number)


@pytest.mark.parametrize(
    ("ground", "clouds", "expected"),
    [
        (lambda x, y: y > 55, False, -3),
        (lambda x, y: y > 55, True, -3),
        (lambda x, y: y > 999, True, -3),
        (lambda x, y: (y > 55) & (np.abs(x - 90) < 30), False, 0),
    ],
    ids=["landscape", "landscape and clouds", "clouds alone", "a lone moving object"],
)
def test_an_unstamped_sky_moves_with_the_camera(ground, clouds, expected):
    before, after = (panning_under_a_sky(number, ground, clouds) for number in (1, 2))
    link = linked_by_vectors(after, before, "", torch.device("cpu"))
    assert (link.offset[:, :45] - torch.tensor([expected, 0])[:, None, None]).abs().max() < 0.25
    assert link.visible[:, :45, 5:].all()


def test_a_still_sky_stays_still_over_a_passing_train():
    def frame(number):
        moving = panning_under_a_sky(number, lambda x, y: y > 55, True).views[""]
        sky = panning_under_a_sky(0, lambda x, y: y > 55, True).views[""]
        return Frame({"": dataclasses.replace(moving, color=sky.color)}, number)

    assert linked_by_vectors(frame(2), frame(1), "", torch.device("cpu")).offset[:, :45].abs().max() < 0.1
