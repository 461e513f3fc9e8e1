"""Objects, materials and assets, picked by name from a render's Cryptomatte passes."""

import fnmatch
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import StereoStyleError
from ..frame import Pixels


class Cryptomatte:
    def __init__(self, header: Mapping[str, Any], kind: str, layer: str | None, source: str) -> None:
        """`kind` is object, material or asset."""
        self._source = source
        found = {
            name.removesuffix("name"): value
            for name, value in header.items()
            if re.fullmatch("cryptomatte/.*/name", name)
            and kind in value.rpartition(".")[2].lower()
            and (not layer or value.startswith(f"{layer}."))
        }
        if not found:
            raise StereoStyleError(f"{source}: has no Cryptomatte {kind} pass. Render it again with that pass on.")
        key, self._pass = next(iter(found.items()))
        try:
            manifest = header.get(f"{key}manifest") or (Path(source).parent / header[f"{key}manif_file"]).read_bytes()
            self._ids = {name: int(digits, 16) for name, digits in json.loads(manifest).items()}
        except (KeyError, OSError, ValueError, TypeError, AttributeError) as error:
            raise StereoStyleError(
                f"{source}: the list of names for {self._pass} is missing or damaged. Render it with its manifest."
            ) from error

    def pieces(self, names: str) -> list[str]:
        """Commas separate names, unless the whole is one."""
        return [names] if names in self._ids else [piece.strip() for piece in names.split(",") if piece.strip()]

    def matching(self, piece: str) -> list[str]:
        return [piece] if piece in self._ids else [name for name in self._ids if fnmatch.fnmatchcase(name, piece)]

    def coverage(self, names: str, channels: Mapping[str, NDArray[Any]]) -> Pixels:
        """(H, W)."""
        wanted = [self._ids[name] for piece in self.pieces(names) for name in self.matching(piece)]
        pattern = re.compile(re.escape(self._pass) + r"(\d\d)\.([rgba])[a-z]*", re.IGNORECASE)
        ranks = {(m[1], m[2].lower()): pixels for name, pixels in channels.items() if (m := pattern.fullmatch(name))}
        # Each rank is an id and the share of the pixel that it covers.
        pairs = [
            (ids, ranks[level, share])
            for (level, letter), ids in ranks.items()
            if (share := {"r": "g", "b": "a"}.get(letter)) and (level, share) in ranks
        ]
        if not pairs or any(ids.dtype != np.float32 for ids, _ in pairs):
            raise StereoStyleError(f"{self._source}: lacks {self._pass} in full float. Save it as 32-bit channels.")
        return np.asarray(sum(np.where(np.isin(ids.view(np.uint32), wanted), share, 0) for ids, share in pairs))
