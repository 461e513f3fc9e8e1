"""Other programs' files, and ours as other programs read them."""

import json
import random
import shutil
import subprocess

import numpy as np
import OpenEXR
import pytest
import stereostyle
from stereostyle import StereoStyleError
from stereostyle.io.output import read_record
from stereostyle.window import Window

from tests import exr_files
from tests.core import shots

SIZE = (96, 160)
FRAMES = [shots.frame(number, size=SIZE) for number in (1, 2)]


def write_shot(
    folder, change=lambda channels, eye: channels, passes=("color", "depth", "forward", "backward"), **header
):
    for frame in FRAMES:
        channels = {eye: change(own, eye) for eye, own in shots.nuke_channels(frame, passes).items()}
        shots.write_views(folder / f"shot.{frame.number}.exr", channels, **header)
    return folder / "shot.#.exr"


def painted(shot, **options):
    """The last frame's file."""
    return stereostyle.stylize(shot, shot.parent / "out.#.exr", **options)[-1]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return exr_files.eyes(painted(write_shot(tmp_path_factory.mktemp("clean"))))


def renamed(**names):
    def change(channels, eye):
        return {".".join(names.get(piece, piece) for piece in name.split(".")): p for name, p in channels.items()}

    return change


def with_depth(function):
    return lambda channels, eye: channels | {"depth.Z": function(channels["depth.Z"]).astype(np.float32)}


def as_distance(depth):
    y, x = np.mgrid[: SIZE[0], : SIZE[1]]
    return depth * np.sqrt(1 + ((x - 79.5) / 80) ** 2 + ((y - 47.5) / 80) ** 2)


def under(layer):
    return lambda channels, eye: {f"{layer}.{n}" if n in "RGBA" else n: p for n, p in channels.items()}


@pytest.mark.parametrize(
    ("change", "header", "options"),
    [
        (under("RGBA"), {}, {}),
        (under("C"), {}, {}),
        (under("hero"), {}, {}),
        (renamed(R="red", G="green", B="blue", A="alpha"), {}, {}),
        (lambda own, eye: {{"depth.Z": "VRayZDepth"}.get(n, n): p for n, p in own.items()}, {}, {}),
        (renamed(depth="cam", Z="R"), {}, {"depth_channel": "cam"}),
        (renamed(forward="to", backward="fro"), {}, {"forward_channel": "to", "backward_channel": "fro"}),
        (with_depth(np.reciprocal), {}, {"depth_kind": "inverse"}),
        (with_depth(as_distance), {}, {"depth_kind": "distance", "field_of_view": 90}),
        (with_depth(as_distance), {"CameraFov": 90.0}, {"depth_kind": "distance"}),
    ],
)
def test_other_names_and_kinds_give_the_same_painting(change, header, options, clean, tmp_path):
    result = painted(write_shot(tmp_path, change, **header), **options)
    assert np.abs(exr_files.eyes(result) - clean).mean() < 0.002
    assert read_record(result)["matched_by"] == {"eyes": "depth", "frames": "vectors"}


def test_tiles_and_passes_in_files_of_their_own(clean, tmp_path):
    tiles = OpenEXR.TileDescription()
    tiles.xSize = tiles.ySize = 32
    shot = write_shot(tmp_path, passes=["color"], tiles=tiles, type=OpenEXR.tiledimage)
    depth = write_shot(tmp_path / "z", lambda own, eye: {"Y": own["depth.Z"]})
    motion = write_shot(tmp_path / "mv", passes=["forward", "backward"])
    assert np.array_equal(exr_files.eyes(painted(shot, depth_from=str(depth), motion_from=str(motion))), clean)


def test_vectors_of_one_direction_are_enough(tmp_path):
    result = painted(write_shot(tmp_path, passes=["color", "depth", "forward"]), masks=True)
    assert read_record(result)["matched_by"]["frames"] == "vectors"
    assert exr_files.read(result)[1]["history.left.A"].mean() > 0.7


@pytest.mark.parametrize("sign", [1, -1])
def test_a_disparity_channel_is_read_with_either_sign(sign, tmp_path):
    def change(channels, eye):
        near = channels.pop("depth.Z") == shots.DISC_DEPTH
        across = np.where(near, shots.DISC_DISPARITY, shots.WALL_DISPARITY) * sign * (1 if eye == "left" else -1)
        return channels | {f"disparity{eye[0].upper()}.{c}": np.float32(across * (c == "x")) for c in "xy"}

    result = painted(write_shot(tmp_path, change))
    assert read_record(result)["matched_by"]["eyes"] == "disparity"
    assert exr_files.read(result)[1]["disparityL.x"][2, 2] == shots.WALL_DISPARITY


