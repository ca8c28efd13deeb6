"""IDS's dt: records of one length, each opening with a four-byte tag. Header records come first, then traces."""

from pathlib import Path

from ichnos.storage.errors import InputError
from ichnos.storage.radar.headers import parse_number
from ichnos.storage.radar.records import LIMITS, RadarFile, check_shape, checked_channel
from ichnos.storage.radar.traces import read_traces

_TAG_BYTES = 4
_FLOAT_CHARACTERS = 16
_H_FLOATS_AT = _TAG_BYTES + 11 * 4
_ATX_MHZ_AT = _TAG_BYTES + 3 * _FLOAT_CHARACTERS


def read_dt(path: Path) -> RadarFile:
    with path.open("rb") as file:
        head = file.read(2 * LIMITS.header_bytes)
    length = int.from_bytes(head[4:6], "little")
    if head[:1] != b"V" or length % 2:
        raise InputError("not an IDS dt file: it does not open with a version record")
    samples = (length - _TAG_BYTES) // 2
    check_shape(samples, 1)

    sweep = transmitter = b""
    for offset in range(0, len(head), length):
        record = head[offset : offset + length]
        if record.startswith(b"R"):
            break
        if record.startswith(b"H"):
            sweep = record
        elif record.startswith(b"ATX"):
            transmitter = record
    else:
        raise InputError("it holds no trace record; copy it from the instrument again")
    window_s, spacing_m = (_number_at(sweep, _H_FLOATS_AT + index * _FLOAT_CHARACTERS) for index in (2, 6))
    if window_s is None:
        raise InputError("it has no H record that gives the time window")

    notes: list[str] = []
    words = read_traces(path, "<i2", samples + 2, notes, offset=offset)[:, 0]
    is_trace = words[:, 0] & 0xFF == ord("R")
    if not is_trace.all():
        notes.append(f"{(~is_trace).sum()} records among the traces are not traces, and were left out")
    channel = checked_channel(
        words[is_trace, 2:], round(window_s * 1e9, 6), spacing_m, _number_at(transmitter, _ATX_MHZ_AT)
    )
    return RadarFile("IDS", (channel,), notes)


def _number_at(record: bytes, offset: int) -> float | None:
    return parse_number(record[offset : offset + _FLOAT_CHARACTERS].replace(b"\0", b" ").decode("ascii", "replace"))
