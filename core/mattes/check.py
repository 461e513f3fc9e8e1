"""Finding a mistake in a matte before a run starts."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import StereoStyleError
from ..io.reader import Render
from ..settings import Settings
from .cryptomatte import Cryptomatte
from .files import MatteFiles


def check_mattes(settings: Settings, render: Render, numbers: Iterable[int]) -> list[Path]:
    """Returns the mattes' own files."""
    paths = []
    for matte in settings.mattes:
        if matte.file:
            files = MatteFiles(matte.file, matte.channel)
            paths += files.all_paths()
            for number in numbers:
                files.paths(number)
        for kind, names in matte.picked.items():
            _check_names(render, kind, names, settings.layer)
    return paths


def _check_names(render: Render, kind: str, names: str, layer: str | None) -> None:
    """A thing may be absent from some frames, but a name that no frame has is a slip."""
    unseen: set[str] | None = None
    for number, path in next(iter(render.files.values())).items():
        header = {
            name: value for part in next(iter(render.headers(number).values())) for name, value in part.header.items()
        }
        cryptomatte = Cryptomatte(header, kind, layer, str(path))
        lacking = {piece for piece in cryptomatte.pieces(names) if not cryptomatte.matching(piece)}
        if not (unseen := lacking if unseen is None else unseen & lacking):
            return
    known = cryptomatte.matching("*")
    raise StereoStyleError(
        f"{render.pattern}: has no {kind} called {min(unseen or {names})!r}. "
        f"Choose from: {', '.join(sorted(known)[:12])}{' and more' if len(known) > 12 else ''}."
    )