def test_passes_that_disagree_with_the_pictures_are_noticed(tmp_path):
    def change(channels, eye):
        wrong = {name: np.zeros_like(pixels) for name, pixels in channels.items() if "ward" in name}
        return channels | wrong | {"depth.Z": np.float32(np.random.default_rng(0).uniform(2, 3, SIZE))}

    shot = write_shot(tmp_path, change)
    written = stereostyle.stylize(shot, tmp_path / "out.#.exr")
    assert any("vectors disagree with the pictures: 2." in note for note in written.notes)
    assert np.median(exr_files.read(written[1])[1]["backward.left.u"]) == pytest.approx(-1.3, abs=0.15)
    assert read_record(painted(shot, geometry="passes"))["matched_by"]["frames"] == "vectors"


def test_depth_from_another_frame_is_noticed(tmp_path):
    y, x = np.mgrid[:96, :160]
    slope = {eye: shots.texture(x + (2 + y / 4) * (eye == "right"), y, 3) for eye in ("left", "right")}
    channels = {
        eye: dict(zip("RGB", np.float32(color).transpose(2, 0, 1), strict=True)) | {"Z": FRAMES[0].views[eye].depth}
        for eye, color in slope.items()
    }
    (result,) = stereostyle.stylize(shots.write_views(tmp_path / "a.exr", channels), tmp_path / "out.exr")
    assert read_record(result)["matched_by"]["eyes"] == "an estimate, since depth disagrees with the pictures"
    assert np.median(np.abs(exr_files.read(result)[1]["disparityL.x"] + 2 + y / 4)) < 0.3


def test_data_windows_may_differ_between_eyes_and_frames(tmp_path):
    display = (np.int32([0, 0]), np.int32([149, 95]))
    for frame in FRAMES:
        whole, cropped = [], []
        for eye, channels in shots.nuke_channels(frame).items():
            covered = channels["depth.Z"] == shots.DISC_DEPTH
            channels = {name: np.roll(pixels * covered, 20, 1) for name, pixels in channels.items()}
            rows, columns = np.nonzero(channels["A"])
            box = np.int32([columns.min(), rows.min()]), np.int32([columns.max(), rows.max()])
            header = {"name": eye, "view": eye, "displayWindow": display}
            cut = {n: p[box[0][1] : box[1][1] + 1, box[0][0] : box[1][0] + 1] for n, p in channels.items()}
            cropped.append((header | {"dataWindow": box}, cut))
            whole.append(
                (header | {"dataWindow": Window.sized(96, 156).corners}, {n: p[:, :156] for n, p in channels.items()})
            )
        exr_files.write(tmp_path / "cropped" / f"shot.{frame.number}.exr", *cropped)
        exr_files.write(tmp_path / "whole" / f"shot.{frame.number}.exr", *whole)
    rig = {"mode": "parallel", "lens": 36, "interocular": 5.5 * 2 / 150}
    small, large = (painted(tmp_path / name / "shot.#.exr", rig=rig) for name in ("cropped", "whole"))
    (left, top), (right, bottom) = exr_files.read(small)[0]["dataWindow"]
    assert right > 149
    assert bottom - top < 50
    assert np.abs(exr_files.eyes(small) - exr_files.eyes(large)[:, top : bottom + 1, left : right + 1]).max() < 0.004


def test_windows_cut_and_pad_to_the_same_pixels():
    chance = random.Random(0)

    def window():
        left, top = chance.randint(-9, 9), chance.randint(-9, 9)
        return Window(left, top, left + chance.randint(0, 9), top + chance.randint(0, 9))

    def numbered(at):
        y, x = np.mgrid[at.top : at.bottom + 1, at.left : at.right + 1]
        return x, y, 5000 + 100 * y + x

    for _ in range(200):
        source, target = window(), window()
        x, y, values = numbered(target)
        inside = (x >= source.left) & (x <= source.right) & (y >= source.top) & (y <= source.bottom)
        assert np.array_equal(source.moved(numbered(source)[2], target), values * inside)


ACESCG = np.array([[0.6131, 0.3395, 0.0474], [0.0702, 0.9164, 0.0134], [0.0206, 0.1096, 0.8698]])


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ({"chromaticities": (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)}, {}),
        ({"colorInteropID": "lin_ap1_scene"}, {}),
        ({}, {"primaries": "acescg"}),
    ],
)
def test_acescg_gets_the_same_look_and_stays_acescg(header, options, clean, tmp_path):
    def change(channels, eye):
        converted = np.float32(exr_files.stacked(channels, "", "RGB") @ ACESCG.T)
        return channels | {name: converted[..., index] for index, name in enumerate("RGB")}

    result = painted(write_shot(tmp_path, change, **header), **options)
    assert np.abs(exr_files.eyes(result) - clean @ ACESCG.T).mean() < 0.003
    assert set(header) <= set(exr_files.read(result)[0])


