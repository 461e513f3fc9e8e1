import contextlib
import copy

import numpy as np
import pytest
import safetensors.torch
import stereostyle
import torch
import torch.nn.functional as F
from PIL import Image, ImageCms
from stereostyle import StereoStyleError
from stereostyle.catalog import find_style
from stereostyle.choices import Backbone
from stereostyle.io.pictures import read_picture
from stereostyle.jobs.measure import warp_error
from stereostyle.networks.masknet import MaskNet
from stereostyle.networks.shipped import shipped
from stereostyle.networks.style_file import load_style
from stereostyle.perception.vgg import VggFeatures
from stereostyle.perception.winograd import WinogradConv
from stereostyle.settings import Source
from stereostyle.training.clips import layered_clip
from stereostyle.training.content import Content
from stereostyle.training.mask_training import make_example, mask_loss, train_masknet
from stereostyle.training.palette import Palette

from tests import exr_files
from tests.core import shots


@pytest.fixture(autouse=True)
def few_swatches(monkeypatch):
    """Preparing the usual number would take longer than these runs do."""
    monkeypatch.setattr("stereostyle.training.swatches._COUNT", 4)


def test_training_moves_a_style_toward_its_painting(painting, vgg_folder, tmp_path):
    style = stereostyle.train(painting, tmp_path / "red.safetensors", steps=30, credit="Ours", vgg_folder=vgg_folder)
    assert (style.title, style.credit) == ("red", "Ours")
    assert {path.name for path in tmp_path.iterdir()} == {"red.png", "red.safetensors", "red.preview.jpg"}
    render = shots.write(tmp_path / "shot.exr", shots.frame(1, size=(96, 160)))
    distances, strongest_channels = [], []
    for name in ("starry-night", str(style.path)):
        (output,) = stereostyle.stylize(render, tmp_path / "out.exr", style=name)
        distances.append(stereostyle.measure(render, output, painting=painting).styled.style_distance)
        strongest_channels.append("RGB"[exr_files.eyes(output).mean((0, 1, 2)).argmax()])
    assert distances[1] < 0.85 * distances[0]
    assert strongest_channels[0] != "R" == strongest_channels[1]


@pytest.mark.parametrize("precision", ["full", "half"])
def test_training_from_scratch_on_a_folder_of_pictures(precision, painting, vgg_folder, tmp_path):
    style = stereostyle.train(
        painting, tmp_path / "a.safetensors", tmp_path, start="scratch", steps=1, precision=precision
    )
    assert np.std(Image.open(style.thumbnail)) > 0


def test_mistakes_stop_training_before_it_starts(painting, tmp_path):
    (tmp_path / "taken.safetensors").write_text("mine")
    (tmp_path / "empty").mkdir()
    for arguments, options, cause in [
        ((painting, tmp_path / "taken.safetensors"), {}, "already exists"),
        ((painting, tmp_path / "a.pth"), {}, "safetensors"),
        ((tmp_path / "taken.safetensors", tmp_path / "a.safetensors"), {}, "not a readable picture"),
        ((painting, tmp_path / "a.safetensors", tmp_path / "empty"), {}, "holds no pictures"),
        ((painting, tmp_path / "a.safetensors"), {"vgg_folder": tmp_path}, "not vgg16's weights"),
    ]:
        with pytest.raises(StereoStyleError, match=cause):
            stereostyle.train(*arguments, **options)
    assert (tmp_path / "taken.safetensors").read_text() == "mine"


def test_vgg19_is_read_by_torchvisions_layer_numbers(tmp_path):
    widths = {0: 4, 2: 4, 5: 6, 7: 6, 10: 8, 12: 8, 14: 8, 16: 9, 19: 10, 21: 10, 23: 10, 25: 11}
    tensors, inputs = {}, 3
    for index, outputs in widths.items():
        tensors |= {
            f"features.{index}.weight": torch.ones(outputs, inputs, 3, 3),
            f"features.{index}.bias": torch.ones(outputs),
        }
        inputs = outputs
    safetensors.torch.save_file(tensors, tmp_path / "model.safetensors")
    features = VggFeatures(tmp_path / "model.safetensors", Backbone.VGG19)(torch.rand(1, 3, 32, 32))
    assert [tuple(stage.shape[1:3]) for stage in features] == [(4, 32), (6, 16), (9, 8), (11, 4)]


@pytest.mark.parametrize("size", [(8, 8), (1, 5), (13, 22)])
def test_winograd_equals_convolution_both_ways(size):
    torch.manual_seed(0)
    weight, bias, features = torch.randn(7, 5, 3, 3), torch.randn(7), torch.randn(2, 5, *size, requires_grad=True)
    ours, theirs = WinogradConv(weight, bias)(features), F.conv2d(features, weight, bias, padding=1)
    assert torch.allclose(ours, theirs, atol=1e-3)
    gradients = [torch.autograd.grad(result.sin().sum(), features)[0] for result in (ours, theirs)]
    assert torch.allclose(*gradients, atol=1e-2)


