import dataclasses

import numpy as np
import pytest
import stereostyle
import torch
from stereostyle import Frame, StereoStyleError, View
from stereostyle.color.lattice import lattice, write_clf
from stereostyle.color.view import Srgb, view_transform
from stereostyle.settings import Source

from tests.core import shots
from tests.exr_files import srgb

CPU = torch.device("cpu")
ACES = {"ocio": "ocio://cg-config-v2.2.0_aces-v1.3_ocio-v2.4", "view": "ACES 1.0 - SDR Video"}


def painted(color, **options):
    (frame,) = stereostyle.stylize_frames([Frame({"": View(color)})], **options)
    return frame.views[""].color


def random_colors(seed=0):
    return torch.rand(3, 40, 50, generator=torch.Generator().manual_seed(seed))


def test_srgb_is_the_standard_curve_both_ways():
    linear = random_colors() ** 4
    assert np.allclose(Srgb().to_display(linear), srgb(linear.numpy()), atol=1e-4)
    assert torch.allclose(Srgb(2).to_linear(Srgb(2).to_display(linear / 4)), linear / 4, atol=1e-5)


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (5, 2), (338, 641)])
def test_any_size_comes_back(size):
    assert painted(np.full((*size, 3), 0.3, np.float32)).shape == (*size, 3)
    (frame,) = stereostyle.stylize_frames([shots.frame(1, size=size)])
    assert frame.views["right"].color.shape == (*size, 4)


@pytest.mark.parametrize("view", [{}, ACES])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_highlights_stay_bright_and_strength_zero_is_the_input(view, dtype):
    color = shots.view(1, "left").color.astype(dtype)
    color[10:14, 10:14, :3] = 50
    color[30, 30, 0] = -0.2
    result = painted(color, **view)
    assert result.dtype == dtype
    assert result[10:14, 10:14, :3].min() > (30 if view else 48.9)
    assert result[..., :3].max() <= 50.1
    assert np.array_equal(painted(color, strength=0, **view), color)
    assert np.allclose(painted(color, strength=0.001, **view), color, atol=0.02, rtol=0.01)


def test_a_sunlit_colour_does_not_stain_monochrome_paint_and_a_lamp_keeps_its_own():
    color = np.full((40, 80, 3), (1.8, 0.4, 0.1), np.float32)
    color[10:14, 10:14] = 20, 4, 1
    result = painted(color, style="carceri")
    assert np.ptp(srgb(result[:, 40:]), axis=2).mean() < 0.04
    assert np.abs(result[10:14, 10:14] - (20, 4, 1)).max() <= 1


def test_alpha_is_untouched_and_soft_edges_have_no_fringe():
    distance = np.hypot(*(np.mgrid[:160, :160] - 80))
    alpha = np.clip((60 - distance) / 8, 0, 1).astype(np.float32)[..., None]
    straight = np.float32([0.5, 0.45, 0.2])
    color = np.dstack([alpha * straight, alpha])
    color[2, 2, :3] = 0.7
    result = painted(color)
    assert np.array_equal(result[..., 3], color[..., 3])
    clear = alpha[..., 0] == 0
    assert np.array_equal(result[clear], color[clear])
    edge = (alpha[..., 0] > 0.05) & (alpha[..., 0] < 0.95)
    opaque = painted(np.broadcast_to(straight, (160, 160, 3)))
    assert np.abs(srgb(result[edge, :3] / alpha[edge]) - srgb(opaque[edge])).mean() < 0.01


def test_bad_pixels_do_not_spread():
    frames = [shots.frame(number, size=(64, 240)) for number in (1, 2, 3)]
    clean = list(stereostyle.stylize_frames(frames))[-1].views["right"].color
    for view in frames[1].views.values():
        for pixels in (view.color, view.depth, view.backward, view.forward):
            pixels[5, 5], pixels[9, 9], pixels[12, 3] = np.nan, np.inf, -np.inf
    results = list(stereostyle.stylize_frames(frames))
    assert all(np.isfinite(view.color[..., :3]).all() for frame in results for view in frame.views.values())
    assert np.abs(results[-1].views["right"].color - clean)[:, 80:].mean() < 0.002


def test_a_filmic_views_inverse_is_accurate_where_it_can_be_and_always_bounded():
    view = view_transform(Source(**ACES), CPU)
    reachable = view.to_display(random_colors() ** 3 * 4)
    assert (view.to_display(view.to_linear(reachable)) - reachable).abs().mean() < 0.004
    saturated = view.to_linear(random_colors().round())
    assert saturated.min() >= 0
    assert saturated.max() <= view.white * 1.001 < 20


def test_a_baked_view_reads_back_from_any_folder(tmp_path):
    path = tmp_path / "$HOME 100%PATH% 镜头" / "view.clf"
    write_clf(path, srgb(lattice() * [1, 0.5, 1]))
    linear = random_colors() ** 2
    shown = view_transform(Source(view=str(path), exposure=-1), CPU).to_display(linear)
    assert np.abs(shown.numpy() - srgb(linear.numpy() * np.array([0.5, 0.25, 0.5])[:, None, None])).max() < 0.004


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"view": "AgZ"}, "AgZ.*Choose from.*ACES"),
        ({"display": "Wall"}, "no display"),
        ({"ocio": "no.ocio"}, r"no\.ocio"),
    ],
)
def test_a_wrong_view_is_named(change, cause):
    with pytest.raises(StereoStyleError, match=cause):
        view_transform(dataclasses.replace(Source(**ACES), **change), CPU)
