"""Looking Glass quilts: a grid of views, with the leftmost at the bottom left."""

from typing import NamedTuple

from .choices import Quilt


class Grid(NamedTuple):
    columns: int
    rows: int
    # The quilt is square.
    side: int

    @property
    def tile(self) -> tuple[int, int]:
        return self.side // self.rows, self.side // self.columns

    def corner(self, view: int) -> tuple[int, int]:
        """The top and left of a view's tile."""
        row, column = divmod(view, self.columns)
        return self.side - (row + 1) * self.tile[0], column * self.tile[1]

    def name_ending(self, aspect: float) -> str:
        """The display's software reads the grid, and the picture's shape, from the file's name."""
        return f"_qs{self.columns}x{self.rows}a{round(aspect, 4):g}"


_PRESETS = {Quilt.PORTRAIT: Grid(8, 6, 3360), Quilt.GO: Grid(11, 6, 4092), Quilt.LANDSCAPE: Grid(7, 7, 5999)}


def quilt_grid(quilt: Quilt, views: int) -> Grid:
    """The display's own grid, unless the frames have some other number of views than it or a pair."""
    preset = _PRESETS[quilt]
    if views <= 2 or views == preset.columns * preset.rows:
        return preset
    rows = max(rows for rows in range(1, int(views**0.5) + 1) if views % rows == 0)
    return Grid(views // rows, rows, preset.side)
