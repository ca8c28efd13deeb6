"""Arrays stored as one zarr shard with a chunk for each slice, such as each card of a batch.

Zarr would encode a shard only from the whole array, and copies each chunk several times on the way. A shard is just its
chunks followed by an index of them, so here each slice is compressed and written as it arrives, and none is kept.
"""

import google_crc32c
import numpy as np
import zstandard

from ichnos.storage.digests import running_digest
from ichnos.storage.syncing import Append

# Zstd's level 1 with a quarter of the hash table. On paper's grain that is a fifth quicker, and 7% larger.
_QUICK = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_FAST, hash_log=12, min_match=7, window_log=17, write_content_size=True
)


class Shard:
    """Slices of one shape and type. Smaller ones are padded with ``fill`` at the end of each axis."""

    def __init__(self, write: Append, slice_shape: tuple[int, ...], dtype: str, fill: int) -> None:
        self.slice_shape, self.dtype = slice_shape, np.dtype(dtype).newbyteorder("<")
        self._write, self._fill = write, fill
        self._compressor = zstandard.ZstdCompressor(compression_params=_QUICK)
        self._hasher = running_digest()
        self._ends = [0]

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self._ends) - 1, *self.slice_shape

    @property
    def stored_bytes(self) -> int:
        return self._ends[-1]

    @property
    def digest(self) -> str:
        return self._hasher.hexdigest()

    def append(self, values: np.ndarray) -> None:
        if values.shape != self.slice_shape:
            padding = [(0, room - length) for room, length in zip(self.slice_shape, values.shape, strict=True)]
            values = np.pad(values, padding, constant_values=self._fill)
        chunk = self._compressor.compress(np.ascontiguousarray(values, self.dtype).data)
        self._ends.append(self.stored_bytes + self._add(chunk))

    def close(self) -> None:
        """End the shard with its index of each chunk's offset and length."""
        self._add(np.column_stack([self._ends[:-1], np.diff(self._ends)]).astype("<u8").tobytes())

    def _add(self, part: bytes) -> int:
        pieces = part, google_crc32c.value(part).to_bytes(4, "little")
        for piece in pieces:
            self._write(piece)
            self._hasher.update(piece)
        return sum(map(len, pieces))
