"""The numbered log of every change to an archive. Nothing is part of the archive until an entry says so."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ichnos.storage.errors import DamageError
from ichnos.storage.store import Store

Row = dict[str, Any]
Changes = Mapping[str, Sequence[Row]]
"""Whole rows, by table. A row takes the place of any earlier row with its key."""


class Entry(NamedTuple):
    time: str
    action: str
    rows: Changes


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def last_number(store: Store) -> int:
    return max((int(name) for name in store.names("log") if name.isdecimal()), default=0)


def read_entry(store: Store, number: int) -> Entry:
    try:
        return Entry(**json.loads(gzip.decompress(store.read(_key(number)))))
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        raise DamageError(
            f"{store.location}/{_key(number)} is missing or damaged. Restore that file from a backup."
        ) from error


def create_entry(store: Store, number: int, entry: Entry) -> bool:
    """False when another writer took the number first."""
    return store.create(_key(number), gzip.compress(json.dumps(entry._asdict()).encode(), compresslevel=3))


def _key(number: int) -> str:
    return f"log/{number:09d}/entry.json.gz"
