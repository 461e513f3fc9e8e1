import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import stereostyle
from PIL import Image
from stereostyle import Frame, StereoStyleError
from stereostyle.timeline import parse_keys, value_at

from tests import exr_files
from tests.core import shots
from tests.core.shots import shown

EYES = ("left", "right")


def painted(frame, **options):
    (result,) = stereostyle.stylize_frames([frame], **options)
    return np.array([view.color[..., :3] for view in result.views.values()])


def colours(frame):
    return np.array([view.color[..., :3] for view in frame.views.values()])


def on_disc(frame):
    return np.array([view.depth == shots.DISC_DEPTH for view in frame.views.values()])


def deep_inside(mask):
    return np.all([np.roll(mask, (down, across), (1, 2)) for down in (-3, 0, 3) for across in (-3, 0, 3)], axis=0)


def with_cryptomatte(frame):
    """The disc is the object 'Hero, the' and the wall is 'Wall.001'."""
    ids = {"Hero, the": 0x3F2A1B0C, "Wall.001": 0xC1D2E3F4}
    header = {
        "cryptomatte/abc1234/name": "ViewLayer.CryptoObject",
        "cryptomatte/abc1234/manifest": json.dumps({name: f"{value:08x}" for name, value in ids.items()}),
    }
    views = {}
    for (eye, view), disc in zip(frame.views.items(), on_disc(frame), strict=True):
        rank = np.where(disc, *ids.values()).astype(np.uint32).view(np.float32)
        planes = rank, np.ones_like(rank), np.zeros_like(rank), np.zeros_like(rank)
        others = {f"ViewLayer.CryptoObject00.{letter}": plane for letter, plane in zip("rgba", planes, strict=True)}
        views[eye] = dataclasses.replace(view, others=others | {"ViewLayer.Skin.X": disc.astype(np.float16)})
    return dataclasses.replace(frame, views=views, metadata=header)


@pytest.mark.parametrize(
    "matte",
    [
        {"far": 5},
        {"near": 6, "invert": True},
        {"near": 1, "far": 3, "softness": 4},
        {"object": "Hero, the"},
        {"object": "H*, Nobody"},
        {"object": "Wall.001", "invert": "yes"},
        {"object": "*", "far": 5},
        {"channel": "skin"},
    ],
)
def test_each_kind_of_matte_spares_the_disc_alone(matte):
    frame = with_cryptomatte(shots.frame(1))
    result = painted(frame, mattes=[matte | {"strength": 0}])
    disc, wall = deep_inside(on_disc(frame)), deep_inside(~on_disc(frame))
    assert np.allclose(result[disc], colours(frame)[disc], atol=1e-4)
    assert np.allclose(result[wall], painted(frame)[wall], atol=1e-4)


@pytest.mark.parametrize("name", ["matte.png", "deep.png", "alpha.png", "half.png", "matte.exr", "eye_%V.png"])
def test_a_matte_file_means_the_same_however_it_was_saved(name, tmp_path):
    frame = shots.frame(1, size=(96, 160))
    left, right = on_disc(frame)
    Image.fromarray(left).save(tmp_path / "matte.png")
    Image.fromarray(left.astype(np.uint16) * 65535).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([np.full((96, 160, 3), 255), left * 255]).astype(np.uint8)).save(tmp_path / "alpha.png")
    Image.fromarray(left[::2, ::2]).save(tmp_path / "half.png")
    exr_files.write(tmp_path / "matte.exr", ({}, {"A": left.astype(np.float16)}))
    for eye, mask in zip(EYES, (left, right), strict=True):
        Image.fromarray(mask).save(tmp_path / f"eye_{eye}.png")
    result = painted(frame, mattes=[{"file": tmp_path / name, "strength": 0}])
    disc = deep_inside(on_disc(frame))
    assert np.abs(result - colours(frame))[disc].max() < 0.02
    assert np.allclose(result[:, :, :60], painted(frame)[:, :, :60], atol=1e-4)


