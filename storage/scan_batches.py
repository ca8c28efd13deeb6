"""Scans in the archive: a zarr group a batch, and a chunk a card."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.records import Adjustment
from ichnos.storage.card_tables import CARDS
from ichnos.storage.digests import digest, digest_array
from ichnos.storage.groups import Variable, new_batch_name, read_part, write_group
from ichnos.storage.store import Store

GREY = Variable("grey", ("card", "y", "x"), "uint8", "1", "brightness; any ink is dark; white past a card's own size")
_MOST_PIXELS_IN_A_BATCH = 140_000_000  # 32 cards at 300 dpi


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
    """Gathers cards into batches of bounded size. Nothing is sure to be stored until ``flush``."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._batch = new_batch_name()
        self._cards: list[np.ndarray] = []
        self._scan_ids: list[str] = []

    def add(self, grey: np.ndarray, dpi: tuple[float, float]) -> Scan:
        if np.prod(_padded_shape([*self._cards, grey])) > _MOST_PIXELS_IN_A_BATCH:
            self.flush()
        self._cards.append(grey)
        self._scan_ids.append(digest_array(grey))
        height, width = grey.shape
        return Scan("", "", self._scan_ids[-1], self._batch, len(self._cards) - 1, height, width, *dpi)

    def flush(self) -> None:
        if not self._cards:
            return
        sizes = {"height": [len(grey) for grey in self._cards], "width": [grey.shape[1] for grey in self._cards]}
        padded = np.empty(_padded_shape(self._cards), np.uint8)
        while self._cards:  # each card is let go as it is copied
            grey = self._cards.pop()
            (height, width), slot = grey.shape, padded[len(self._cards)]
            slot[:height, :width] = grey
            slot[height:] = slot[:height, width:] = 255
        facts = {"scan_id": self._scan_ids, **sizes}
        write_group(self._store, batch_key(self._batch), {GREY: padded}, facts, sliced="card")
        self._batch, self._scan_ids = new_batch_name(), []


def _padded_shape(cards: Sequence[np.ndarray]) -> tuple[int, int, int]:
    return len(cards), max(grey.shape[0] for grey in cards), max(grey.shape[1] for grey in cards)
