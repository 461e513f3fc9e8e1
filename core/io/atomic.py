"""Writing so that a final name never holds half a file."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import StereoStyleError


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yields a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    # Random, not the process id, which two farm nodes may share.
    scratch = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        os.replace(scratch, path)
    except OSError as error:
        raise StereoStyleError(
            f"{path}: cannot be written ({error.strerror or error}). Check the folder's rights and free space."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, data: bytes | memoryview) -> None:
    with atomic_write(path) as scratch:
        scratch.write_bytes(data)
