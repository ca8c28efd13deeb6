"""The part that the binary formats share: equal records, one after another, to the end of the file."""

from pathlib import Path

import numpy as np

from ichnos.storage.radar.records import check_shape


def read_traces(
    path: Path, dtype: str, samples: int, notes: list[str], *, offset: int = 0, prefix: int = 0, channels: int = 1
) -> np.ndarray:
    """Every whole trace from ``offset`` on, as (trace, channel, sample). Each follows ``prefix`` bytes of header.

    The count comes from the file's size, since instruments that lose power leave their headers out of date.
    """
    check_shape(samples, 1)
    record = np.dtype([("prefix", "u1", (prefix,)), ("samples", dtype, (channels, samples))])
    count, left_over = divmod(path.stat().st_size - offset, record.itemsize)
    check_shape(samples, count)
    if left_over:
        notes.append(f"a partial trace at the end ({left_over} of {record.itemsize} bytes) was left out")
    return np.fromfile(path, record, count, offset=offset)["samples"]
