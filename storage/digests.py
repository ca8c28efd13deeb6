"""Short names for content: what identifies a scan, keys a stage and reveals damage."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import xxhash


def digest_bytes(data: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(data)


def running_digest() -> xxhash.xxh3_64:
    """Fed a file's pieces in turn, it gives the ``digest_bytes`` of the whole."""
    return xxhash.xxh3_64()


def digest_array(array: np.ndarray) -> str:
    hasher = xxhash.xxh3_64(f"{array.dtype.str}{tuple(map(int, array.shape))}".encode())
    hasher.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return hasher.hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def digest(*parts: Any) -> str:
    """Name plain data, such as a stage's inputs and settings."""
    return digest_bytes(json.dumps(parts, sort_keys=True, default=str).encode())
