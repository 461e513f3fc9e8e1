"""Writing so that a final name never holds half a file."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import StereoStyleError

_PARTIAL = ".partial-"
_ABANDONED_SECONDS = 24 * 3600


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yields a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    # Random, not the process id, which two farm nodes may share.
    scratch = path.with_name(f"{_PARTIAL}{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        # Or a crash could leave the name without the data. A network disk reports a lack of space only now.
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        os.replace(scratch, path)
    except OSError as error:
        raise StereoStyleError(
            f"{path}: cannot be written ({error.strerror or error}). Check the folder's rights and free space."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def sweep(folder: Path) -> None:
    """Delete the scratch files of runs that were killed long ago. A newer one may be another node's."""
    for scratch in folder.glob(f"{_PARTIAL}{'[0-9a-f]' * 32}*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
                scratch.unlink()


def write_bytes(path: Path, data: bytes | memoryview) -> None:
    with atomic_write(path) as scratch:
        scratch.write_bytes(data)
