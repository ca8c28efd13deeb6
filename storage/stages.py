"""Stage outputs, stored under a key of their inputs, their settings and their algorithm's version.

Resuming, adding data and reanalysis are then one thing: compute what is missing. An output is a digest followed by its
payload, and one that fails its digest counts as missing.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ichnos.storage.digests import digest, digest_bytes
from ichnos.storage.store import Store

STAGES = "stages"
_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Stage:
    """``recipe`` is whatever all the outputs depend on: the algorithm's version, its settings, a library's id."""

    store: Store
    name: str
    recipe: str

    @property
    def folder(self) -> str:
        return f"{STAGES}/{self.name}/{digest(self.recipe)}"

    def key(self, *inputs: object) -> str:
        """Where the output for these inputs, given as plain data, is stored."""
        return f"{self.folder}/{digest(*inputs)}"

    def load_arrays(self, key: str) -> dict[str, np.ndarray] | None:
        if (payload := read_output(self.store, key)) is None:
            return None
        with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
            return dict(arrays)

    def save_arrays(self, key: str, arrays: dict[str, np.ndarray]) -> None:
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        self._write(key, file.getvalue())

    def rows_key(self, shelf: str, inputs: Sequence[str]) -> str:
        """Where the table of exactly these inputs is stored. A shelf is a lasting group of inputs, such as a batch."""
        return f"{self.folder}/{shelf}/{digest(list(inputs))}"

    def known_rows(self, shelf: str, inputs: Sequence[str], schema: pa.Schema) -> pa.Table:
        """The rows that any table on the shelf holds for these inputs, by its ``input`` column, in no set order."""
        found, wanted = [schema.empty_table()], pa.array(list(dict.fromkeys(inputs)), pa.string())
        for name in self.store.names(f"{self.folder}/{shelf}"):
            if len(wanted) and (rows := read_rows(self.store, f"{self.folder}/{shelf}/{name}")) is not None:
                positions = pc.index_in(wanted, rows["input"])
                found.append(rows.take(positions.drop_null()))
                wanted = wanted.filter(positions.is_null())
        return pa.concat_tables(found)

    def save_rows(self, shelf: str, rows: pa.Table) -> str:
        sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with pa.ipc.new_stream(sink, rows.schema, options=options) as writer:
            writer.write_table(rows.combine_chunks())
        key = self.rows_key(shelf, rows["input"].to_pylist())
        self._write(key, sink.getvalue().to_pybytes())
        return key

    def _write(self, key: str, payload: bytes) -> None:
        self.store.write(key, digest_bytes(payload).encode() + payload, durable=False)


def read_output(store: Store, key: str) -> bytes | None:
    try:
        stored = store.read(key)
    except FileNotFoundError:
        return None
    payload = stored[_DIGEST_LENGTH:]
    return payload if digest_bytes(payload).encode() == stored[:_DIGEST_LENGTH] else None


def read_rows(store: Store, key: str) -> pa.Table | None:
    if (payload := read_output(store, key)) is None:
        return None
    return pa.ipc.open_stream(payload, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
