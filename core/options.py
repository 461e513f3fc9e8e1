"""Dataclass fields that describe themselves, so that commands and panels can be built from them."""

import dataclasses
import math
import types
import typing
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .errors import StereoStyleError

T = TypeVar("T")
_TRUTHS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


class Option(NamedTuple):
    name: str
    kind: type
    default: Any
    help: str
    low: float
    high: float

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def as_argument(self, value: Any) -> str:
        """One word, so that a value cannot be taken for a flag."""
        if self.kind is bool:
            return self.flag if value else self.flag.replace("--", "--no-", 1)
        return f"{self.flag}={value}"

    def checked(self, value: Any) -> Any:
        """`value` as this option's type, or an error that says what the option takes."""
        if value is None and self.default is None:
            return None
        try:
            if issubclass(self.kind, Enum) and isinstance(value, str):
                value = value.replace("-", "_")
            converted = _TRUTHS[value.lower()] if self.kind is bool and isinstance(value, str) else self.kind(value)
        except (TypeError, ValueError, KeyError, OverflowError):
            wanted = ", ".join(m.value for m in self.kind) if issubclass(self.kind, Enum) else f"a {self.kind.__name__}"
            raise StereoStyleError(f"{self.name}: {value!r} is not allowed. Give {wanted}.") from None
        if self.kind in (int, float) and not (math.isfinite(converted) and self.low <= converted <= self.high):
            raise StereoStyleError(f"{self.name}: {value} is out of range. Give {self.low:g} to {self.high:g}.")
        return converted


def option(default: T, help: str, low: float = -math.inf, high: float = math.inf) -> T:
    return dataclasses.field(default=default, metadata={"help": help, "low": low, "high": high})


def options_of(settings: Any) -> list[Option]:
    """The fields of a dataclass that were declared with `option`."""

    def required(kind: Any) -> Any:
        return typing.get_args(kind)[0] if isinstance(kind, types.UnionType) else kind

    fields = [field for field in dataclasses.fields(settings) if field.metadata]
    return [Option(field.name, required(field.type), field.default, **field.metadata) for field in fields]


class Checked:
    """A base for frozen dataclasses, which converts and checks their options."""

    def __post_init__(self) -> None:
        for entry in options_of(self):
            object.__setattr__(self, entry.name, entry.checked(getattr(self, entry.name)))

    def only(self, group: type["Checked"]) -> dict[str, Any]:
        """The fields that one of its bases declares."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(group)}  # type: ignore[arg-type]

    def as_json(self) -> dict[str, Any]:
        values = {entry.name: getattr(self, entry.name) for entry in options_of(self)}
        return {name: str(value) if isinstance(value, Path) else value for name, value in values.items()}
