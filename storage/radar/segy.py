"""SEG-Y as radar programs write it: in either byte order, with picoseconds where the standard has microseconds."""

from pathlib import Path
from typing import Literal

from ichnos.storage.errors import InputError
from ichnos.storage.radar.records import RadarFile, check_shape, checked_channel

_HEADER_BYTES = 3600
_SAMPLE_FORMATS = {1, 2, 3, 5, 8, 11, 16}  # IBM and IEEE floats, and the integers of up to 32 bits
_BYTE_ORDERS: tuple[Literal["big", "little"], ...] = ("big", "little")


def read_segy(path: Path) -> RadarFile:
    import segyio

    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    order = next((order for order in _BYTE_ORDERS if int.from_bytes(header[3224:3226], order) in _SAMPLE_FORMATS), None)
    if order is None or len(header) < _HEADER_BYTES:
        raise InputError("not a SEG-Y file: its header names no known sample format")
    check_shape(int.from_bytes(header[3220:3222], order), 1)
    try:
        with segyio.open(str(path), ignore_geometry=True, endian=order) as segy:
            check_shape(len(segy.samples), segy.tracecount)
            interval = segy.bin[segyio.BinField.Interval] or segy.header[0][segyio.TraceField.TRACE_SAMPLE_INTERVAL]
            stored = segy.trace.raw[:]
    except (RuntimeError, IndexError, ValueError) as error:
        raise InputError(f"this SEG-Y file is cut short or damaged ({error}); export it again") from error
    interval_ps = interval % 2**16  # segyio reads the field as signed
    # Writers disagree on the scale of the coordinates, so only the lines sheet gives the spacing.
    return RadarFile("SEG-Y", (checked_channel(stored, stored.shape[1] * interval_ps / 1000, None, None),))
