"""Readers of radar instruments' files. Any bytes give data or an ``InputError``, whose message is the cause."""

from pathlib import Path

import numpy as np

from ichnos.storage.errors import InputError
from ichnos.storage.ordering import in_counting_order
from ichnos.storage.radar.gssi import read_dzt
from ichnos.storage.radar.ids import read_dt
from ichnos.storage.radar.mala import read_impulse, read_mala
from ichnos.storage.radar.records import LIMITS, Channel, RadarFile, line_samples
from ichnos.storage.radar.segy import read_segy
from ichnos.storage.radar.sensoft import read_dt1

__all__ = ["LIMITS", "SUFFIXES", "Channel", "RadarFile", "find_radar_files", "line_samples", "read_radar"]

_READERS = {
    ".dzt": read_dzt,
    ".dt1": read_dt1,
    ".rd3": read_mala,
    ".rd7": read_mala,
    ".iprb": read_impulse,
    ".dt": read_dt,
    ".sgy": read_segy,
    ".segy": read_segy,
}
SUFFIXES = frozenset(_READERS)


def read_radar(path: str | Path) -> RadarFile:
    """Read the file that holds the traces; its header file, if the format has one, must lie beside it."""
    path = Path(path)
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"not a radar data file: its name should end in one of {', '.join(_READERS)}")
    try:
        if not path.is_file():
            raise InputError("there is no such file")
        if path.stat().st_size > LIMITS.file_bytes:
            raise InputError(f"it is larger than the limit of {LIMITS.file_bytes // 2**20} MiB; split the line")
        radar = reader(path)
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror or error}") from error
    floats = [channel.stored for channel in radar.channels if channel.stored.dtype.kind == "f"]
    if lost := sum(np.count_nonzero(~np.isfinite(stored)) for stored in floats):
        radar.notes.append(f"{lost} samples are not numbers, and count as zero")
    return radar


def find_radar_files(folder: Path) -> list[Path]:
    """A folder's lines in the order they were numbered, so ``LINE2`` comes before ``LINE10``.

    Hidden files are passed over, and so is an rd3 beside an rd7: MALÅ instruments save one line as both.
    """
    files = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]
    in_32_bits = {path.stem for path in files if path.suffix.lower() == ".rd7"}
    lines = [path for path in files if not (path.suffix.lower() == ".rd3" and path.stem in in_32_bits)]
    return sorted(lines, key=lambda path: (in_counting_order(path.name), path))
