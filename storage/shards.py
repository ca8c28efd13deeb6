"""Arrays stored as one zarr shard with a chunk for each slice, such as each card of a batch.

Zarr would encode a shard only from the whole array, and copies each chunk several times on the way. A shard is just its
chunks followed by an index of them, so here each slice is compressed as it arrives, and its pixels need not be kept.
"""

from typing import cast

import google_crc32c
import numpy as np
import zstandard

# Zstd's level 1 with a quarter of the hash table. On paper's grain that is a fifth quicker, and 7% larger.
_QUICK = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_FAST, hash_log=12, min_match=7, window_log=17, write_content_size=True
)


class Shard:
    """Slices of one shape and type. Smaller ones are padded with ``fill`` at the end of each axis."""

    def __init__(self, slice_shape: tuple[int, ...], dtype: str, fill: int) -> None:
        self.slice_shape, self.dtype = slice_shape, np.dtype(dtype).newbyteorder("<")
        self._fill = fill
        self._compressor = zstandard.ZstdCompressor(compression_params=_QUICK)
        self._content = bytearray()
        self._ends = [0]

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self._ends) - 1, *self.slice_shape

    @property
    def stored_bytes(self) -> int:
        return len(self._content)

    def append(self, values: np.ndarray) -> None:
        if values.shape != self.slice_shape:
            padding = [(0, room - length) for room, length in zip(self.slice_shape, values.shape, strict=True)]
            values = np.pad(values, padding, constant_values=self._fill)
        self._add(self._compressor.compress(np.ascontiguousarray(values, self.dtype).data))
        self._ends.append(len(self._content))

    def close(self) -> bytes:
        """End the shard with its index of each chunk's offset and length, and return it."""
        self._add(np.column_stack([self._ends[:-1], np.diff(self._ends)]).astype("<u8").tobytes())
        return cast(bytes, self._content)  # a copy would cost as much as writing it

    def _add(self, part: bytes) -> None:
        self._content += part
        self._content += google_crc32c.value(part).to_bytes(4, "little")
