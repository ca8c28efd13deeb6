"""What a radar file holds, whatever instrument wrote it, and the limits on its size."""

from dataclasses import dataclass, field

import numpy as np

from ichnos.storage.errors import InputError


@dataclass(frozen=True)
class Limits:
    """A 50 m line at 1 cm, with 1024 samples of 32 bits, has 5000 traces in 20 MiB. These lie far above that."""

    file_bytes: int = 512 * 2**20
    header_bytes: int = 2**20
    traces: int = 500_000
    min_samples: int = 16  # fewer cannot hold the direct wave and one echo
    max_samples: int = 32_768
    channels: int = 16
    min_window_ns: float = 0.1  # a centimetre of ground
    max_window_ns: float = 1e6  # ten times the thickest ice


LIMITS = Limits()

# GSSI and IDS instruments keep a trace counter and the operator's marks in each trace's first samples.
_BOOKKEEPING_SAMPLES = {"DZT": 2, "IDS": 2}


@dataclass(frozen=True)
class Channel:
    """One antenna's traces, exactly as stored. ``spacing_m`` is None for a line recorded by time."""

    stored: np.ndarray  # (trace, sample)
    window_ns: float
    spacing_m: float | None
    antenna_mhz: float | None

    @property
    def interval_ns(self) -> float:
        return self.window_ns / self.stored.shape[1]

    def length_note(self, length_m: float) -> str | None:
        """A remark if the odometer contradicts a line's stated length by more than a wheel slips on sand."""
        if self.spacing_m is None:
            return None
        walked_m = self.spacing_m * (len(self.stored) - 1)
        if abs(walked_m - length_m) <= max(0.1 * length_m, 2 * self.spacing_m):
            return None
        return (
            f"the odometer recorded {walked_m:.2f} m, but the line's ends are {length_m:.2f} m apart; "
            "the traces were spread between the ends, so check those and their units"
        )


@dataclass(frozen=True)
class RadarFile:
    """A file's channels, which all have the same shape, and remarks for the user."""

    format: str
    channels: tuple[Channel, ...]
    notes: list[str] = field(default_factory=list)
    is_gather: bool = False

    def line_channel(self, number: int = 1) -> Channel:
        """The channel to survey with, counted from 1."""
        if self.is_gather:
            raise InputError("this is a CMP or WARR gather, in which the antennas move apart, not a survey line")
        if not 1 <= number <= len(self.channels):
            raise InputError(f"there is no channel {number}: the file has {len(self.channels)}, counted from 1")
        if len(self.channels[0].stored) < 2:
            raise InputError("it holds a single trace, which is not a survey line")
        return self.channels[number - 1]

    def info(self) -> dict[str, str | int | float | None]:
        """The header's facts, for the first channel, and the sum of every channel's samples, to a whole number."""
        first = self.channels[0]
        return {
            "format": self.format,
            "samples": first.stored.shape[1],
            "traces": first.stored.shape[0],
            "channels": len(self.channels),
            "window_ns": first.window_ns,
            "spacing_m": first.spacing_m,
            "antenna_mhz": first.antenna_mhz,
            "stored_sum": round(sum(_total(channel.stored) for channel in self.channels)),
        }


def line_samples(stored: np.ndarray, format: str) -> np.ndarray:
    """Stored samples as a ``Line`` wants them: float32, about zero, with counters and marks masked."""
    samples = stored.astype(np.float32, order="C")
    if stored.dtype.kind == "u":
        samples -= 2 ** (8 * stored.itemsize - 1)
    elif stored.dtype.kind == "f":
        samples[~np.isfinite(samples)] = 0
    masked = _BOOKKEEPING_SAMPLES.get(format, 0)
    # Repeating the first true sample leaves no step that could pass for the direct wave.
    samples[:, :masked] = samples[:, masked, None]
    return samples


def check_shape(samples: float, traces: int) -> None:
    if not LIMITS.min_samples <= samples <= LIMITS.max_samples:
        raise InputError(
            f"its header gives {samples:g} samples a trace, outside the limits of "
            f"{LIMITS.min_samples} to {LIMITS.max_samples:,}"
        )
    if traces < 1:
        raise InputError("it holds no whole trace; copy it from the instrument again")
    if traces > LIMITS.traces:
        raise InputError(f"it holds {traces:,} traces, and the limit is {LIMITS.traces:,}; split the line")


def checked_channel(stored: np.ndarray, window_ns: float, spacing_m: float | None, mhz: float | None) -> Channel:
    """A channel with a possible time window. An impossible spacing or frequency is merely unknown."""
    if not LIMITS.min_window_ns <= window_ns <= LIMITS.max_window_ns:
        raise InputError(f"its header gives a time window of {window_ns:g} ns, which no radar records")
    return Channel(stored, window_ns, _within(spacing_m, 1e-5, 1e3), _within(mhz, 1, 2e4))


def _within(value: float | None, low: float, high: float) -> float | None:
    return value if value is not None and low <= value <= high else None


def _total(stored: np.ndarray) -> float:
    if stored.dtype.kind != "f":
        return int(stored.sum(dtype=np.int64))
    with np.errstate(invalid="ignore"):
        return float(stored.sum(dtype=np.float64, where=np.isfinite(stored)))
