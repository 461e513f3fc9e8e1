"""Two pieces of tensor work at once, each on half of the CPU's cores."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

_LANES = 2


def in_lanes(function: Callable[[Item], Result], items: Collection[Item], device: torch.device) -> dict[Item, Result]:
    """Cores that share every small operation keep waiting for each other. Given a view each, they do not."""
    threads = torch.get_num_threads()
    if device.type != "cpu" or min(threads, len(items)) < _LANES:
        return {item: function(item) for item in items}
    # New threads start with this count.
    torch.set_num_threads(threads // _LANES)
    try:
        with ThreadPoolExecutor(_LANES) as lanes:
            return dict(zip(items, lanes.map(function, items), strict=True))
    finally:
        torch.set_num_threads(threads)
