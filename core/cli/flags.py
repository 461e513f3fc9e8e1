"""Command-line flags, derived from the settings."""

import argparse
import re
from collections.abc import Container
from enum import Enum
from typing import Any, NoReturn

from ..errors import StereoStyleError
from ..options import options_of
from ..settings import Matte


def add_flags(parser: argparse.ArgumentParser, title: str, settings: Any, skip: Container[str] = ()) -> None:
    """A flag that is not given is left out of the result, so the settings' own default, or the scene's, holds."""
    group = parser.add_argument_group(title)
    for entry in options_of(settings):
        if entry.name in skip:
            continue
        shown = entry.default not in (None, "") or entry.default == 0
        default = {True: "on", False: "off"}[entry.default] if entry.kind is bool else entry.default
        details: dict[str, Any] = {"metavar": "N" if entry.kind in (int, float) else entry.name.split("_")[-1].upper()}
        if entry.kind is bool:
            details = {"action": argparse.BooleanOptionalAction}
        elif issubclass(entry.kind, Enum):
            details = {"choices": [member.value for member in entry.kind], "type": lambda word: word.replace("-", "_")}
        text = entry.help + (f" Default: {default}." if shown else "")
        group.add_argument(entry.flag, help=text.replace("%", "%%"), default=argparse.SUPPRESS, **details)


def given(arguments: argparse.Namespace, settings: Any) -> dict[str, Any]:
    """The checked values of the flags that belong to `settings`."""
    return {e.name: e.checked(getattr(arguments, e.name)) for e in options_of(settings) if hasattr(arguments, e.name)}


def add_matte_flag(parser: argparse.ArgumentParser) -> None:
    keys = " ".join(f"{entry.name}: {entry.help}" for entry in options_of(Matte))
    parser.add_argument(
        "--matte",
        metavar="KEY=VALUE",
        nargs="+",
        action="append",
        default=[],
        help=f"A part to paint in its own way, such as: --matte object=Hero strength=0.4. May be repeated. {keys}",
    )


def given_mattes(arguments: argparse.Namespace) -> list[Matte]:
    for word in (word for words in arguments.matte for word in words if "=" not in word):
        raise StereoStyleError(f"--matte: {word!r} is not KEY=VALUE. Write, for instance, object=Hero or invert=yes.")
    return [Matte.of(dict(word.split("=", 1) for word in words)) for words in arguments.matte]


class Parser(argparse.ArgumentParser):
    def __init__(self, **details: Any) -> None:
        super().__init__(allow_abbrev=False, **details)
        # So that a range such as -3-0 is a value, not a flag.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")
