"""GSSI's DZT: a 1024-byte header for each channel, then scans with their channels interleaved."""

import struct
from pathlib import Path

import numpy as np

from ichnos.storage.errors import InputError
from ichnos.storage.radar.headers import antenna_mhz
from ichnos.storage.radar.records import LIMITS, RadarFile, checked_channel
from ichnos.storage.radar.traces import read_traces

_BLOCK = 1024
_DTYPES = {8: "u1", 16: "<u2", 32: "<i4"}
_MODELS_MHZ = {"3207": 100, "5106": 200, "5103": 400, "50400": 400, "D50800": 800, "3101": 900, "51600": 1600}


def read_dzt(path: Path) -> RadarFile:
    with path.open("rb") as file:
        headers = file.read(_BLOCK * LIMITS.channels)
    if len(headers) < _BLOCK:
        raise InputError("not a DZT file: it is shorter than a DZT header")
    # The tag at byte 0 takes too many values to identify the format.
    data_at, samples, bits = struct.unpack_from("<3H", headers, 2)
    (channels,) = struct.unpack_from("<H", headers, 52)
    if bits not in _DTYPES or not 1 <= channels <= LIMITS.channels or data_at < channels:
        raise InputError("not a DZT file: its first bytes are no GSSI header")

    notes: list[str] = []
    offset = _BLOCK * (data_at if data_at < _BLOCK else channels)
    stored = read_traces(path, _DTYPES[bits], samples, notes, offset=offset, channels=channels)
    scans_per_m = _float_at(headers, 14)
    spacing_m = 1 / scans_per_m if scans_per_m > 0 else None
    found = []
    for index in range(channels):
        header = headers[index * _BLOCK :]
        window_ns = _float_at(header, 26) or _float_at(headers, 26)
        found.append(checked_channel(stored[:, index], window_ns, spacing_m, _frequency_mhz(header[98:112])))
    return RadarFile("DZT", tuple(found), notes)


def _float_at(header: bytes, offset: int) -> float:
    """A float32 as the decimal that the operator typed: 25.4, not 25.399999618."""
    return float(str(np.frombuffer(header, "<f4", 1, offset)[0]))


def _frequency_mhz(field: bytes) -> float | None:
    name = field.partition(b"\0")[0].decode("ascii", "replace").strip()
    return next((float(mhz) for model, mhz in _MODELS_MHZ.items() if name.startswith(model)), antenna_mhz(name))
