"""Every setting, defined once. The command, the panel and the EXR header derive from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .choices import (
    Backbone,
    Bits,
    Compression,
    DepthKind,
    ExrParts,
    Eye,
    FlowName,
    Geometry,
    Inpainting,
    Layout,
    MethodName,
    Packing,
    Precision,
    Primaries,
    Quilt,
    RecipeName,
    Scheduler,
    Strokes,
)
from .errors import StereoStyleError
from .options import Checked, option, options_of
from .timeline import parse_keys, value_at

PLAIN_VIEW = "sRGB"
SCRATCH = "scratch"
NEAREST = "nearest"
FINEST_STROKES = 0.25
# The settings that a Blender scene holds. It supplies the rest too: its range, layers, view transform and camera.
SCENE_OPTIONS = (
    *("style", "method", "strength", "stroke_size", "keep_colors", "seed", "hero", "temporal"),
    *("beauty", "masks", "keep_layers", "bits", "compression", "iterations", "device", "precision", "packing"),
)
CRYPTOMATTE_KINDS = ("object", "material", "asset")


@dataclass(frozen=True, kw_only=True)
class Compute(Checked):
    device: str = option("auto", "Where the networks run: auto, cpu, mps, cuda or cuda:N.")
    precision: Precision = option(
        Precision.AUTO, "Arithmetic in the networks. auto is half on a GPU or a CPU with bfloat16, else full."
    )


@dataclass(frozen=True, kw_only=True)
class Passes(Checked):
    """Where depth, disparity and motion come from."""

    geometry: Geometry = option(
        Geometry.AUTO,
        "auto uses passes that agree with the pictures, and estimates the rest. "
        "passes trusts them and never estimates. estimate ignores them.",
    )
    passes: str | None = option(None, "A file or pattern to take depth and motion from, instead of the input.")
    depth_from: str | None = option(None, "An EXR or picture, or a pattern, that holds the depth.")
    depth_channel: str | None = option(None, "The depth's channel or layer, if its name is not a usual one.")
    depth_kind: DepthKind = option(
        DepthKind.PLANAR, "planar is Z. distance is measured along each ray. inverse is 1/Z, as from Nuke."
    )
    field_of_view: float | None = option(
        None, "Degrees across the frame, for depth as distance. Default: the header's CameraFov.", 0.01, 179
    )
    disparity_from: str | None = option(None, "An EXR or picture, or a pattern, that holds the disparity.")
    disparity_channel: str | None = option(None, "A layer of disparity, to use in place of depth.")
    disparity_scale: float = option(1.0, "Pixels for each unit of the disparity.", -1e6, 1e6)
    motion_from: str | None = option(None, "An EXR or pattern that holds the motion.")
    forward_channel: str | None = option(None, "The layer of vectors to the next frame, with y up.")
    backward_channel: str | None = option(None, "The layer of vectors to the previous frame, with y up.")
    motion_scale: float = option(1.0, "Pixels for each unit of the vectors.", -1e6, 1e6)
    flow: FlowName = option(FlowName.NETWORK, "What estimates motion: the flow sub-network, or the quicker OpenCV DIS.")
    estimator: str | None = option(None, "Weights of DispOccNet to use instead of the bundled ones.")


@dataclass(frozen=True, kw_only=True)
class Source(Passes):
    """How to read a render, and how a viewer sees it."""

    layer: str | None = option(None, "The view layer or colour layer to read, when the file holds several.")
    packing: Packing = option(Packing.NONE, "How both eyes share one picture. The left eye is left, or on top.")
    primaries: Primaries = option(
        Primaries.AUTO, "The input's primaries, under the view sRGB. auto is the header's, else rec709."
    )
    shot_range: str | None = option(
        None, "The whole shot, as 1001-1100 or 1001-1099x2. Default: the add-on's stamp, else the frames on disk."
    )
    view: str = option(
        PLAIN_VIEW, "The view transform that the result is seen under: sRGB, an OpenColorIO view, or a LUT file."
    )
    ocio: str | None = option(None, "The OpenColorIO config that holds the view. Default: $OCIO, else ACES.")
    display: str | None = option(None, "The OpenColorIO display. Default: the config's.")
    look: str | None = option(None, "An OpenColorIO look, applied before the view.")
    exposure: float = option(0.0, "The viewer's exposure, in stops.", -32, 32)
    # Fields of rig.Rig. They override the stamp; with neither, the rig is fitted to each frame.
    rig: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.primaries != Primaries.AUTO and not self.has_plain_view:
            raise StereoStyleError("primaries: OpenColorIO takes the input as its scene_linear space. Leave it out.")

    @property
    def has_plain_view(self) -> bool:
        return self.view == PLAIN_VIEW and not (self.ocio or self.look)


@dataclass(frozen=True, kw_only=True)
class Viewpoints(Checked):
    """Views that no camera rendered."""

    views: int | None = option(None, "Make this many views, from left to right, in place of the input's.", 2, 100)
    spread: float = option(
        1.0, "How far apart the first and last view are, as a multiple of the eyes' distance.", 0, 20
    )
    screen_depth: float | None = option(None, "The distance that has no parallax. Default: the rig's.", 1e-6, 1e10)
    parallax_shift: float = option(0.0, "Moves everything behind the screen, in percent of the width.", -25, 25)
    inpaint: Inpainting = option(Inpainting.BACKGROUND, "What fills the parts of a new view that no eye saw.")


@dataclass(frozen=True, kw_only=True)
class ExrOutput(Checked):
    bits: Bits = option(Bits.SAME, "The type of colour, motion and disparity. same keeps the colour's own.")
    compression: Compression = option(Compression.ZIP, "dwaa and dwab are lossy, for colour only.")
    parts: ExrParts = option(ExrParts.ONE, "many gives each layer of each view a part. Blender 4.5 reads only one.")
    flip_disparity: bool = option(False, "Write disparity with the opposite sign.")
    keep_layers: bool = option(False, "Also write the input's other layers and Cryptomatte, unchanged.")


@dataclass(frozen=True, kw_only=True)
class Screen(Checked):
    """Output as ordinary pictures or video."""

    layout: Layout | None = option(None, "How the views share a picture. Default: as they came, else side_by_side.")
    quilt: Quilt = option(Quilt.PORTRAIT, "The Looking Glass display that a quilt is for.")
    sixteen_bit: bool = option(False, "Write PNG in 16 bits, as is done anyway for 16-bit input.")
    frame_rate: float | None = option(None, "Of video. Default: the input's, else 24.", 0.1, 1000)


@dataclass(frozen=True, kw_only=True)
class ExportSettings(Screen, Viewpoints, Source, Compute):
    pass


@dataclass(frozen=True, kw_only=True)
class Judge(Checked):
    """Which VGG scores content and style, and where it comes from."""

    vgg: Backbone = option(Backbone.VGG16, "The network that judges content and style.")
    vgg_folder: Path | None = option(None, "A folder with VGG's model.safetensors, to use instead of downloading it.")
    download: bool = option(True, "Fetch VGG from huggingface.co if it is not in the cache yet (about 530 MB, once).")


@dataclass(frozen=True, kw_only=True)
class Matte(Checked):
    """A part of the picture that is painted in its own way. Given several sources, it is what they have in common."""

    object: str | None = option(None, "Cryptomatte object names. Commas separate them, and * matches anything.")
    material: str | None = option(None, "Cryptomatte material names. Commas separate them, and * matches anything.")
    asset: str | None = option(None, "Cryptomatte asset names. Commas separate them, and * matches anything.")
    channel: str | None = option(None, "A channel or pass of the render, such as an AOV, or of the matte's file.")
    file: str | None = option(None, "A picture or a pattern of pictures, white where the matte is.")
    near: float | None = option(None, "The distance at which a depth range starts.", 0, 1e9)
    far: float | None = option(None, "The distance at which a depth range ends.", 0, 1e9)
    softness: float = option(0.0, "How far beyond its ends a depth range fades out.", 0, 1e9)
    invert: bool = option(False, "Take everything else instead.")
    strength: float = option(1.0, "How much paint the matte gets, as a share of the main strength.", 0, 1)
    style: str | None = option(None, "A style for the matte alone.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.picked or self.channel or self.file or self.has_depth_range):
            raise StereoStyleError(
                "A matte covers nothing. Give its object, material, asset, channel, file, near or far."
            )
        if self.far is not None and self.far < (self.near or 0):
            raise StereoStyleError(f"A matte's near ({self.near:g}) is beyond its far ({self.far:g}). Swap them.")

    @classmethod
    def of(cls, fields: "Matte | Mapping[str, Any]") -> "Matte":
        if isinstance(fields, Matte):
            return fields
        known = [entry.name for entry in options_of(cls)]
        if unknown := [name for name in fields if name not in known]:
            raise StereoStyleError(f"A matte has no setting {unknown[0]!r}. Choose from: {', '.join(known)}.")
        return cls(**fields)

    @property
    def picked(self) -> dict[str, str]:
        """The names to take from each kind of Cryptomatte."""
        return {kind: names for kind in CRYPTOMATTE_KINDS if (names := getattr(self, kind))}

    @property
    def has_depth_range(self) -> bool:
        return self.near is not None or self.far is not None


@dataclass(frozen=True, kw_only=True)
class Settings(Judge, ExrOutput, ExportSettings):
    style: str = option(
        "starry-night",
        "A bundled style's name, a style file or a pytorch/examples checkpoint. For optimize, a picture.",
    )
    method: MethodName = option(
        MethodName.LOCKED,
        "locked holds paint to surfaces between eyes and frames. independent paints each picture alone. "
        "middle and optimize are the methods of Chen et al., and reproject that of Kohli et al.",
    )
    strength: float = option(1.0, "How much paint covers the render, from 0 (none) to 1.", 0, 1)
    strength_keys: str | None = option(None, "Strength by frame, as 1001:0,1024:1, in place of the one value.")
    stroke_size: float = option(
        0.0,
        "Stroke size relative to the frame: 1 is the style's own at 1920 pixels, and 2 twice that. "
        "0 suits it to the render's full resolution.",
        0,
        16,
    )
    keep_colors: float = option(0.0, "How far the render's own colours replace the painting's, from 0 to 1.", 0, 1)
    seed: int = option(0, "Another seed gives other strokes in the same style.", 0, 2**31 - 1)
    hero: Eye = option(Eye.LEFT, "The eye that is painted as if alone and is the file's default view: the 2D release.")
    temporal: bool = option(True, "Carry paint from frame to frame along the render's motion.")
    beauty: bool = option(False, "Also write the unpainted render, as the layer beauty.")
    masks: bool = option(False, "Also write the layers occlusion and history.")
    iterations: int = option(100, "How many steps optimize takes for a frame that it starts afresh.", 1, 100_000)
    # Later ones lie over earlier ones. Each may be given as a mapping of its fields.
    mattes: Sequence[Matte] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "mattes", tuple(map(Matte.of, self.mattes)))
        if 0 < self.stroke_size < FINEST_STROKES:
            raise StereoStyleError(
                f"stroke_size: {self.stroke_size:g} is too fine. Give {FINEST_STROKES} or more, or 0."
            )
        if self.strength_keys and not all(0 <= value <= 1 for value in parse_keys(self.strength_keys).values()):
            raise StereoStyleError("strength_keys: a strength is out of range. Give 0 to 1.")
        if self.keep_layers and self.views:
            raise StereoStyleError("keep_layers: new views have no layers to keep. Leave it or views out.")
        if self.keep_layers and self.compression.startswith("dwa") and self.parts == ExrParts.ONE:
            raise StereoStyleError(f"compression: {self.compression} would change the kept layers. Add --parts many.")

    @property
    def remembers(self) -> bool:
        """Whether a frame's paint depends on earlier frames."""
        return self.temporal and self.method not in (MethodName.INDEPENDENT, MethodName.REPROJECT)

    @property
    def styles(self) -> list[str]:
        return list(dict.fromkeys([self.style, *(matte.style for matte in self.mattes if matte.style)]))

    def strength_at(self, frame: int) -> float:
        return value_at(parse_keys(self.strength_keys), frame) if self.strength_keys else self.strength