def test_wide_pixels_get_strokes_that_are_not_stretched(tmp_path):
    sky = {name: np.full((128, 96), level, np.float32) for name, level in zip("RGB", (0.2, 0.35, 0.7), strict=True)}
    exr_files.write(tmp_path / "wide.exr", ({"pixelAspectRatio": 2.0}, sky))
    exr_files.write(tmp_path / "square.exr", ({}, {name: np.tile(pixels, 2) for name, pixels in sky.items()}))
    wide, square = (
        stereostyle.stylize(tmp_path / f"{n}.exr", tmp_path / f"{n}-out.exr")[0] for n in ("wide", "square")
    )
    assert exr_files.read(wide)[0]["pixelAspectRatio"] == 2
    squeezed = exr_files.read(square)[1]["G"].reshape(128, 96, 2).mean(2)
    assert np.corrcoef(exr_files.read(wide)[1]["G"].ravel(), squeezed.ravel())[0, 1] > 0.95


def test_an_ambiguous_beauty_is_named(tmp_path):
    shot = write_shot(tmp_path, lambda own, eye: under("diffuse")(own, eye) | under("specular")(own, eye))
    with pytest.raises(StereoStyleError, match=r"diffuse, specular.*--layer"):
        painted(shot)
    assert painted(shot, layer="specular").exists()


def test_every_public_sample_is_painted_but_the_deep_one(test_data, tmp_path):
    refused = {}
    for index, path in enumerate(sorted((test_data / "exr").rglob("*.exr"))):
        try:
            options = {"strength": 0.5, "keep_layers": True, "stroke_size": 12}
            (output,) = stereostyle.stylize(path, tmp_path / f"{index}.exr", **options)
        except StereoStyleError as error:
            refused[path.name] = str(error).split(": ")[1]
            continue
        header, channels = exr_files.read(output)
        parts = OpenEXR.File(str(path), header_only=True).parts
        windows = np.array([part.header["dataWindow"] for part in parts])
        assert np.isfinite(channels["R"]).all()
        assert np.array_equal(header["dataWindow"], [windows[:, 0].min(0), windows[:, 1].max(0)])
        assert np.array_equal(header["displayWindow"], parts[0].header["displayWindow"])
    assert refused == {"representativeDeepImage.exr": "is a deep image. Flatten it first."}


def test_public_samples_that_hold_one_picture_read_alike(test_data):
    def read(name):
        return next(stereostyle.read_frames(test_data / "exr" / name)).views

    for first, second in [
        ("openexr-images/Beachball/multipart.0001.exr", "openexr-images/Beachball/singlepart.0001.exr"),
        ("gaffer/channelTestMultiViewPartPerLayer.exr", "gaffer/channelTestMultiViewPartPerView.exr"),
        ("gaffer/channelTestNukePartPerLayer.exr", "gaffer/channelTestNukeSinglePart.exr"),
    ]:
        for one, other in zip(read(first).values(), read(second).values(), strict=True):
            assert np.array_equal(one.color, other.color)
            assert np.array_equal(one.depth, other.depth)


def test_xyz_is_shown_like_rec709(test_data, tmp_path):
    folder = test_data / "exr" / "openexr-images" / "Chromaticities"
    files = [stereostyle.export(folder / f"{name}.exr", tmp_path / f"{name}.png")[0] for name in ("Rec709", "XYZ")]
    first, second = (next(stereostyle.read_frames(file)).views[""].color for file in files)
    assert np.abs(first - second).mean() < 0.002


@pytest.fixture
def layered(tmp_path):
    channels = {
        f"View Layer.{name}.{eye}.{c}": pixels
        for eye, view in FRAMES[0].views.items()
        for name, planes in shots.blender_passes(view).items()
        for c, pixels in planes.items()
    }
    ids = np.full(SIZE, 0x3F8ABCDE, np.uint32).view(np.float32)
    for eye in ("left", "right"):
        channels |= {f"View Layer.CryptoObject00.{eye}.{c}": ids if c in "rb" else ids * 0 + 0.5 for c in "rgba"}
        channels[f"View Layer.Mist.{eye}.Z"] = np.float16(np.random.default_rng(len(eye)).random(SIZE))
    (tmp_path / "names.json").write_text('{"Disc":"3f8abcde"}')
    header = {"multiView": ["left", "right"], "Camera": "Main", "cryptomatte/abc1234/name": "View Layer.CryptoObject"}
    exr_files.write(tmp_path / "in.exr", (header | {"cryptomatte/abc1234/manif_file": "names.json"}, channels))
    return tmp_path / "in.exr"


