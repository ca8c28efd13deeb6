"""Writers of small radar files, from the formats' layouts. Each returns the path of the file that holds the traces."""

import struct
from types import SimpleNamespace

import numpy as np
import pytest


def dzt(path, stored, *, data_at=1024, scans_per_m=50.0, windows_ns=(25.0,), antennas=(b"800MHz",)):
    """``stored`` is (trace, sample) or (trace, channel, sample)."""
    headers = bytearray(1024 * (data_at if data_at < 1024 else len(antennas)))
    for index, (window_ns, antenna) in enumerate(zip(windows_ns, antennas, strict=True)):
        at = 1024 * index
        struct.pack_into("<4H", headers, at, 0x00FF, data_at, stored.shape[-1], 8 * stored.itemsize)
        struct.pack_into("<f8xf", headers, at + 14, scans_per_m, window_ns)
        struct.pack_into("<H", headers, at + 52, len(antennas))
        struct.pack_into("14s", headers, at + 98, antenna)
    path.write_bytes(headers + stored.tobytes())
    return path


def dt1(path, stored, suffix=".HD", **keys):
    keys = {
        "NOMINAL FREQUENCY": "800.0",
        "STEP SIZE USED": "0.02",
        "POSITION UNITS": "m",
        "TOTAL TIME WINDOW": "25.0",
        "NUMBER OF PTS/TRC": stored.shape[1],
        "NUMBER OF TRACES": len(stored),
    } | keys
    text = "1234\r\r\nBeach\r\r\n" + "".join(f"{key:18} = {value} \r\r\n" for key, value in keys.items())
    path.with_suffix(suffix).write_bytes(text.encode())
    prefix = struct.pack("<6f104x", 1, 0, stored.shape[1], 0, 0, stored.itemsize)
    path.write_bytes(b"".join(prefix + trace.tobytes() for trace in stored))
    return path


def bare(path, stored, **keys):
    keys = {"SAMPLES": stored.shape[1], "FREQUENCY": stored.shape[1] * 40.0, "SITE": "Ōkārito\0\0"} | keys
    if path.suffix == ".iprb":
        keys = {"DATA VERSION": 8 * stored.itemsize, "USER DISTANCE INTERVAL": 0.02, "ANTENNA": "800 MHz"} | keys
    else:
        keys = {"DISTANCE INTERVAL": " 0.020000\0", "ANTENNAS": "800_shielded"} | keys
    text = "".join(f"{key}:{value}\r\n" for key, value in keys.items())
    path.with_suffix(".iprh" if path.suffix == ".iprb" else ".rad").write_bytes(text.encode())
    path.write_bytes(stored.tobytes())
    return path


def ids(path, stored):
    length = 4 + 2 * stored.shape[1]
    floats = "".join(f"{value:16.6E}" for value in (2e8, 1e8, 25e-9, 25e-9, 0, 0, 0.02)).encode()
    records = [
        b"V\3\0\0" + struct.pack("<H", length),
        b"ATX\0" + b"    0.000000E+00" * 3 + b"  800",
        b"H\0\0\0" + bytes(44) + floats,
        *(b"R\0\0\0" + trace.tobytes() for trace in stored),
    ]
    path.write_bytes(b"".join(record.ljust(length, b" ") for record in records))
    return path


def segy(path, stored, interval_ps=250):
    order = ">" if stored.dtype.byteorder == ">" else "<"
    header = bytearray(3600)
    code = {"f4": 5, "i2": 3}[stored.dtype.str[1:]]
    struct.pack_into(f"{order}H2xH2xH", header, 3216, interval_ps, stored.shape[1], code)
    path.write_bytes(header + b"".join(bytes(240) + trace.tobytes() for trace in stored))
    return path


@pytest.fixture(scope="session")
def write():
    def any_format(path, stored):
        writers = {".dzt": dzt, ".dt1": dt1, ".dt": ids, ".sgy": segy}
        return writers.get(path.suffix.lower(), bare)(path, stored)

    return SimpleNamespace(dzt=dzt, dt1=dt1, bare=bare, segy=segy, any=any_format)


@pytest.fixture(scope="session")
def ramp():
    """Six traces of 100 samples, in a given type."""
    return lambda dtype="<i2": (np.arange(600).reshape(6, 100) % 251).astype(dtype)
