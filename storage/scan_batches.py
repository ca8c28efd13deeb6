"""Scans in the archive: a zarr group a batch, and a chunk a card."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, Self

import numpy as np

from ichnos.kernels.cards.records import Adjustment
from ichnos.storage.card_tables import CARDS
from ichnos.storage.digests import digest, digest_array
from ichnos.storage.groups import Variable, new_batch_name, read_part, write_group, write_shard
from ichnos.storage.shards import Shard
from ichnos.storage.store import Store

GREY = Variable("grey", ("card", "y", "x"), "uint8", "1", "brightness; any ink is dark; white past a card's own size")
_WHITE = 255
_BYTES_A_BATCH = 64_000_000  # as stored: over 32 cards at 300 dpi
_SPARE_ROOM = 1.05  # once cards are seen to differ, as when a scanner crops each to its edges
_MOST_PADDING = 4  # times a card's area, which lets upright and sideways cards share a batch


class Scan(NamedTuple):
    """Where a card's pixels are, and all else that its marks depend on."""

    card_id: str
    file: str
    scan_id: str
    batch: str
    slot: int
    height: int
    width: int
    dpi_x: float
    dpi_y: float
    adjustments: tuple[Adjustment, ...] = ()

    @property
    def dpi(self) -> tuple[float, float]:
        return self.dpi_x, self.dpi_y

    @property
    def input(self) -> str:
        """Names this card's row in a stage's output."""
        return (
            f"{self.scan_id} {self.dpi_x:.3f} {self.dpi_y:.3f} {digest(self.adjustments) if self.adjustments else ''}"
        )


def batch_key(batch: str) -> str:
    return f"{CARDS.arrays}/{batch}"


def read_scan(store: Store, scan: Scan) -> np.ndarray:
    """A card's pixels, exactly as they were ingested, or DamageError."""
    part = (scan.slot, slice(scan.height), slice(scan.width))
    return read_part(store, batch_key(scan.batch), GREY, part, scan.scan_id)


class BatchWriter:
    """Gathers cards of like size into batches of bounded size. Nothing is sure to be stored until its block ends."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._under_way = ExitStack()
        self._shard: Shard | None = None
        self._batch = ""
        self._scans: list[Scan] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._under_way.__exit__(*failure)

    def add(self, grey: np.ndarray, dpi: tuple[float, float]) -> Scan:
        room = _room_for(grey.shape, self._shard.slice_shape if self._shard else (0, 0))
        if self._shard is None or room != self._shard.slice_shape or self._shard.stored_bytes > _BYTES_A_BATCH:
            self._under_way.close()
            self._shard = self._under_way.enter_context(self._next_batch(room))
        height, width = grey.shape
        self._scans.append(Scan("", "", digest_array(grey), self._batch, len(self._scans), height, width, *dpi))
        self._shard.append(grey)
        return self._scans[-1]

    @contextmanager
    def _next_batch(self, room: tuple[int, ...]) -> Iterator[Shard]:
        self._batch, self._scans = new_batch_name(), []
        with write_shard(self._store, batch_key(self._batch), GREY, room, _WHITE) as shard:
            yield shard
        facts = {name: [getattr(scan, name) for scan in self._scans] for name in ("scan_id", "height", "width")}
        write_group(self._store, batch_key(self._batch), {GREY: shard}, facts)


def _room_for(card: tuple[int, ...], room: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of a chunk for this card: that of the cards before, or a larger one, unless most would be padding."""
    wider = tuple(
        side if length <= side else round(length * _SPARE_ROOM) for length, side in zip(card, room, strict=True)
    )
    return wider if all(room) and math.prod(wider) <= _MOST_PADDING * math.prod(card) else card
