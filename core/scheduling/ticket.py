"""A ticket: all that is needed to paint a shot, as a file. A node that has one needs no Blender."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import StereoStyleError
from ..io.atomic import write_bytes

FORMAT = "stereostyle-ticket"
FORMAT_VERSION = 1


def write_ticket(path: Path, jobs: Sequence[Mapping[str, Any]]) -> None:
    """Each job is the arguments of one call to `stylize`."""
    # Read whole only if it is small, since a slip may name a render.
    if path.exists() and (path.stat().st_size > 1 << 26 or FORMAT.encode() not in path.read_bytes()[:64]):
        raise StereoStyleError(f"{path}: exists, and is not a ticket. Choose another name.")
    text = json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION, "jobs": jobs}, indent=1, default=str)
    write_bytes(path, text.encode())


def read_ticket(path: Path) -> list[dict[str, Any]]:
    try:
        ticket = json.loads(path.read_bytes())
        if ticket["format"] == FORMAT and ticket["format_version"] > FORMAT_VERSION:
            raise StereoStyleError(f"{path}: was written by a newer StereoStyle. Upgrade to run it.")
        return [dict(job, source=str(job["source"]), output=str(job["output"])) for job in ticket["jobs"]]
    except FileNotFoundError:
        raise StereoStyleError(f"{path}: does not exist. Run the job's render step first.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise StereoStyleError(f"{path}: is not a ticket, or is damaged. Write the job again.") from error
