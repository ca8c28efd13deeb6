"""B-scans in the archive: batches of lines, with the samples exactly as the instrument stored them."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ichnos.kernels.gpr.records import Line
from ichnos.storage.digests import digest_array
from ichnos.storage.errors import DamageError
from ichnos.storage.gpr_tables import LINES
from ichnos.storage.groups import Variable, is_intact, new_batch_name, read_shard, write_group, write_shard
from ichnos.storage.log import Row
from ichnos.storage.radar import Channel, line_samples
from ichnos.storage.store import Store

AMPLITUDE = Variable("amplitude", ("line", "trace", "time"), "", "1", "samples as stored, in the file's own type")
TRACES = Variable("traces", ("line",), "int32", "1", "the line's traces; those beyond are padding")
TIME = Variable("time", ("time",), "float64", "ns", "two-way time from the start of the trace")


def batch_key(batch: str) -> str:
    return f"{LINES.arrays}/{batch}"


def bscan_id(stored: np.ndarray) -> str:
    return digest_array(stored.astype(stored.dtype.newbyteorder("="), copy=False))


def write_lines(store: Store, channels: Sequence[Channel]) -> list[tuple[str, int]]:
    """Store B-scans, and return each one's batch and slot. Those that were sampled alike share a batch."""

    def sampling(position: int) -> tuple[str, int, float]:
        channel = channels[position]
        return channel.stored.dtype.name, channel.stored.shape[1], channel.window_ns

    places = {}
    for (dtype, samples, window_ns), alike in groupby(sorted(range(len(channels)), key=sampling), sampling):
        positions, batch = list(alike), new_batch_name()
        traces = np.array([len(channels[position].stored) for position in positions])
        key, amplitude = batch_key(batch), AMPLITUDE._replace(dtype=dtype)
        with write_shard(store, key, amplitude, (int(traces.max()), samples), fill=0) as shard:
            for slot, position in enumerate(positions):
                shard.append(channels[position].stored)
                places[position] = (batch, slot)
        times_ns = np.arange(samples) * window_ns / samples
        write_group(store, key, {amplitude: shard, TRACES: traces, TIME: times_ns})
    return [places[position] for position in range(len(channels))]


def is_stored(store: Store, batch: str) -> bool:
    return is_intact(store, batch_key(batch))


def read_lines(store: Store, rows: Sequence[Row]) -> list[Line]:
    """The lines of these catalogue rows, in their order. Each batch is read once."""
    lines = {}
    for batch in {row["batch"] for row in rows}:
        padded = read_shard(store, batch_key(batch), AMPLITUDE)
        for position, row in enumerate(rows):
            if row["batch"] == batch:
                lines[position] = _line(row, padded[row["slot"], : row["traces"]])
    return [lines[position] for position in range(len(rows))]


def _line(row: Row, stored: np.ndarray) -> Line:
    if bscan_id(stored) != row["bscan_id"]:
        raise DamageError(f"the stored copy of {row['file']} is damaged; ingest the original again to repair it")
    return Line(
        samples=line_samples(stored, row["format"]),
        interval_ns=row["window_ns"] / row["samples"],
        start_m=(row["x0_m"], row["y0_m"]),
        end_m=(row["x1_m"], row["y1_m"]),
        antenna_mhz=row["antenna_mhz"],
    )
