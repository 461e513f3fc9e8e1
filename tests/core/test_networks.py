import pytest
import safetensors.torch
import stereostyle
import torch
import torch.nn.functional as F
from stereostyle import StereoStyleError
from stereostyle.catalog import find_style
from stereostyle.networks.brush import Brush
from stereostyle.networks.layers import DoublingConv
from stereostyle.networks.noise import NoiseField
from stereostyle.networks.style_file import load_style, save_style
from stereostyle.tensors import to_tensor

from tests.core import shots

CPU = torch.device("cpu")
DEVICES = ["cpu"] + ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available()


@pytest.fixture(scope="module")
def network():
    return load_style(find_style("starry-night"))


@pytest.fixture(scope="module")
def subject():
    picture = to_tensor(shots.view(0, "left", size=(101, 163), flat=True).color[..., :3], CPU)
    noise = NoiseField(CPU)
    return picture, noise.at(noise.screen_positions((101, 163)))


def test_tiles_equal_the_whole(network, subject):
    whole, tiled = (Brush(network, CPU, torch.float32, side)(*subject) for side in (4096, 50))
    assert (whole - tiled).abs().max() < 1e-4


def test_the_doubling_layer_equals_doubling_and_convolving():
    layer, features = DoublingConv(5, 3), torch.randn(2, 5, 6, 7)
    expected = F.conv2d(F.interpolate(features, scale_factor=2), layer.weight, layer.bias)
    assert torch.allclose(layer(features), expected, atol=1e-5)


def test_folding_the_norms_changes_nothing(network):
    picture, noise = torch.rand(1, 3, 112, 112), torch.randn(1, 2, 56, 56)
    assert torch.allclose(network(picture, noise), network.folded()(picture, noise), atol=1e-4)


@pytest.mark.parametrize("device", DEVICES)
def test_half_precision_paints_the_same_picture(device):
    frames = [shots.frame(number) for number in (1, 2)]
    full, half = (
        list(stereostyle.stylize_frames(frames, **options))[-1].views["right"].color
        for options in ({"device": "cpu", "precision": "full"}, {"device": device, "precision": "half"})
    )
    assert 0 < abs(full - half).mean() < 0.01


@pytest.mark.parametrize("apart", [0, 3, 12, 500])
def test_mixed_noise_keeps_its_strength(apart):
    noise = NoiseField(CPU)
    here = noise.screen_positions((1200, 1200))
    assert noise.mix(here, here + apart, 0.5).std((1, 2)).tolist() == pytest.approx([1, 1], abs=0.05)


def test_a_style_file_keeps_its_weights_and_credit(network, tmp_path):
    path = tmp_path / "mine.safetensors"
    save_style(path, network, "Nächtliche 'Studie'", 'A "painter"\n1900', "{}")
    style = find_style(str(path))
    assert (style.title, style.credit) == ("Nächtliche 'Studie'", 'A "painter"\n1900')
    assert all(map(torch.equal, load_style(style).state_dict().values(), network.state_dict().values()))


def test_bad_style_files_are_named(network, tmp_path):
    good = find_style("udnie").path.read_bytes()
    metadata = {"format": "stereostyle-style", "format_version": "1", "title": "", "credit": ""}
    not_numbers = {name: torch.full_like(tensor, torch.nan) for name, tensor in network.state_dict().items()}
    for data, cause in [
        (b"", "not a style file"),
        (b"\xff" * 4000, "not a style file"),
        (safetensors.torch.save({"x": torch.ones(1)}), "not a style file"),
        (good[: len(good) // 2], "damaged"),
        (safetensors.torch.save({"x": torch.ones(1)}, metadata), "damaged"),
        (safetensors.torch.save(not_numbers, metadata), "damaged"),
        (safetensors.torch.save({}, metadata | {"format_version": "2"}), "newer"),
    ]:
        (tmp_path / "bad.safetensors").write_bytes(data)
        with pytest.raises(StereoStyleError, match=rf"bad\.safetensors.*{cause}"):
            load_style(find_style(str(tmp_path / "bad.safetensors")))


def test_bundled_styles_have_credits_and_thumbnails():
    assert {"starry-night", "udnie"} <= {style.name for style in stereostyle.styles()}
    assert all(style.credit and style.thumbnail.is_file() for style in stereostyle.styles())
