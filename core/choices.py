"""The settings' lists of choices. Blender saves a choice as its position, so they only ever grow at the end."""

from enum import StrEnum


class MethodName(StrEnum):
    LOCKED = "locked"
    INDEPENDENT = "independent"
    MIDDLE = "middle"
    OPTIMIZE = "optimize"
    REPROJECT = "reproject"


class Eye(StrEnum):
    LEFT = "left"
    RIGHT = "right"


class Strokes(StrEnum):
    SAME = "same"
    FINE = "fine"
    BROAD = "broad"


class RecipeName(StrEnum):
    STEREOSTYLE = "stereostyle"
    CHEN = "chen"


class Precision(StrEnum):
    AUTO = "auto"
    FULL = "full"
    HALF = "half"


class Backbone(StrEnum):
    VGG16 = "vgg16"
    VGG19 = "vgg19"


class Layout(StrEnum):
    """A way to show a frame's views as one picture."""

    LEFT = "left"
    RIGHT = "right"
    SIDE_BY_SIDE = "side_by_side"
    ANAGLYPH = "anaglyph"
    TOP_BOTTOM = "top_bottom"
    WIGGLE = "wiggle"
    QUILT = "quilt"


class Quilt(StrEnum):
    """Looking Glass displays."""

    PORTRAIT = "portrait"
    GO = "go"
    LANDSCAPE = "landscape"


class Packing(StrEnum):
    NONE = "none"
    SIDE_BY_SIDE = "side_by_side"
    TOP_BOTTOM = "top_bottom"
    HALF_SIDE_BY_SIDE = "half_side_by_side"
    HALF_TOP_BOTTOM = "half_top_bottom"


class Primaries(StrEnum):
    AUTO = "auto"
    REC709 = "rec709"
    ACESCG = "acescg"
    ACES = "aces"
    REC2020 = "rec2020"
    P3 = "p3"


class Geometry(StrEnum):
    AUTO = "auto"
    PASSES = "passes"
    ESTIMATE = "estimate"


class DepthKind(StrEnum):
    PLANAR = "planar"
    DISTANCE = "distance"
    INVERSE = "inverse"


class FlowName(StrEnum):
    DIS = "dis"
    NETWORK = "network"


class Inpainting(StrEnum):
    BACKGROUND = "background"
    TELEA = "telea"


class Bits(StrEnum):
    SAME = "same"
    HALF = "half"
    FLOAT = "float"


class Compression(StrEnum):
    ZIP = "zip"
    ZIPS = "zips"
    PIZ = "piz"
    RLE = "rle"
    NONE = "none"
    DWAA = "dwaa"
    DWAB = "dwab"


class ExrParts(StrEnum):
    ONE = "one"
    MANY = "many"


class Scheduler(StrEnum):
    OPENJD = "openjd"
    SLURM = "slurm"
    FLAMENCO = "flamenco"
