"""The catalogue's tables, saved now and then as Parquet so that opening an archive need not replay its whole log.

A checkpoint is named by the last entry that it covers. It says nothing that the log does not, so one that is damaged
is passed over.
"""

import io
import json
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.parquet as pq

from ichnos.storage.digests import digest_bytes
from ichnos.storage.store import Store

_CHECKPOINTS = "catalogue"
_KEPT = 2  # the older one serves a command that started before the newer was written
_ROWS_A_GROUP = 50_000


def newest_checkpoint(store: Store, until: int) -> int:
    whole = (number for number in _numbers(store) if number <= until and "digests.json" in store.names(_folder(number)))
    return max(whole, default=0)


def write_checkpoint(store: Store, number: int, tables: Iterable[tuple[str, pa.Table]]) -> None:
    digests = {}
    for name, rows in tables:
        file = io.BytesIO()
        pq.write_table(rows, file, compression="zstd", row_group_size=_ROWS_A_GROUP)
        store.write(f"{_folder(number)}/{name}.parquet", file.getvalue())
        digests[name] = digest_bytes(file.getvalue())
    store.write(f"{_folder(number)}/digests.json", json.dumps(digests).encode())
    for old in _numbers(store)[:-_KEPT]:
        store.delete(_folder(old))


def read_checkpoint(store: Store, number: int, name: str) -> pa.Table | None:
    try:
        digests = json.loads(store.read(f"{_folder(number)}/digests.json"))
        data = store.read(f"{_folder(number)}/{name}.parquet")
    except (FileNotFoundError, ValueError):
        return None
    if digests.get(name) != digest_bytes(data):
        return None
    file = pq.ParquetFile(pa.BufferReader(data))
    buffers: dict[str, pa.Buffer] = {}
    groups = (
        pa.record_batch([_shared(column, buffers) for column in group.columns], group.schema)
        for group in file.iter_batches(_ROWS_A_GROUP, use_threads=False)
    )
    return pa.Table.from_batches(groups, file.schema_arrow)


def _shared(column: pa.Array, seen: dict[str, pa.Buffer]) -> pa.Array:
    """Hold equal buffers once. Ids of one length, one scanner's sizes and unused columns are half of a catalogue."""
    buffers = [None if own is None else seen.setdefault(digest_bytes(own), own) for own in column.buffers()]
    return pa.Array.from_buffers(column.type, len(column), buffers, column.null_count, column.offset)


def _numbers(store: Store) -> list[int]:
    return [int(name) for name in store.names(_CHECKPOINTS) if name.isdecimal()]


def _folder(number: int) -> str:
    return f"{_CHECKPOINTS}/{number:09d}"