def test_a_matte_takes_its_own_style_over_a_sequence():
    frames = [shots.frame(number) for number in (1, 2, 3)]
    mixed, main, other = (
        shown(frames, "right", **options)[-1]
        for options in ({"mattes": [{"far": 5, "style": "udnie"}]}, {}, {"style": "udnie"})
    )
    for mask, expected in ((on_disc(frames[-1]), other), (~on_disc(frames[-1]), main)):
        assert np.abs(mixed - expected)[deep_inside(mask)[1]].max() < 1e-3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mattes": [{"strength": 0}]}, "covers nothing"),
        ({"mattes": [{"near": 5, "far": 1}]}, "Swap them"),
        ({"mattes": [{"objetc": "Hero"}]}, "no setting 'objetc'"),
        ({"mattes": [{"object": "Hero"}]}, "no Cryptomatte object pass"),
        ({"mattes": [{"channel": "Skin"}]}, "no channel 'Skin'"),
        ({"mattes": [{"file": "gone.png"}]}, "no such files"),
        ({"mattes": [{"far": 1, "invert": "maybe"}]}, "not allowed"),
        ({"strength_keys": "1=0"}, "not a list of keys"),
        ({"strength_keys": "1:0,5:nan"}, "out of range"),
        ({"stroke_size": 0.01}, "too fine"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(options, cause, tmp_path):
    with pytest.raises(StereoStyleError, match=cause):
        stereostyle.stylize(shots.write(tmp_path / "a.exr", shots.frame(1)), tmp_path / "out.exr", **options)
    assert not (tmp_path / "out.exr").exists()


@pytest.mark.skipif("STEREOSTYLE_TEST_DATA" not in os.environ, reason="STEREOSTYLE_TEST_DATA names no sample files")
def test_arnolds_cryptomatte_is_picked_by_name(tmp_path):
    source = Path(os.environ["STEREOSTYLE_TEST_DATA"]) / "exr" / "cryptomatte" / "multichannel.exr"
    (output,) = stereostyle.stylize(source, tmp_path / "a.exr", mattes=[{"asset": "ball_asset", "strength": 0}])
    channels = exr_files.read(source)[1]
    ball = (channels["crypto_asset00.R"].view(np.uint32) == 0x79B62F5E) & (channels["crypto_asset00.G"] > 0.9999)
    change = np.abs(exr_files.eyes(output, stereo=False)[0] - exr_files.stacked(channels, "", "RGB"))
    assert change[ball].max() < 0.002 < change[~ball & (channels["A"] > 0.99)].mean()


def test_the_command_takes_mattes_keys_a_hero_and_extra_layers(tmp_path):
    shot = shots.write_shot(tmp_path, range(1, 4))
    flags = ["--matte", "far=5", "strength=0", "--strength-keys", "1:0,3:1", "--hero", "right", "--beauty", "--masks"]
    subprocess.run(
        [sys.executable, "-m", "stereostyle", "stylize", shot, "-o", tmp_path / "o.#.exr", *flags], check=True
    )
    (_, first), (header, last) = (exr_files.read(tmp_path / f"o.{number}.exr") for number in (1, 3))
    frame = shots.frame(3)
    assert header["multiView"] == ["right", "left"]
    assert np.array_equal(first["left.R"], first["beauty.left.R"])
    assert np.array_equal(last["beauty.right.G"], frame.views["right"].color[..., 1])
    disc = deep_inside(on_disc(frame))[1]
    assert (
        np.abs(last["R"] - last["beauty.right.R"])[disc].max()
        < 1e-4
        < np.abs(last["R"] - last["beauty.right.R"]).mean()
    )
    # The disc lies 7.75 pixels further left for the right eye, and hides that much of the wall from it.
    assert last["occlusion.left.A"][24, 5:-5].sum() == pytest.approx(7.75, abs=1.5)
    assert first["history.left.A"].max() == 0
    assert last["history.right.A"][10:-10, 10:25].min() > 0.7
    assert list(next(stereostyle.read_frames(tmp_path / "o.3.exr")).views) == list(EYES)


@pytest.mark.parametrize("hero", EYES)
def test_the_hero_eye_is_the_picture_that_a_2d_render_gets(hero):
    frames = [shots.frame(number) for number in (1, 2, 3)]
    alone = [Frame({"": frame.views[hero]}, frame.number) for frame in frames]
    assert np.array_equal(shown(frames, hero, hero=hero), shown(alone, ""))


def test_a_seed_gives_other_strokes_and_gives_them_again():
    first, again, other = (shown([shots.frame(1, flat=True)], seed=seed)[0, :, :30] for seed in (7, 7, 8))
    assert np.array_equal(first, again)
    assert np.abs(first - other).mean() > 0.02
    assert np.abs(first.mean((0, 1)) - other.mean((0, 1))).max() < 0.08


def test_keeping_colours_keeps_the_hues_and_the_strokes():
    frame = shots.frame(1)
    render, inked = exr_files.srgb(colours(frame)[0]), shown([frame], style="carceri")[0]
    kept = shown([frame], style="carceri", keep_colors=1)[0]
    assert np.ptp(inked, axis=2).mean() < 0.04
    assert np.median(np.abs(np.diff(kept, axis=2) - np.diff(render, axis=2))) < 0.002
    assert np.allclose(kept @ (0.2126, 0.7152, 0.0722), inked @ (0.2126, 0.7152, 0.0722), atol=0.002)


def test_a_stroke_size_gives_the_same_strokes_at_any_resolution():
    def sky(height, width, **options):
        view = stereostyle.View(np.full((height, width, 3), (0.2, 0.35, 0.7), np.float32))
        return shown([Frame({"": view})], "", **options)[0].mean(2)

    def likeness(large, small):
        return np.corrcoef(large.reshape(len(small), 2, -1, 2).mean((1, 3)).ravel(), small.ravel())[0, 1]

    assert likeness(sky(128, 240, stroke_size=8), sky(64, 120, stroke_size=8)) > 0.97
    assert likeness(sky(256, 480, stroke_size=8), sky(128, 240, stroke_size=8)) > 0.97
    assert likeness(sky(128, 240), sky(64, 120)) < 0.3
    fine, broad = (np.abs(np.diff(sky(128, 240, stroke_size=size), axis=0)).mean() for size in (8, 16))
    assert broad < 0.75 * fine


def test_keys_are_met_exactly_and_never_overshot():
    random = np.random.default_rng(0)
    for _ in range(50):
        keys = {int(frame): round(random.random(), 3) for frame in random.integers(-50, 50, random.integers(1, 6))}
        assert parse_keys(", ".join(f"{frame}: {value}" for frame, value in keys.items())) == keys
        assert all(value_at(keys, frame) == value for frame, value in keys.items())
        assert all(min(keys.values()) <= value_at(keys, frame) <= max(keys.values()) for frame in range(-60, 60, 7))
