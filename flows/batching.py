"""Cutting work into tasks."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

CRASHES = "reading it crashes, or needs more memory than there is"
"""The cause given for an item that kills its worker."""

_LEAST_ITEMS = 4  # Fewer do not repay a task's own files.


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def tapering(items: Sequence[Item], most: int) -> Iterator[Sequence[Item]]:
    """Batches that shrink towards the end, so that workers finish together.

    A small job is still cut into several, for the workers to share and the progress bar to move.
    """
    start = 0
    while start < len(items):
        size = max(_LEAST_ITEMS, math.ceil(min(most, len(items) / 8, (len(items) - start) / 3)))
        yield items[start : start + size]
        start += size
