"""Zarr groups that are written once, open in plain xarray, and never pass damage off as data.

Zarr reads a missing chunk as the fill value, which on a card is blank paper. So whatever we read is checked against a
digest, and a group's own metadata lists the digests of its files.
"""

import functools
import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ichnos.storage.digests import digest_array, digest_bytes
from ichnos.storage.errors import DamageError
from ichnos.storage.shards import Shard
from ichnos.storage.store import Store

_METADATA = "zarr.json"


class Variable(NamedTuple):
    """A stored array's declaration."""

    name: str
    dimensions: tuple[str, ...]
    dtype: str
    units: str
    meaning: str


def new_batch_name() -> str:
    """No two writers ever share a batch, so a task may safely run twice."""
    return uuid.uuid4().hex[:16]


@contextmanager
def write_shard(store: Store, key: str, variable: Variable, slice_shape: tuple[int, ...], fill: int) -> Iterator[Shard]:
    """Store an array slice by slice. It counts for nothing until it is passed to ``write_group``."""
    with store.writing(f"{key}/{_shard_name(variable)}") as write:
        yield (shard := Shard(write, slice_shape, variable.dtype, fill))
        shard.close()


def _shard_name(variable: Variable) -> str:
    return f"{variable.name}/c" + ".0" * len(variable.dimensions)


def write_group(
    store: Store, key: str, arrays: Mapping[Variable, np.ndarray | Shard], attributes: Mapping[str, Any] | None = None
) -> None:
    """Store each array as one file, beside its metadata."""
    digests = {}
    for variable, values in arrays.items():
        for name, content in _files_of(variable, values).items():
            store.write(f"{key}/{variable.name}/{name}", content)
            digests[f"{variable.name}/{name}"] = digest_bytes(content)
        if isinstance(values, Shard):
            digests[_shard_name(variable)] = values.digest
    group = {"zarr_format": 3, "node_type": "group", "attributes": {**(attributes or {}), "digests": digests}}
    store.write(f"{key}/{_METADATA}", json.dumps(group).encode())  # last, so that a group with metadata is whole


def _files_of(variable: Variable, values: np.ndarray | Shard) -> dict[str, bytes]:
    import zarr
    from zarr.codecs import Crc32cCodec, ZstdCodec

    files: dict[str, Any] = {}
    facts: dict[str, Any] = {"units": variable.units, "long_name": variable.meaning}
    declare = functools.partial(
        zarr.create_array,
        zarr.storage.MemoryStore(files),
        shape=values.shape,
        compressors=[ZstdCodec(level=1), Crc32cCodec()],
        chunk_key_encoding={"name": "default", "separator": "."},
        dimension_names=variable.dimensions,
        config={"write_empty_chunks": True},
    )
    if isinstance(values, Shard):
        declare(dtype=values.dtype, chunks=(1, *values.slice_shape), shards=values.shape, attributes=facts)
    else:
        data = np.asarray(values, variable.dtype)
        whole = tuple(max(length, 1) for length in data.shape)
        declare(dtype=data.dtype, chunks=whole, attributes={**facts, "digest": digest_array(data)})[...] = data
    return {name: content.to_bytes() for name, content in files.items()}


def read_attributes(store: Store, key: str) -> dict[str, Any]:
    with _damage_reported(store, key):
        return dict(json.loads(store.read(f"{key}/{_METADATA}"))["attributes"])


def read_array(store: Store, key: str, variable: Variable) -> np.ndarray:
    with _damage_reported(store, key):
        array = _open_array(store, key, variable)
        return _checked(array[...], array.attrs["digest"])


def read_shard(store: Store, key: str, variable: Variable) -> np.ndarray:
    """Every slice of a shard, each of which the caller must check against its digest in the catalogue."""
    with _damage_reported(store, key):
        return np.asarray(_open_array(store, key, variable)[...])


def read_part(store: Store, key: str, variable: Variable, part: tuple[int | slice, ...], digest: str) -> np.ndarray:
    """Part of an array, which must have the digest that the catalogue gives it."""
    with _damage_reported(store, key):
        return _checked(_open_array(store, key, variable)[part], digest)


def is_intact(store: Store, key: str) -> bool:
    """Whether every file is as it was written. Nothing is decoded."""
    try:
        for _ in _checked_files(store, key):
            pass
    except DamageError:
        return False
    return True


def copy_group(source: Store, target: Store, key: str) -> None:
    for name, content in _checked_files(source, key):
        target.write(f"{key}/{name}", content)
    target.write(f"{key}/{_METADATA}", source.read(f"{key}/{_METADATA}"))


def _checked_files(store: Store, key: str) -> Iterator[tuple[str, bytes]]:
    with _damage_reported(store, key):
        for name, digest in read_attributes(store, key)["digests"].items():
            content = store.read(f"{key}/{name}")
            if ".." in name or digest_bytes(content) != digest:
                raise ValueError(f"{name} has changed")
            yield name, content


def _open_array(store: Store, key: str, variable: Variable) -> Any:
    import zarr

    return zarr.open_array(store.zarr_store(f"{key}/{variable.name}"), mode="r", zarr_format=3)


def _checked(data: np.ndarray, digest: str) -> np.ndarray:
    data = np.ascontiguousarray(data)
    if digest_array(data) != digest:
        raise ValueError("the data do not match their checksum")
    return data


@contextmanager
def _damage_reported(store: Store, key: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, ValueError, KeyError, IndexError, TypeError, RuntimeError) as error:
        raise DamageError(
            f"its stored copy ({key}) is missing or damaged; ingest the original again to repair it"
        ) from error
