"""New views, Kohli et al.'s method, and the screens that show them."""

import dataclasses

import av
import numpy as np
import pytest
import stereostyle
import torch
from PIL import Image
from stereostyle import Frame, Layered, Parts, StereoStyleError, View
from stereostyle.filters import guided
from stereostyle.geometry.forward import carried_disparity
from stereostyle.views.synthesis import forward_warp

from tests import exr_files
from tests.core import shots

SIZE = (96, 160)


def views_of(frame, **options):
    (result,) = stereostyle.stylize_frames([frame], **{"rig": shots.rig(frame.size[1]), **options})
    return list(result.views.values())


def decibels(color, truth):
    return -10 * np.log10(np.square(exr_files.srgb(color[..., :3]) - exr_files.srgb(truth[..., :3])).mean())


def test_the_forward_warp_equals_a_plain_depth_test():
    random = np.random.default_rng(0)
    for _ in range(30):
        disparity, share = random.uniform(-6, 6, (3, 12)).astype(np.float32), float(random.uniform(-2, 2))
        expected = np.full((3, 12), np.inf, np.float32)
        for (row, column), value in np.ndenumerate(disparity):
            for landing in {int(np.floor(column + share * value)) + step for step in (0, 1)} & set(range(12)):
                expected[row, landing] = min(expected[row, landing], value)
        seen = carried_disparity(torch.from_numpy(np.stack([disparity, 0 * disparity])), share)
        assert np.array_equal(seen[0], expected)


def test_unpainted_views_match_the_true_ones_and_end_on_the_eyes():
    frame = shots.frame(1, size=SIZE)
    views = views_of(frame, views=5, strength=0)
    assert np.array_equal(views[0].color, frame.views["left"].color)
    assert np.array_equal(views[-1].color, frame.views["right"].color)
    for index in (1, 2, 3):
        truth = shots.view(1, index / 4, size=SIZE)
        assert decibels(views[index].color, truth.color) > 42
        assert np.isclose(views[index].depth, truth.depth, rtol=0.02).mean() > 0.97


@pytest.mark.parametrize("inpaint", ["background", "telea"])
def test_a_wider_spread_and_a_single_view_fill_their_holes(inpaint):
    wide = views_of(shots.frame(1, size=SIZE), views=3, spread=2, strength=0, inpaint=inpaint)
    alone = views_of(Frame({"": shots.view(1, 0.5, size=SIZE)}), views=2, strength=0, inpaint=inpaint)
    for view, place in ((wide[0], -0.5), (wide[2], 1.5), (alone[0], 0), (alone[1], 1)):
        assert decibels(view.color, shots.view(1, place, size=SIZE).color) > 33


def test_holes_get_the_backgrounds_strokes_and_nothing_of_what_is_in_front():
    def tinted(eye, color):
        return np.where(shots.view(1, eye, size=SIZE).depth[..., None] < 3, np.float32([1, 0, 0, 1]), color)

    frame = shots.recoloured(shots.frame(1, size=SIZE, flat=True), tinted)
    unpainted, painted = (views_of(frame, views=2, spread=5, strength=strength)[1] for strength in (0, 1))
    behind = shots.view(1, 3, size=SIZE).depth > 3
    hole = np.roll(behind, 3, 1) & behind & np.roll(shots.view(1, 1, size=SIZE).depth < 3, 4, 1)
    assert hole.sum() > 300
    assert np.quantile(unpainted.color[hole][:, 0], 0.95) < 0.25
    strokes = np.abs(np.diff(exr_files.srgb(painted.color[..., 1]), axis=1, append=0))
    assert strokes[hole].mean() > 0.6 * strokes[:, 10:60].mean()


@pytest.mark.parametrize("options", [{"screen_depth": shots.DISC_DEPTH}, {"parallax_shift": 5.5 / 1.6}])
def test_the_plane_without_parallax_can_be_moved_to_the_disc(options):
    first, last = views_of(shots.frame(1, size=SIZE), views=2, strength=0, **options)
    assert np.abs(first.color - last.color)[35:60, 100:120].max() < 0.005
    assert np.abs(first.color - last.color)[:20].mean() > 0.02


def test_new_views_are_as_steady_as_the_eyes():
    frames = [shots.frame(number, wall_speed=(1, 0), disc_speed=(1, 0), size=SIZE) for number in range(1, 7)]
    errors = {}
    for method in ("locked", "independent"):
        shown = shots.shown(frames, "view01", views=4, method=method, rig=shots.rig(160))
        errors[method] = np.square(shown[-1][:, 9:-8] - shown[-2][:, 8:-9]).mean()
    assert errors["locked"] < errors["independent"] / 20


