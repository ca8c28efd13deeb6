"""An archive: opening one, reading its catalogue and publishing changes."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ichnos.storage.errors import IchnosError
from ichnos.storage.log import Entry, create_entry, last_number, now
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.store import SCRATCH, Store, open_store
from ichnos.storage.table import Table

FORMAT_VERSION = 1

Rows = Mapping[Table, Iterable[Mapping[Any, Any]]]
Location = str | os.PathLike[str]

# Replaying this much of the log takes about as long as reading a checkpoint.
_ENTRIES_BETWEEN_CHECKPOINTS = 100
_ROWS_BETWEEN_CHECKPOINTS = 5000


class Archive:
    """Safe to share among threads, and to use from several commands at once. Tasks are given its ``store``."""

    def __init__(self, location: Location, *, create: bool = False) -> None:
        self.store = open_store(location)
        self._lock = threading.RLock()
        self._snapshot: Snapshot | None = None
        self._last_seen: int | None = None
        _check_format(self.store, create)

    def snapshot(self) -> Snapshot:
        """The catalogue as it stands. Asking again reads only what has changed."""
        with self._lock:
            self._last_seen = last_number(self.store)
            if self._snapshot is None or self._snapshot.number < self._last_seen:
                self._snapshot = Snapshot(self.store, self._last_seen, self._snapshot)
            return self._snapshot

    def commit(self, action: str, rows: Rows) -> None:
        """Publish whole rows, all or none. They are on disk when this returns."""
        if entry := _entry(action, rows):
            with self._lock:
                number = (last_number(self.store) if self._last_seen is None else self._last_seen) + 1
                while not create_entry(self.store, number, entry):
                    number = max(number, last_number(self.store)) + 1
                self._last_seen = number

    def transact(self, action: str, decide: Callable[[Snapshot], Rows]) -> None:
        """Publish rows that depend on the catalogue, deciding afresh if another writer gets in first."""
        with self._lock:
            while True:
                snapshot = self.snapshot()
                entry = _entry(action, decide(snapshot))
                if entry is None or create_entry(self.store, snapshot.number + 1, entry):
                    return

    def compact(self) -> None:
        """Save a checkpoint of the catalogue, if enough has changed to repay it."""
        with self._lock:
            snapshot = self.snapshot()
            if (
                snapshot.number - snapshot.checkpoint >= _ENTRIES_BETWEEN_CHECKPOINTS
                or snapshot.rows_since_checkpoint >= _ROWS_BETWEEN_CHECKPOINTS
            ):
                snapshot.write_checkpoint()


def _entry(action: str, rows: Rows) -> Entry | None:
    whole = {table.name: [table.row(values) for values in some] for table, some in rows.items()}
    changes = {name: some for name, some in whole.items() if some}
    return Entry(now(), action, changes) if changes else None


def _check_format(store: Store, create: bool) -> None:
    try:
        names = [name for name in store.names("") if name != SCRATCH and not name.startswith(".")]
    except NotADirectoryError:
        raise IchnosError(f"{store.location} is a file. An archive is a folder, and comes first.") from None
    if not names:
        if not create:
            raise IchnosError(f"There is no archive at {store.location}. Ingest some cards or lines to make one.")
        root = {"zarr_format": 3, "node_type": "group", "attributes": {"ichnos_format": FORMAT_VERSION}}
        store.write("zarr.json", json.dumps(root).encode())
        return
    try:
        version = int(json.loads(store.read("zarr.json"))["attributes"]["ichnos_format"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise IchnosError(
            f"{store.location} holds other files, and no readable zarr.json marks it as an Ichnos archive. "
            "The archive comes first in a command: name one that exists, or a new folder."
        ) from None
    if version > FORMAT_VERSION:
        raise IchnosError(f"{store.location} has format {version}, from a newer Ichnos. Upgrade to open it.")
