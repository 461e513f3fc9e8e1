"""Every setting, defined once. The command, the panel and the EXR header derive from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from .options import Checked, option

PLAIN_VIEW = "sRGB"
SCRATCH = "scratch"


class MethodName(StrEnum):
    LOCKED = "locked"
    INDEPENDENT = "independent"


class Precision(StrEnum):
    AUTO = "auto"
    FULL = "full"
    HALF = "half"


class Backbone(StrEnum):
    VGG16 = "vgg16"
    VGG19 = "vgg19"


class Layout(StrEnum):
    """A way to show a stereo frame on a flat screen."""

    LEFT = "left"
    RIGHT = "right"
    SIDE_BY_SIDE = "side_by_side"
    ANAGLYPH = "anaglyph"


@dataclass(frozen=True, kw_only=True)
class Compute(Checked):
    device: str = option("auto", "Where the networks run: auto, cpu, mps, cuda or cuda:N.")
    precision: Precision = option(
        Precision.AUTO, "Arithmetic in the networks. auto is half on a GPU or a CPU with bfloat16, else full."
    )


@dataclass(frozen=True, kw_only=True)
class Source(Checked):
    """How to read a render, and how a viewer sees it."""

    layer: str | None = option(None, "The view layer to read, when the file holds several.")
    passes: str | None = option(None, "A file or pattern to take depth and motion from, instead of the input.")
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
    # Fields of geometry.rig.Rig. They override the stamp; with neither, the rig is fitted to each frame.
    rig: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Settings(Source, Compute):
    style: str = option("starry-night", "A bundled style's name, or a style file.")
    method: MethodName = option(
        MethodName.LOCKED,
        "locked holds paint to surfaces between eyes and frames. independent paints each picture alone.",
    )
    strength: float = option(1.0, "How much paint covers the render, from 0 (none) to 1.", 0, 1)
    temporal: bool = option(True, "Carry paint from frame to frame along the render's motion.")

    @property
    def remembers(self) -> bool:
        """Whether a frame's paint depends on earlier frames."""
        return self.temporal and self.method != MethodName.INDEPENDENT


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Compute):
    minutes: float = option(5.0, "How long to train.", 0.001, 100_000)
    steps: int | None = option(None, "Train for this many steps instead of for a time.", 1, 1e9)
    start: str = option("starry-night", "The style to start from, or 'scratch', which needs 2000 steps or more.")
    painting_size: int = option(600, "The painting's short side in pixels. Larger gives larger strokes.", 64, 2048)
    style_weight: float = option(0.7, "How far the painting wins over the subject.", 0.01, 100)
    stability: float = option(1.0, "How firmly strokes hold still when the picture moves.", 0, 100)
    title: str | None = option(None, "The style's title. Default: the image's name.")
    credit: str = option("", "The painter, date and terms, stored in the style file.")
    vgg: Backbone = option(Backbone.VGG16, "The network that judges content and style.")
    vgg_folder: Path | None = option(None, "A folder with VGG's model.safetensors, to use instead of downloading it.")
    download: bool = option(True, "Fetch VGG from huggingface.co if it is not in the cache yet (about 530 MB, once).")
