"""Finding a mistake in a matte before a run starts."""

from collections.abc import Iterable

from ..errors import StereoStyleError
from ..io.footage import Footage
from ..io.reader import Render
from ..settings import Settings
from .cryptomatte import Cryptomatte


def check_mattes(settings: Settings, render: Render, numbers: Iterable[int]) -> list[Footage]:
    """Returns the mattes' own files."""
    files = []
    for matte in settings.mattes:
        if matte.file:
            footage = Footage(matte.file, as_data=True)
            files.append(footage)
            for number in numbers:
                footage.paths(number)
        for kind, names in matte.picked.items():
            _check_names(render, kind, names, settings.layer)
    return files


def _check_names(render: Render, kind: str, names: str, layer: str | None) -> None:
    """A thing may be absent from some frames, but a name that no frame has is a slip."""
    unseen: set[str] | None = None
    for number, path in next(iter(render.footage.files.values())).items():
        cryptomatte = Cryptomatte(render.header(number), kind, layer, str(path))
        lacking = {piece for piece in cryptomatte.pieces(names) if not cryptomatte.matching(piece)}
        if not (unseen := lacking if unseen is None else unseen & lacking):
            return
    known = cryptomatte.matching("*")
    raise StereoStyleError(
        f"{render.pattern}: has no {kind} called {min(unseen or {names})!r}. "
        f"Choose from: {', '.join(sorted(known)[:12])}{' and more' if len(known) > 12 else ''}."
    )
