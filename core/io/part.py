"""What a file holds for one frame, whatever its format."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..window import Window

# In the header of a picture or a video: the value that is white in the file, and that its planes are divided by.
WHITE_LEVEL = "whiteLevel"


@dataclass(frozen=True)
class Part:
    # EXR attributes.
    header: dict[str, Any]
    channel_names: list[str]
    # Empty when only the header was read.
    pixels: dict[str, NDArray[Any]]

    @property
    def window(self) -> Window:
        return Window.of(self.header["dataWindow"])

    @classmethod
    def of_picture(cls, size: tuple[int, int], names: str, pixels: NDArray[Any] | None, **header: Any) -> "Part":
        """`pixels` are (H, W, C)."""
        corners = Window.sized(*size).corners
        planes = {} if pixels is None else {name: pixels[..., index] for index, name in enumerate(names)}
        return cls({"dataWindow": corners, "displayWindow": corners, **header}, list(names), planes)
