"""The parts of Chen et al.'s paper, and Johnson's network."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import stereostyle
import torch
from stereostyle import StereoStyleError
from stereostyle.catalog import find_style
from stereostyle.geometry.correspondence import Correspondence
from stereostyle.geometry.splat import splat
from stereostyle.networks.brush import Brush
from stereostyle.networks.dispoccnet import DispOccNet
from stereostyle.networks.johnson import JohnsonNet
from stereostyle.networks.middle_domain import fused
from stereostyle.networks.shipped import shipped
from stereostyle.networks.style_file import load_style
from stereostyle.perception.chen_losses import warp_loss

from tests import exr_files
from tests.core import shots
from tests.core.shots import shown

ALL = torch.ones(1, 6, 16, dtype=torch.bool)


def shift(across):
    return torch.tensor([across, 0.0])[:, None, None].expand(2, 6, 16)


def errors(shot, folder, **options):
    stereostyle.stylize(shot, folder / "painted.####.exr", **options)
    return stereostyle.measure(shot, folder / "painted.####.exr").styled


def test_the_forward_warp_moves_pixels_and_marks_holes():
    image, sent = torch.rand(3, 6, 16), ALL.clone()
    sent[..., 8] = False
    moved, reached = splat(image, shift(2), sent)
    assert reached[0, 0].tolist() == [column not in (0, 1, 10) for column in range(16)]
    assert torch.allclose(moved, image.roll(2, 2) * reached, atol=1e-6)
    assert torch.allclose(
        splat(image, shift(0.25), ALL)[0][..., 1:], image[..., 1:].lerp(image[..., :-1], 0.25), atol=1e-6
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_forward_warp_keeps_a_constant_and_has_true_gradients(seed):
    torch.manual_seed(seed)
    image, offset = torch.rand(2, 6, 16), (torch.randint(-2, 3, (2, 6, 16)) + 0.2 + 0.6 * torch.rand(2, 6, 16))
    level, reached = splat(torch.full((1, 6, 16), 0.7), offset, ALL)
    assert torch.allclose(level[reached], torch.tensor(0.7))
    inputs, nudges = (image, offset), (torch.randn_like(image), torch.randn_like(offset))
    slope = torch.autograd.functional.jvp(lambda *both: splat(*both, ALL)[0], inputs, nudges)[1]
    ahead, behind = (splat(image + step * nudges[0], offset + step * nudges[1], ALL)[0] for step in (1e-3, -1e-3))
    assert torch.allclose(slope, (ahead - behind) / 2e-3, atol=0.01)


def test_the_middle_domain_averages_what_both_see_and_favours_neither_eye():
    left, right = torch.rand(2, 4, 6, 16)
    links = [Correspondence.from_offsets(shift(way), shift(-way)) for way in (-4, 4)]
    new_left, new_right = fused([left, right], links)
    assert torch.allclose(new_left[..., 4:], (left[..., 4:] + right[..., :-4]) / 2, atol=1e-6)
    assert warp_loss(new_left, new_right, links[0]) < 1e-10 < warp_loss(left, right, links[0])
    assert torch.equal(new_left[..., :4], left[..., :4])
    assert torch.equal(new_right[..., -4:], right[..., -4:])
    assert torch.allclose(fused([right, left], links[::-1])[0], new_right, atol=1e-6)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """Untrained, as an early pytorch/examples saved it."""
    torch.manual_seed(0)
    tensors = JohnsonNet().state_dict() | {"in1.running_mean": torch.zeros(32), "in1.running_var": torch.ones(32)}
    tensors["deconv3.conv2d.weight"] *= 100
    tensors["deconv3.conv2d.bias"] += 128
    path = tmp_path_factory.mktemp("johnson") / "mine.pth"
    torch.save(tensors, path, _use_new_zipfile_serialization=False)
    return path


def test_a_checkpoint_runs_under_every_method_and_each_is_steadier_than_the_last(checkpoint, tmp_path):
    shot = shots.write_shot(tmp_path, range(1, 4), size=(50, 82))
    alone, middle, locked = (
        errors(shot, tmp_path, style=str(checkpoint), method=method) for method in ("independent", "middle", "locked")
    )
    assert locked.stereo_error < middle.stereo_error < alone.stereo_error
    assert max(locked.temporal_error, middle.temporal_error) < alone.temporal_error


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    torch.save({"conv1.conv2d.weight": Trap()}, tmp_path / "trap.pth")
    torch.save({"weight": torch.ones(1)}, tmp_path / "other.pth")
    (tmp_path / "empty.pth").touch()
    (tmp_path / "text.pth").write_text("<html>Not found</html>")
    for name in ("trap.pth", "other.pth", "empty.pth", "text.pth"):
        with pytest.raises(StereoStyleError, match=f"{name}.*damaged"):
            shown([shots.frame(1)], style=str(tmp_path / name))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(("precision", "tolerance"), [(torch.float32, 0.001), (torch.bfloat16, 0.02)])
def test_a_published_network_paints_a_faint_picture_alike_when_it_is_made_quick(precision, tolerance, test_data):
    network = load_style(find_style(str(test_data / "baseline" / "mosaic.safetensors"))).requires_grad_(False)
    picture = torch.tensor(shots.view(1, "left", size=(192, 256)).color[..., :3]).permute(2, 0, 1) * 0.02 + 0.9
    quick = Brush(network, torch.device("cpu"), precision)(picture, picture)
    assert (quick - network(picture[None], picture)[0].clamp(0, 1)).std() < tolerance


def test_a_published_network_paints_as_its_layers_say(test_data):
    path = test_data / "baseline" / "mosaic.safetensors"
    tensors = {name: tensor.float() for name, tensor in safetensors.torch.load_file(path).items()}
    functional = torch.nn.functional

    def layer(x, conv, norm=None, stride=1):
        weight = tensors[f"{conv}.conv2d.weight"]
        x = functional.pad(x, (weight.shape[-1] // 2,) * 4, "reflect")
        x = functional.conv2d(x, weight, tensors[f"{conv}.conv2d.bias"], stride)
        return (
            functional.instance_norm(x, weight=tensors[f"{norm}.weight"], bias=tensors[f"{norm}.bias"]) if norm else x
        )

    frame = shots.frame(1)
    x = torch.tensor(exr_files.srgb(frame.views["left"].color[..., :3]) * 255).float().permute(2, 0, 1)[None]
    for number, stride in ((1, 1), (2, 2), (3, 2)):
        x = layer(x, f"conv{number}", f"in{number}", stride).relu()
    for block in (f"res{number}." for number in range(1, 6)):
        x = x + layer(layer(x, block + "conv1", block + "in1").relu(), block + "conv2", block + "in2")
    for number in (1, 2):
        x = layer(functional.interpolate(x, scale_factor=2), f"deconv{number}", f"in{number + 3}").relu()
    expected = (layer(x, "deconv3")[0].permute(1, 2, 0) / 255).clamp(0, 1).numpy()
    assert np.abs(shown([frame], style=str(path), method="independent", precision="full")[0] - expected).max() < 0.004


def test_middle_steadies_a_bundled_style_and_matches_in_chunks(tmp_path):
    shot = shots.write_shot(tmp_path, range(8, 21), size=(32, 48))
    alone, middle = (errors(shot, tmp_path, method=method) for method in ("independent", "middle"))
    assert middle.stereo_error < alone.stereo_error / 2
    assert middle.temporal_error < alone.temporal_error / 2
    (chunk,) = stereostyle.stylize(shot, tmp_path / "chunk.####.exr", "19", method="middle")
    assert np.abs(exr_files.eyes(chunk) - exr_files.eyes(tmp_path / "painted.0019.exr")).max() < 1e-3


def test_optimize_paints_from_a_picture_and_its_losses_bind_eyes_and_frames(vgg_folder, tmp_path):
    painting = find_style("great-wave").thumbnail
    options = {"method": "optimize", "style": str(painting), "iterations": 16, "vgg_folder": vgg_folder}
    shot = shots.write_shot(tmp_path, (2, 3), size=(32, 48))
    joint = errors(shot, tmp_path, **options)
    figures = stereostyle.measure(shot, tmp_path / "painted.####.exr", painting=painting, vgg_folder=vgg_folder)
    assert figures.styled.style_distance < figures.render.style_distance / 1.5
    for frame in stereostyle.read_frames(shot):
        views = {}
        for eye, view in frame.views.items():
            (result,) = stereostyle.stylize_frames([stereostyle.Frame({"": view})], **options)
            views[eye] = result.views[""]
        shots.write(tmp_path / f"alone.{frame.number:04d}.exr", dataclasses.replace(frame, views=views))
    alone = stereostyle.measure(shot, tmp_path / "alone.####.exr").styled
    assert joint.stereo_error < alone.stereo_error / 2
    assert joint.temporal_error < alone.temporal_error / 2


def test_optimize_and_the_networks_each_say_what_style_they_take(painting):
    with pytest.raises(StereoStyleError, match="takes the painting itself"):
        shown([shots.frame(1)], method="optimize")
    with pytest.raises(StereoStyleError, match="Train a style from it"):
        shown([shots.frame(1)], style=str(painting))


def test_dispoccnet_is_tuned_together_with_a_style(painting, vgg_folder, tmp_path):
    options = {"recipe": "chen", "start": "udnie", "steps": 4, "vgg_folder": vgg_folder, "tune_estimator": True}
    stereostyle.train(painting, tmp_path / "red.safetensors", painting, **options)
    tuned, cpu = tmp_path / "red.estimator.safetensors", torch.device("cpu")
    before, after = (shipped(DispOccNet, cpu, weights).features.head.weight for weights in (None, tuned))
    assert 0 < (after - before).abs().max() < 0.01
    (frame,) = stereostyle.stylize_frames([shots.frame(1, size=(96, 160))], geometry="estimate", estimator=str(tuned))
    assert np.median(frame.views["left"].disparity[..., 0]) == pytest.approx(shots.WALL_DISPARITY, abs=0.3)


def test_joint_training_lowers_the_disparity_loss(checkpoint, painting, vgg_folder, tmp_path):
    shot = shots.write_shot(tmp_path, (1, 2), size=(64, 96))
    options = {"recipe": "chen", "start": checkpoint, "steps": 6, "stability": 100, "painting_size": 96}
    tuned = stereostyle.train(painting, tmp_path / "tuned.safetensors", shot, vgg_folder=vgg_folder, **options)
    before, after = (errors(shot, tmp_path, style=str(path), method="independent") for path in (checkpoint, tuned.path))
    assert after.stereo_error < before.stereo_error
    assert after.temporal_error < before.temporal_error
