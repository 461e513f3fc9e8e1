import numpy as np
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


def test_running_out_of_memory_falls_back_to_smaller_tiles(network):
    class Cramped(type(network)):
        def forward(self, picture, guide):
            if picture.shape[3] > 200:
                raise torch.OutOfMemoryError
            return super().forward(picture, guide)

    cramped, cpu = Cramped(), torch.device("cpu")
    cramped.load_state_dict(network.state_dict())
    picture, noise = torch.rand(3, 40, 300), NoiseField(cpu).on_screen((40, 300))
    whole, tiled = (Brush(each, cpu, torch.float32)(picture, noise) for each in (network, cramped))
    assert torch.allclose(whole, tiled, atol=1e-4)


def test_the_doubling_layer_equals_doubling_and_convolving():
    layer, features = DoublingConv(5, 3), torch.randn(2, 5, 6, 7)
    expected = F.conv2d(F.interpolate(features, scale_factor=2), layer.weight, layer.bias)
    assert torch.allclose(layer(features), expected, atol=1e-5)


def test_folding_the_norms_changes_nothing(network):
    picture, noise = torch.rand(1, 3, 112, 112), torch.randn(1, 4, 56, 56)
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


def test_a_style_of_the_first_release_opens_and_paints_as_it_did(tmp_path):
    shapes = {"stem": (32, 14, 3, 3), "down": (64, 32, 4, 4), "up": (32, 64, 3, 3)}
    shapes |= {f"blocks.{n}.{half}": (64, 64, 3, 3) for n in range(5) for half in ("first", "second")}
    random = np.random.default_rng(0)
    tensors = {"skip_gain": np.ones((32, 1, 1)), "head.weight": random.normal(0, 0.02, (12, 32, 3, 3))}
    tensors["head.bias"] = np.zeros(12)
    for name, shape in shapes.items():
        tensors[f"{name}.conv.weight"] = random.normal(0, 0.04, shape)
        tensors |= {
            f"{name}.{part}": random.uniform(0.2, 0.6, shape[0]) for part in ("gain", "bias", "mean", "variance")
        }
    metadata = {"format": "stereostyle-style", "format_version": "1", "architecture": "stylenet"}
    path = tmp_path / "old.safetensors"
    tensors = {name: torch.tensor(values).float() for name, values in tensors.items()}
    safetensors.torch.save_file(tensors, path, metadata | {"title": "Old", "credit": "", "training": "{}"})
    picture = shots.shown([shots.frame(1)], style=str(path), precision="full")[0]
    assert picture[20, 30].tolist() == pytest.approx((0.5301, 0.703, 0.3424), abs=1e-3)


@pytest.mark.parametrize("degrees", [0, 30, 90, 135])
def test_strokes_run_along_the_subjects_outlines(degrees):
    y, x = np.mgrid[:128, :128]
    across = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    stripes = 0.25 + 0.1 * np.sin((x * across[0] + y * across[1]) / 7)
    view = stereostyle.View(np.dstack([stripes * 0.5, stripes, stripes * 2]).astype(np.float32))
    one, other = (shots.shown([stereostyle.Frame({"": view})], "", seed=seed)[0].mean(2) for seed in (0, 1))
    # The stripes themselves cancel, and the strokes are left.
    down, right = np.gradient(one - other)
    assert np.var(right * across[0] + down * across[1]) > 1.8 * np.var(down * across[0] - right * across[1])


def test_bad_style_files_are_named(network, tmp_path):
    good = find_style("udnie").path.read_bytes()
    metadata = {
        "format": "stereostyle-style",
        "format_version": "1",
        "architecture": "combed",
        "title": "",
        "credit": "",
    }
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
    names = "calanque carceri composition-vii fuchun great-wave starry-night the-scream udnie"
    assert set(names.split()) == {style.name for style in stereostyle.styles()}
    assert all(style.credit and style.thumbnail.is_file() for style in stereostyle.styles())
