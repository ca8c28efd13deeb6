"""MALÅ's rd3 and rd7, and ImpulseRadar's iprb, which descends from them: bare traces beside a text header."""

import math
from pathlib import Path

from ichnos.storage.errors import InputError
from ichnos.storage.radar.headers import Header, antenna_mhz
from ichnos.storage.radar.records import RadarFile, checked_channel
from ichnos.storage.radar.traces import read_traces


def read_mala(path: Path) -> RadarFile:
    dtype = "<i4" if path.suffix.lower() == ".rd7" else "<i2"
    return _read_bare("MALA", path, Header(path, ".rad", ":"), dtype, "DISTANCE INTERVAL", "ANTENNAS")


def read_impulse(path: Path) -> RadarFile:
    header = Header(path, ".iprh", ":")
    bits = header.positive("DATA VERSION")
    if bits not in (16, 32):
        raise InputError(f"{header.name} gives DATA VERSION {bits:g}, and only 16 and 32 are known")
    return _read_bare("ImpulseRadar", path, header, f"<i{bits / 8:.0f}", "USER DISTANCE INTERVAL", "ANTENNA")


def _read_bare(format: str, path: Path, header: Header, dtype: str, spacing_key: str, antenna_key: str) -> RadarFile:
    notes: list[str] = []
    samples = int(header.positive("SAMPLES"))
    stored = read_traces(path, dtype, samples, notes)[:, 0]
    header.note_trace_count("LAST TRACE", len(stored), notes)
    window_ns = 1000 * samples / header.positive("FREQUENCY")  # the sampling rate in MHz, not the antenna's
    stated_ns = header.number("TIMEWINDOW")
    if stated_ns and not math.isclose(stated_ns, window_ns, rel_tol=0.01):
        notes.append(
            f"{header.name} gives TIMEWINDOW {stated_ns:g} ns, but SAMPLES / FREQUENCY is {window_ns:g} ns, "
            "which was used"
        )
    channel = checked_channel(stored, window_ns, header.number(spacing_key), antenna_mhz(header.text(antenna_key)))
    return RadarFile(format, (channel,), notes)
