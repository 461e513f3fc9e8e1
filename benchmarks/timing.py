"""Stopwatches, and the tables that the benchmarks print."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    # Summed over all cores.
    cpu_seconds: float
    gigabytes: float


def seconds(action: Callable[[], object], tries: int = 1) -> float:
    """The best of several tries, since the machine may be shared."""
    times = []
    for _ in range(tries):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return min(times)


def command(*arguments: object) -> Cost:
    """From launch to exit. Linux only: it reads the child's peak memory."""
    # Through a small process, since a child's peak starts from its parent's size.
    meter = (
        "import os, sys, time; began = time.perf_counter();"
        "_, status, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, *sys.argv[1:]]), 0);"
        "print(time.perf_counter() - began, use.ru_utime + use.ru_stime, use.ru_maxrss * 1024 / 1e9);"
        "sys.exit(bool(status))"
    )
    words = [sys.executable, "-c", meter, "-m", "stereostyle", *map(str, arguments)]
    result = subprocess.run(words, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return Cost(*map(float, result.stdout.splitlines()[-1].split()))


def heading(*titles: object) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
