"""Kept runs: what each was given, what it found, and which stage outputs it stands on."""

import io
import json
import uuid
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ichnos.storage.archive import Archive
from ichnos.storage.digests import digest_bytes
from ichnos.storage.errors import DamageError
from ichnos.storage.log import Row, now
from ichnos.storage.store import Store
from ichnos.storage.tables import LAST_USED, RUNS

STARTER = "starter"


def keep(store: Store, folder: str, data: bytes, suffix: str) -> str:
    """Store bytes for good under their own digest, and return the key."""
    key = f"{folder}/{digest_bytes(data)}{suffix}"
    try:
        read_kept(store, key)
    except DamageError:
        store.write(key, data)
    return key


def read_kept(store: Store, key: str) -> bytes:
    try:
        data = store.read(key)
    except FileNotFoundError:
        data = b""
    if digest_bytes(data) != key.rsplit("/", 1)[-1].split(".")[0]:
        raise DamageError(f"{store.location}/{key} is missing or damaged.")
    return data


def record_run(
    archive: Archive,
    *,
    command: str,
    method: str,
    model: str,
    settings: Mapping[str, Any],
    uses: Iterable[str],
    tables: Mapping[str, pd.DataFrame],
) -> int:
    """Keep a run, and return its number. ``uses`` names the keys and folders that pruning must spare."""
    kept = {name: keep(archive.store, "runs", _parquet(frame), ".parquet") for name, frame in tables.items()}
    manifest = json.dumps({"uses": sorted(uses), "tables": kept}).encode()
    run = {
        "run_id": uuid.uuid4().hex[:16],
        "time": now(),
        "command": command,
        "method": method,
        "model": model,
        "settings": json.dumps(settings, default=str, ensure_ascii=False),
        "version": version("ichnos"),
        "manifest": keep(archive.store, "runs", manifest, ".json"),
    }
    archive.commit(command, {RUNS: [run]})
    return archive.snapshot().arrow(RUNS)["run_id"].to_pylist().index(run["run_id"]) + 1


def list_runs(archive: Archive) -> pd.DataFrame:
    """The kept runs, indexed by their numbers, which count from 1 and are never reused."""
    runs = archive.snapshot().frame(RUNS)
    return runs.set_axis(pd.Index(runs.index + 1, name="run"))


def read_manifest(store: Store, run: Row) -> dict[str, Any]:
    return dict(json.loads(read_kept(store, run["manifest"])))


def read_run_table(store: Store, run: Row, name: str) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(read_kept(store, read_manifest(store, run)["tables"][name])))


def remember(archive: Archive, kind: str, data: bytes | None) -> None:
    """Keep a library or a model (``kind`` is its folder) as the one last used. None stands for the starter."""
    row = {"kind": kind, "id": STARTER if data is None else keep(archive.store, kind, data, ".json")}
    if archive.snapshot().rows(LAST_USED, [kind]) != [row]:
        archive.commit(f"use other {kind}", {LAST_USED: [row]})


def recall(archive: Archive, kind: str) -> bytes | None:
    """The library or model last used; None for the starter, or if there was none."""
    key = next((row["id"] for row in archive.snapshot().rows(LAST_USED, [kind])), STARTER)
    return None if key == STARTER else read_kept(archive.store, key)


def _parquet(frame: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pandas(frame, preserve_index=False), file, compression="zstd", row_group_size=100_000)
    return file.getvalue()
