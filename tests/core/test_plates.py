"""Pictures and video with no passes."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
import stereostyle
import torch
from PIL import Image
from stereostyle import Frame, StereoStyleError, View
from stereostyle.io.output import read_record
from stereostyle.networks.dispoccnet import DispOccNet, Estimate
from stereostyle.networks.flownet import FlowNet
from stereostyle.networks.matching import initialise
from stereostyle.networks.shipped import shipped, weights_of
from stereostyle.training.disparity_recipe import DisparityRecipe, estimate_loss
from stereostyle.training.flow_recipe import FlowRecipe
from stereostyle.training.flying import FlyingThings
from stereostyle.training.trainer import Trainer

from tests import exr_files
from tests.core import shots

SIZE, CPU = (96, 160), torch.device("cpu")


def eyes(number=1, depth=8):
    levels = 2**depth - 1
    colors = (exr_files.srgb(view.color[..., :3]) for view in shots.frame(number, size=SIZE).views.values())
    return [np.rint(color * levels).astype(f"u{depth // 8}") for color in colors]


def plate(frame):
    return Frame({eye: View(view.color) for eye, view in frame.views.items()}, frame.number)


def write_video(path, pictures, sound=False, codec="libx264"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, {"crf": "8", "g": "4"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        audio = container.add_stream("aac", 8000, layout="mono") if sound else None
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
        if audio:
            tone = av.AudioFrame.from_ndarray(np.sin(np.arange(2048, dtype=np.float32))[None], "fltp", "mono")
            tone.sample_rate, tone.pts, tone.time_base = 8000, 0, Fraction(1, 8000)
            container.mux([*audio.encode(tone), *audio.encode()])
    return path


def pair(suffix, depth=8):
    def write(folder):
        for name, picture in zip(("left", "right"), eyes(depth=depth), strict=True):
            cv2.imencode(suffix, picture[..., ::-1])[1].tofile(folder / f"plate_{name}{suffix}")
        return folder / f"plate_%V{suffix}", {}

    return write


def packed(stack, packing):
    def write(folder):
        Image.fromarray(stack(eyes())).save(folder / "both.png")
        return folder / "both.png", {"packing": packing}

    return write


def mpo(folder):
    left, right = map(Image.fromarray, eyes())
    left.save(folder / "photo.MPO", "MPO", save_all=True, append_images=[right], quality=98)
    return folder / "photo.MPO", {}


def turned(folder):
    exif = Image.Exif()
    exif[0x0112] = 6
    for name, picture in zip("LR", eyes(), strict=True):
        Image.fromarray(picture).rotate(90, expand=True).save(folder / f"a_{name}.jpg", exif=exif, quality=98)
    return folder / "a_L.jpg", {}


def videos(folder):
    for name, picture in zip(("left", "right"), eyes(), strict=True):
        write_video(folder / f"{name}.mov", [picture])
    return folder / "%V.mov", {}


@pytest.mark.parametrize(
    ("write", "tolerance"),
    [
        *((pair(suffix), 0.002) for suffix in (".png", ".tif")),
        *((pair(suffix, 16), 0.00003) for suffix in (".png", ".tif")),
        (packed(np.hstack, "side-by-side"), 0.002),
        (packed(np.vstack, "top_bottom"), 0.002),
        *((write, 0.012) for write in (pair(".jpg"), mpo, turned, videos)),
    ],
)
def test_every_kind_of_plate_gives_the_same_frame(write, tolerance, tmp_path):
    (tmp_path / "镜头 01").mkdir()
    source, options = write(tmp_path / "镜头 01")
    (frame,) = stereostyle.read_frames(source, **options)
    for eye, view in shots.frame(1, size=SIZE).views.items():
        assert np.abs(frame.views[eye].color - view.color[..., :3]).mean() < tolerance


def test_a_render_looks_the_same_from_exr_and_from_png(tmp_path):
    source, _ = pair(".png", 16)(tmp_path)
    render = shots.write(tmp_path / "a.exr", shots.frame(1, size=SIZE))
    files = [
        stereostyle.stylize(each, tmp_path / f"{n}.png", layout="left")[0] for n, each in enumerate((source, render))
    ]
    deep, usual = (cv2.imread(str(file), cv2.IMREAD_UNCHANGED)[..., :3] for file in files)
    assert deep.dtype == np.uint16
    assert np.abs(deep / 257 - usual).mean() < 0.5
    assert [read_record(file)["matched_by"]["eyes"] for file in files] == ["an estimate", "depth"]


@pytest.mark.parametrize("shift", [-10, 0, 13])
def test_disparity_of_either_sign_up_to_a_tenth_of_the_width(shift):
    left, right = (shots.view(1, eye, size=(96, 200)) for eye in ("left", "right"))
    views = {"left": View(left.color[:, 20:180]), "right": View(right.color[:, 20 - shift : 180 - shift])}
    (frame,) = stereostyle.stylize_frames([Frame(views)], masks=True)
    truth = np.where(left.depth[:, 20:180] < 3, shots.DISC_DISPARITY, shots.WALL_DISPARITY) + shift
    found = frame.views["left"]
    assert np.median(np.abs(found.disparity[..., 0] - truth)) < 0.2
    assert np.median(frame.views["right"].disparity[..., 0]) == pytest.approx(-shots.WALL_DISPARITY - shift, abs=0.2)
    # The wall just left of the disc is hidden from the right eye.
    assert found.masks["occlusion"][40:56, 91:95].mean() > 0.7
    assert found.masks["occlusion"][:15, 20:-20].mean() < 0.05


def test_a_darker_eye_two_pixels_lower_is_painted_like_the_other():
    left, right = (shots.view(1, eye, size=(98, 160)).color for eye in (0, 4))
    views = {"left": View(left[2:]), "right": View(right[:-2] * np.float32([0.6, 0.7, 0.7, 1]))}
    errors = []
    for method in ("independent", "locked"):
        (frame,) = stereostyle.stylize_frames([Frame(views)], method=method)
        first, second = (exr_files.srgb(view.color) for view in frame.views.values())
        errors.append(np.square(first[:16, :-9] - second[2:18, 9:]).mean())
    assert np.median(frame.views["left"].disparity, (0, 1)) == pytest.approx((9, 2), abs=0.25)
    assert errors[1] < errors[0] / 10


def test_eyes_that_share_nothing_keep_their_own_pictures():
    y, x = np.mgrid[:96, :160]
    frame = Frame({eye: View(np.float32(shots.texture(x, y, len(eye)))) for eye in ("left", "right")})
    alone, linked = (shots.shown([frame], "right", method=method)[0] for method in ("independent", "locked"))
    soft = [cv2.GaussianBlur(picture, (0, 0), 4).ravel() for picture in (alone, linked, frame.views["right"].color)]
    assert np.corrcoef(soft)[1, 2] > np.corrcoef(soft)[0, 2] - 0.1


@pytest.mark.parametrize("kind", ["disparity", "depth"])
def test_a_supplied_picture_of_one_eyes_geometry_is_used(kind, tmp_path):
    left, right = (shots.view(1, eye, size=SIZE) for eye in (0, 4))
    for name, color in (("left", left.color), ("right", np.roll(right.color, -10, 1))):
        Image.fromarray(np.uint8(exr_files.srgb(color) * 255)).save(tmp_path / f"{name}.png")
    Image.fromarray(np.where(left.depth < 3, 128, 4).astype(np.uint8)).save(tmp_path / "map.png")
    options = {"disparity_scale": 0.25} if kind == "disparity" else {"depth_kind": "inverse"}
    (out,) = stereostyle.stylize(
        tmp_path / "%V.png", tmp_path / "a.exr", **{f"{kind}_from": tmp_path / "map.png"}, **options
    )
    channels = exr_files.read(out)[1]
    assert kind in read_record(out)["matched_by"]["eyes"] and "estimate" not in read_record(out)["matched_by"]["eyes"]
    assert [channels["disparityL.x"][5, 50], channels["disparityR.x"][48, 80]] == pytest.approx([-1, 32], abs=0.4)


@pytest.mark.parametrize("flow", ["dis", "network"])
def test_estimated_motion_steadies_the_paint_and_is_written(flow):
    frames = [plate(shots.frame(number, size=SIZE, wall_speed=(2, 1))) for number in range(1, 5)]
    results = list(stereostyle.stylize_frames(frames, flow=flow))
    view = results[2].views["right"]
    assert np.median(view.forward, (0, 1)) == pytest.approx((2, 1), abs=0.2)
    assert np.median(view.backward, (0, 1)) == pytest.approx((-2, -1), abs=0.2)
    locked = [exr_files.srgb(each.views["left"].color[..., :3]) for each in results]
    errors = [
        np.square(a[-1][9:, 10:70] - a[-2][8:-1, 8:68]).mean()
        for a in (locked, shots.shown(frames, method="independent"))
    ]
    assert errors[0] < errors[1] / 8


def test_a_video_is_cut_into_chunks_anywhere_and_starts_afresh_at_a_cut(tmp_path):
    pictures = [eyes(number)[0] for number in range(1, 9)] + [eyes(number)[0][::-1, ::-1].copy() for number in (1, 2)]
    video = write_video(tmp_path / "a.mp4", pictures)
    for frame in stereostyle.read_frames(video, [10, 2, 7]):
        assert np.abs(exr_files.srgb(frame.views[""].color) - pictures[frame.number - 1] / 255).mean() < 0.012
    whole = stereostyle.stylize(video, tmp_path / "whole.#.exr", masks=True)
    (chunk,) = stereostyle.stylize(video, tmp_path / "chunk.#.exr", masks=True, frames="7")
    assert all(
        np.allclose(plane, exr_files.read(whole[6])[1][name], atol=0.004)
        for name, plane in exr_files.read(chunk)[1].items()
    )
    kept = [exr_files.read(path)[1]["history.A"].mean() for path in whole]
    assert kept[8] == 0
    assert min(kept[7], kept[9]) > 0.6


def test_video_to_video_keeps_its_packing_rate_and_sound(tmp_path):
    video = write_video(
        tmp_path / "a.mp4", [np.hstack(eyes(number))[:, ::2].copy() for number in (1, 2, 3)], sound=True
    )
    written = stereostyle.stylize(video, tmp_path / "b.mp4", packing="half_side_by_side")
    assert written.notes == ["Eyes matched by an estimate: 1-3.", "Frames matched by an estimate: 2-3."]
    with av.open(str(written[0])) as result:
        stream = result.streams.video[0]
        assert (stream.codec_context.width, stream.codec_context.height, stream.frames, stream.average_rate) == (
            160,
            96,
            3,
            25,
        )
        assert next(result.decode(audio=0)).sample_rate == 8000


def test_a_transparent_picture_keeps_its_alpha(tmp_path):
    picture = np.dstack([eyes()[0], np.tile(np.linspace(0, 255, 160).astype(np.uint8), (96, 1))])
    Image.fromarray(picture).save(tmp_path / "a.png")
    result = np.array(Image.open(*stereostyle.stylize(tmp_path / "a.png", tmp_path / "b.png", strength=0)), int)
    assert np.array_equal(result[..., 3], picture[..., 3])
    assert np.abs(result - picture)[:, 8:].max() <= 1


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.mp4"])
def test_a_damaged_plate_is_named(name, tmp_path):
    path = tmp_path / name
    write_video(path, eyes()) if name == "a.mp4" else Image.fromarray(eyes()[0]).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(StereoStyleError, match=f"{name}: is not a readable"):
        stereostyle.stylize(path, tmp_path / "out.#.exr")


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (5, 300), (300, 5)])
def test_plates_of_any_size_come_back(size):
    frames = [plate(shots.frame(number, size=size)) for number in (1, 2)]
    assert np.isfinite(shown := shots.shown(frames, "right")).all()
    assert shown.shape == (2, *size, 3)


def things(stereo):
    y, x = np.mgrid[:256, :256]
    return FlyingThings([np.uint8(shots.texture(2 * x, 2 * y, seed) * 400) for seed in range(3)], stereo)


@pytest.mark.parametrize("stereo", [True, False])
def test_generated_scenes_are_seeded_and_their_truth_is_exact(stereo):
    for seed in range(4):
        first, again = (things(stereo).random_pair(np.random.default_rng(seed), 64) for _ in range(2))
        assert torch.equal(first.pictures[1], again.pictures[1])
        link = first.links[0]
        nudged = [type(link)(link.offset + nudge, link.visible) for nudge in (0, -1, 1)]
        misses = [
            (each.warp(first.pictures[1]) - first.pictures[0])[:, link.visible[0]].std(1).mean() for each in nudged
        ]
        assert misses[0] < min(misses[1:])


def test_the_papers_loss_ignores_occluded_disparity_and_balances_the_classes():
    occluded = (torch.arange(20) < 2).float().expand(2, 1, 10, 20)
    distance, mask = estimate_loss(Estimate(99 * occluded + 1, torch.zeros_like(occluded)), 0 * occluded, occluded)
    assert (distance.item(), mask.item()) == pytest.approx((0.9, 2 * 0.9 * np.log(2)), rel=0.02)


@pytest.mark.parametrize("kind", [DispOccNet, FlowNet])
def test_the_estimators_learn_and_ship_trained_and_small(kind):
    def recipe(network):
        return (
            DisparityRecipe(network) if kind is DispOccNet else FlowRecipe(network, shipped(DispOccNet, CPU).features)
        )

    class OneScene:
        scene = things(kind is DispOccNet).random_pair(np.random.default_rng(1), 32)

        def random_pair(self, random, size):
            return self.scene

    torch.manual_seed(0)
    initialise(network := kind())
    trainer = Trainer(recipe(network), OneScene(), CPU, torch.float32)
    losses = [sum(trainer.step(0).values()) for _ in range(25)]
    network.load_state_dict(shipped(kind, CPU).state_dict())
    assert max(losses[-1], sum(trainer.step(1).values())) < 0.8 * losses[0]
    assert weights_of(kind).stat().st_size < 3e6
