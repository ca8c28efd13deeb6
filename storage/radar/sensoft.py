"""Sensors & Software's DT1, with its HD header: each trace follows 32 floats of its own."""

from pathlib import Path

import numpy as np

from ichnos.kernels.units import FOOT_M
from ichnos.storage.errors import InputError
from ichnos.storage.radar.headers import Header
from ichnos.storage.radar.records import RadarFile, checked_channel
from ichnos.storage.radar.traces import read_traces

_TRACE_HEADER_BYTES = 128
_UNITS_M = {"": 1.0, "m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "ft": FOOT_M, "feet": FOOT_M, "in": 0.0254}


def read_dt1(path: Path) -> RadarFile:
    header = Header(path, ".HD", "=")
    samples = int(header.positive("NUMBER OF PTS/TRC"))
    first = np.fromfile(path, "<f4", 6).tolist()
    if len(first) < 6 or first[2] != samples:
        raise InputError(f"not the DT1 file that {header.name} describes: its first trace has not {samples:g} samples")

    notes: list[str] = []
    stored = read_traces(path, "<f4" if first[5] == 4 else "<i2", samples, notes, prefix=_TRACE_HEADER_BYTES)[:, 0]
    header.note_trace_count("NUMBER OF TRACES", len(stored), notes)
    step, unit_m = header.number("STEP SIZE USED"), _UNITS_M.get(header.text("POSITION UNITS").lower())
    spacing_m = abs(step) * unit_m if step and unit_m else None
    channel = checked_channel(
        stored, header.positive("TOTAL TIME WINDOW"), spacing_m, header.number("NOMINAL FREQUENCY")
    )
    is_gather = any(mode in header.text("SURVEY MODE").upper() for mode in ("CMP", "WARR"))
    if is_gather:
        notes.append("this is a CMP or WARR gather, not a survey line")
    return RadarFile("DT1", (channel,), notes, is_gather)