def test_highlights_and_alpha_come_through_without_ringing():
    def lamp(eye, color):
        near = shots.view(1, eye).depth[..., None] < 3
        return np.where(near, np.float32([50, 50, 50, 1]), 0 * color)

    middle = views_of(shots.recoloured(shots.frame(1), lamp), views=3, strength=0)[1].color
    assert (middle.min(), middle[2, 2, 3], middle[24, 53, 0]) == (0, 0, pytest.approx(50, rel=0.001))
    assert middle.max() < 50.1


@pytest.mark.parametrize("hero", ["left", "right"])
def test_reproject_paints_once_and_both_eyes_agree(hero):
    seen = []

    def speckle(picture):
        seen.append(picture)
        return picture + torch.randn(1, *picture.shape[1:]) * 0.2

    def disagreement(**options):
        left, right = (view.color[:20, :, 1] for view in views_of(shots.frame(1, size=SIZE), hero=hero, **options))
        return np.square(left[:, 8:-8] - (0.75 * right[:, 10:-6] + 0.25 * right[:, 11:-5])).mean()

    assert disagreement(method="reproject") < disagreement(method="independent") / 20
    own = disagreement(method="reproject", replace=Parts(painter=speckle))
    assert len(seen) == 1
    assert own < disagreement(method="independent", replace=Parts(painter=speckle)) / 20


def test_the_synthesis_and_the_inpainting_can_be_replaced():
    def dimmed(source, share, shift):
        image, disparity = forward_warp(source, share, shift)
        return Layered(image * 0.5, disparity)

    parts = Parts(synthesis=dimmed, inpainter=lambda image, holes, disparity: image.masked_fill(holes, 0))
    sheer = shots.recoloured(shots.frame(1), lambda eye, color: color / 2)
    alpha = views_of(sheer, views=2, spread=4, replace=parts)[0].color[..., 3]
    # The holes, the two sides of their soft joins, and the rest.
    assert np.unique(alpha.round(3)) == pytest.approx([0, 0.075, 0.175, 0.25])
    with pytest.raises(StereoStyleError, match="reproject or independent"):
        views_of(shots.frame(1), replace=Parts(painter=torch.clone))


def test_the_guided_filter_takes_its_edges_from_the_guide():
    guide = (torch.arange(20) > 9).float().expand(3, 8, 20)
    soft = ((torch.arange(20) - 9.5) / 4 + 0.5).clamp(0, 1).expand(3, 8, 20)
    assert guided(soft, guide, 2, 1e-4).diff(dim=2).max() > 2 * soft.diff(dim=2).max()
    assert torch.allclose(guided(guide, guide, 2, 1e-6), guide, atol=1e-3)


def test_three_views_without_passes_or_a_rig_are_painted_alike():
    views = {name: View(shots.view(1, 4 * place, size=SIZE).color) for place, name in enumerate(("a", "b", "c"))}
    errors = []
    for method in ("locked", "independent"):
        _, second, third = (view.color[:20] for view in views_of(Frame(views), rig={}, method=method))
        errors.append(np.square(second[:, :-9] - third[:, 9:]).mean())
    assert errors[0] < errors[1] / 10
    with pytest.raises(StereoStyleError, match="Use locked"):
        views_of(Frame(views), method="middle")


@pytest.mark.parametrize("name", ["out.exr", "%V/out.exr"])
def test_views_are_numbered_from_the_left_and_read_back(name, tmp_path):
    stereostyle.stylize(shots.write_shot(tmp_path, [1]), tmp_path / name, views=12, method="reproject")
    (frame,) = stereostyle.read_frames(tmp_path / name)
    assert list(frame.views) == [f"view{index:02d}" for index in range(12)]
    discs = [np.nonzero(view.depth < 3)[1].mean() for view in frame.views.values()]
    assert discs[0] - discs[-1] == pytest.approx(-shots.DISC_DISPARITY, abs=0.5)


def tiles_of(path, columns, rows):
    """In the order that a Looking Glass takes them."""
    quilt = np.array(Image.open(path))
    height, width = quilt.shape[0] // rows, quilt.shape[1] // columns
    return [quilt[::-1][r * height :, c * width :][:height, :width] for r in range(rows) for c in range(columns)]


def test_a_quilt_of_numbered_views_starts_at_the_bottom_left(tmp_path):
    levels = {f"view{n:02d}": np.full((8, 6), ((5 * n / 255 + 0.055) / 1.055) ** 2.4, np.float32) for n in range(3, 51)}
    channels = {f"view{int(name[4:]) - 3:02d}": dict.fromkeys("RGB", plane) for name, plane in reversed(levels.items())}
    (quilt,) = stereostyle.export(shots.write_views(tmp_path / "a.exr", channels), tmp_path / "q.png", layout="quilt")
    assert (quilt.name, Image.open(quilt).size) == ("q_qs8x6a0.75.png", (3360, 3360))
    assert [round(tile.mean() / 5) - 3 for tile in tiles_of(quilt, 8, 6)] == list(range(48))