def test_the_palette_gives_light_subjects_the_paintings_light_colours():
    light, dark = torch.tensor([0.9, 0.8, 0.2]), torch.tensor([0.0, 0.1, 0.4])
    painting = torch.cat([color[:, None, None].expand(3, 32, 32) for color in (light, dark)], 2)
    greys = torch.linspace(0, 1, 20)[:, None, None, None].expand(20, 3, 8, 8)
    palette = Palette(painting[None], greys)
    for grey, expected in ((greys[-1:], light), (greys[:1], dark)):
        assert torch.allclose(palette.match(palette.within_range(grey))[1].flatten(), expected, atol=0.25)


@pytest.mark.parametrize(("low", "high"), [(0.7, 0.95), (0.02, 0.25), (0, 1)], ids=["pale", "dark", "bold"])
def test_a_subject_is_brought_within_a_monochrome_paintings_range(low, high):
    torch.manual_seed(0)
    subjects = torch.rand(200, 3, 1, 1).expand(-1, -1, 8, 8)
    painting = torch.linspace(low, high, 32)[:, None, None, None].expand(-1, 3, 8, 8)
    fitted = Palette(painting, subjects).within_range(subjects)
    assert (fitted.amax(1) - fitted.amin(1)).max() < 0.01
    assert low - 0.08 < fitted.min() < fitted.max() < high + 0.08
    assert fitted.std() > 0.7 * painting.std()


@pytest.mark.parametrize("seed", range(6))
def test_training_pairs_have_true_correspondences(seed, tmp_path):
    random = np.random.default_rng(seed)
    content = Content([shots.write_shot(tmp_path, (1, 2), size=(80, 120))], Source())
    assert sorted(pair.stereo for pair in content.rendered_pairs) == [False, True, True]
    made = layered_clip(random, content.pictures, 96, 2, cutouts=2, stereo=seed % 2)
    for pair in (*made, *(pair.crop(random, 64) for pair in content.rendered_pairs)):
        for picture, other, link in zip(pair.pictures, pair.pictures[::-1], pair.links, strict=True):
            assert link.visible.float().mean() > 0.6
            assert warp_error(picture, other, link) < 3e-4
            assert not pair.stereo or link.offset[1].abs().max() < 0.01


def test_a_stopped_run_resumes_where_it_was(painting, vgg_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("stereostyle.jobs.train._SAVE_EVERY_SECONDS", 0)
    shot = shots.write(tmp_path / "shot.exr", shots.frame(1))
    options = {"steps": 4, "start": "udnie", "vgg_folder": vgg_folder}

    def steps_taken(stop_at=None, **changes):
        seen = []

        def progress(activity, done, total):
            seen.append(done)
            if done == stop_at:
                raise KeyboardInterrupt

        with contextlib.suppress(KeyboardInterrupt):
            stereostyle.train(painting, tmp_path / "a.safetensors", shot, progress=progress, **options | changes)
        return seen

    assert steps_taken(stop_at=3) == [0, 1, 2, 3]
    assert shots.shown([shots.frame(1)], style=str(tmp_path / "a.checkpoint.safetensors")).std() > 0
    assert steps_taken(stop_at=0, detail=2) == [0]
    assert steps_taken() == [2, 3, 4]
    assert [path.name for path in tmp_path.glob("a.*tensors")] == ["a.safetensors"]


def test_the_mask_network_learns(tmp_path):
    content = Content([shots.write(tmp_path / "shot.exr", shots.frame(1))], Source())
    network = load_style(find_style("udnie")).folded()
    examples = [make_example(np.random.default_rng(seed), content, network) for seed in range(4)]
    torch.manual_seed(0)
    untrained, briefly, bundled = (
        sum(mask_loss(masks, example).item() for example in examples)
        for masks in (
            MaskNet(),
            train_masknet(examples, 25),
            copy.deepcopy(shipped(MaskNet, torch.device("cpu"))).train(),
        )
    )
    assert max(briefly, bundled) < 0.9 * untrained


def test_a_picture_reads_the_same_however_it_was_saved(tmp_path):
    grey = np.add.outer(np.arange(32) * 4, np.arange(48) * 2).astype(np.uint8)
    image = Image.fromarray(grey)
    exif = Image.Exif()
    exif[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif, quality=98)
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    image.convert("RGBA").save(tmp_path / "profiled.png", icc_profile=profile)
    image.convert("CMYK").save(tmp_path / "print.tif")
    image.convert("P").save(tmp_path / "indexed.png")
    for path in tmp_path.iterdir():
        assert np.abs(read_picture(path) - grey[..., None] / 255).max() < 0.02, path.name