def test_kept_layers_are_unchanged_under_names_that_nuke_reads(layered, tmp_path):
    (output,) = stereostyle.stylize(layered, tmp_path / "out" / "a.exr", keep_layers=True, bits="half")
    ((attributes, channels),), before = exr_files.read_independently(output), exr_files.read(layered)[1]
    assert max(name.count(".") for name in channels) == 2
    for name in ("CryptoObject00.right.r", "CryptoObject00.left.g", "Mist.right.Z"):
        kept, original = channels[f"View_Layer_{name}"], before[f"View Layer.{name}"]
        assert kept.tobytes() == original.tobytes()
    assert attributes["cryptomatte/abc1234/name"] == "View_Layer_CryptoObject"
    assert json.loads(attributes["cryptomatte/abc1234/manifest"]) == {"Disc": "3f8abcde"}
    assert (attributes["Camera"], attributes["multiView"], channels["R"].dtype) == (
        "Main",
        ("left", "right"),
        np.float16,
    )
    (again,) = stereostyle.stylize(output, tmp_path / "b.exr", mattes=[{"object": "Disc", "strength": 0}])
    assert np.array_equal(exr_files.eyes(again), exr_files.eyes(output))


@pytest.mark.parametrize("compression", ["piz", "none", "dwaa"])
def test_many_parts_floats_and_the_other_sign(compression, layered, tmp_path):
    options = {"parts": "many", "bits": "float", "flip_disparity": True, "keep_layers": True}
    (output,) = stereostyle.stylize(layered, tmp_path / "a.exr", compression=compression, strength=0, **options)
    parts = {
        attributes["name"]: (attributes, channels) for attributes, channels in exr_files.read_independently(output)
    }
    assert next(iter(parts)) == "rgba.left"
    assert (parts["rgba.right"][0]["view"], parts["rgba.right"][0]["compression"]) == ("right", compression)
    disparity = parts["disparityL.left"][1]["disparityL.x"]
    assert (disparity.dtype, disparity[2, 2]) == (np.float32, pytest.approx(-shots.WALL_DISPARITY, abs=0.1))
    assert parts["View_Layer_CryptoObject00.left"][1]["View_Layer_CryptoObject00.r"].view(np.uint32).min() == 0x3F8ABCDE
    (frame,) = stereostyle.read_frames(output)
    assert np.allclose(frame.views["right"].color, FRAMES[0].views["right"].color, atol=0.03 * (compression == "dwaa"))
    assert np.array_equal(frame.views["right"].depth, FRAMES[0].views["right"].depth)


def test_lossy_compression_never_touches_kept_layers(layered, tmp_path):
    with pytest.raises(StereoStyleError, match="--parts many"):
        stereostyle.stylize(layered, tmp_path / "a.exr", compression="dwab", keep_layers=True)


def nodes_of(script):
    """As Tcl, which is what Nuke's scripts are, reads it. A file's name is substituted once more when it is used."""
    reader = """
proc unknown {kind body} {
  puts "node $kind"
  foreach {knob value} $body {puts "$knob [string map {\\n |} [expr {$knob eq "file" ? [subst $value] : $value}]]"}
}
fconfigure stdout -encoding utf-8
source -encoding utf-8 [lindex $argv 0]
"""
    (script.parent / "reader.tcl").write_text(reader)
    lines = subprocess.check_output(["tclsh", script.parent / "reader.tcl", script], encoding="utf-8")
    return [dict(line.split(" ", 1) for line in f"node {node}".splitlines()) for node in lines.split("node ")[1:]]


@pytest.mark.skipif(not shutil.which("tclsh"), reason="tclsh is not installed")
@pytest.mark.parametrize(("name", "read"), [("out.###.exr", "out.%03d.exr"), ("%V.#.exr", "%V.%01d.exr")])
def test_the_nuke_script_names_the_views_and_the_files(name, read, tmp_path):
    folder = tmp_path / 'Daniël [exit 3] $x "{a'
    stereostyle.stylize(write_shot(tmp_path), folder / name, strength=0)
    root, reader, viewer = nodes_of(stereostyle.nuke_script(folder / name, tmp_path / "shot.nk"))
    assert (root["views"], root["hero_view"], root["last_frame"]) == ("left #ff0000|right #00ff00", "left", "2")
    assert (reader["node"], reader["file"], reader["first"], viewer["node"]) == (
        "Read",
        f"{folder}/{read}",
        "1",
        "Viewer",
    )
    with pytest.raises(StereoStyleError, match="already exists"):
        stereostyle.nuke_script(folder / name, tmp_path / "shot.nk")