@dataclass(frozen=True, kw_only=True)
class FarmSettings(Checked):
    scheduler: Scheduler = option(Scheduler.OPENJD, "What will run the job.")
    chunk: int = option(
        24, "Frames for each painting task. Fewer waste more on the earlier frames that each needs.", 1, 1e6
    )
    render_chunk: int = option(4, "Frames for each rendering task.", 1, 1e6)
    blender: str = option("blender", "Blender's executable on the nodes.")
    command: str = option("stereostyle", "StereoStyle's executable on the nodes.")
    scene: str | None = option(None, "The .blend file's scene. Default: the active one.")


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Judge, Compute):
    minutes: float = option(2.5, "How long to train, after about 20 seconds of preparation.", 0.001, 100_000)
    steps: int | None = option(None, "Train for this many steps instead of for a time.", 1, 1e9)
    start: str = option(
        NEAREST, "The style to start from, 'nearest' of the bundled ones, or 'scratch', which needs 2000 steps or more."
    )
    painting_size: int = option(600, "The painting's short side in pixels. Larger gives larger strokes.", 64, 2048)
    style_weight: float = option(1.2, "How far the painting wins over the subject.", 0.01, 100)
    follow_form: float = option(1.0, "How firmly strokes run along the subject's outlines.", 0, 100)
    detail: float = option(1.0, "How firmly faces and small things stay readable.", 0, 100)
    variety: float = option(0.0, "How freely all of the painting's colours are used on a plain subject, 0 to 1.", 0, 1)
    calm: float = option(0.2, "How far the subject's plain parts get the painting's plain parts, 0 to 1.", 0, 1)
    strokes: Strokes = option(Strokes.SAME, "fine suits brushwork and broad suits large shapes. same is the start's.")
    stability: float = option(0.6, "How firmly strokes hold still between eyes and frames.", 0, 100)
    recipe: RecipeName = option(
        RecipeName.STEREOSTYLE, "chen tunes a trained network for the method middle, as Chen et al. do."
    )
    tune_estimator: bool = option(
        False, "With the recipe chen, tune DispOccNet too, and write it beside the style for --estimator."
    )
    title: str | None = option(None, "The style's title. Default: the image's name.")
    credit: str = option("", "The painter, date and terms, stored in the style file.")