def test_a_quilt_from_a_pair_runs_from_left_to_right_and_resumes(tmp_path):
    def marked(eye, color):
        return np.where(shots.view(1, eye).depth[..., None] < 3, np.float32([1, 0, 0, 1]), color * [0, 1, 1, 1])

    shot = shots.write(tmp_path / "a.1.exr", shots.recoloured(shots.frame(1), lambda *eye: np.float32(marked(*eye))))
    options = {"layout": "quilt", "quilt": "go", "spread": 3, "rig": shots.rig(80)}
    (quilt,) = stereostyle.export(shot, tmp_path / "q.##.jpg", **options)
    assert (quilt.name, Image.open(quilt).size) == ("q.01_qs11x6a1.6667.jpg", (4092, 4092))
    places = [np.nonzero(tile[..., 0] > 128)[1].mean() * 80 / 372 for tile in tiles_of(quilt, 11, 6)]
    assert np.abs(np.array(places) - places[0] - np.linspace(0, 3 * shots.DISC_DISPARITY, 66)).max() < 0.6
    assert stereostyle.export(shot, tmp_path / "q.##.jpg", **options).skipped == [1]


def test_flat_layouts_show_each_eye_in_display_colour(tmp_path):
    shot = shots.write_shot(tmp_path, [1])
    left, right = (exr_files.srgb(view.color[..., :3]) for view in shots.frame(1).views.values())

    def exported(layout):
        return np.array(Image.open(*stereostyle.export(shot, tmp_path / "a.png", layout=layout)).convert("RGB")) / 255

    assert np.abs(exported("side-by-side") - np.hstack([left, right])).max() < 0.003
    assert np.abs(exported("top_bottom") - np.vstack([left, right])).max() < 0.003
    red, _, blue = exported("anaglyph").reshape(-1, 3).T
    assert min(np.corrcoef(red, left[..., :2].mean(2).flat)[0, 1], np.corrcoef(blue, right[..., 2].flat)[0, 1]) > 0.9


def test_export_uses_the_view_that_frames_were_painted_for_and_spares_other_files(tmp_path):
    shot = shots.write_shot(tmp_path, [1])
    painted, direct = (stereostyle.stylize(shot, tmp_path / f"a.{kind}", exposure=2)[0] for kind in ("exr", "png"))
    (exported,) = stereostyle.export(painted, tmp_path / "b.png")
    assert np.abs(np.array(Image.open(exported), int) - np.array(Image.open(direct))).max() <= 1
    Image.new("RGB", (4, 4)).save(tmp_path / "mine.png")
    with pytest.raises(StereoStyleError, match="did not paint it"):
        stereostyle.export(painted, tmp_path / "mine.png")


def test_h264_holds_every_frame_in_true_colour_at_any_size(tmp_path):
    shot = shots.write_shot(tmp_path, range(1, 6), size=(47, 81))
    with av.open(str(*stereostyle.export(shot, tmp_path / "a.mp4", layout="left", frame_rate=25))) as video:
        stream, frames = video.streams.video[0], [each.to_ndarray(format="rgb24") for each in video.decode(video=0)]
        assert (stream.codec_context.name, stream.average_rate, len(frames)) == ("h264", 25, 5)
    difference = frames[-1][:47, :81] / 255 - exr_files.srgb(shots.view(5, "left", size=(47, 81)).color[..., :3])
    assert np.abs(difference).mean() < 0.02
    assert np.abs(difference.mean((0, 1))).max() < 0.008


def test_a_still_wiggles_from_one_eye_to_the_other_and_back(tmp_path):
    clip = Image.open(*stereostyle.export(shots.write_shot(tmp_path, [1]), tmp_path / "a.webp", layout="wiggle"))
    assert clip.n_frames == 12
    for moment, place in ((0, 0), (3, 0.5), (6, 1), (9, 0.5)):
        clip.seek(moment)
        truth = exr_files.srgb(shots.view(1, place).color[..., :3])
        assert np.abs(np.array(clip.convert("RGB")) / 255 - truth).mean() < 0.015


def test_one_view_without_depth_says_what_it_lacks():
    with pytest.raises(StereoStyleError, match="no depth to make others from"):
        views_of(Frame({"": dataclasses.replace(shots.view(1, 0), depth=None)}), views=4)
