"""From raw traces to a clean B-scan, with no settings: every width is a share of the period found in the data.

B-scans are (trace, sample). Times are two-way, in nanoseconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.records import Line


@dataclass(frozen=True)
class Conditioning:
    noise_periods: float = 0.1  # a Gaussian this wide keeps 82% of the centre frequency, and 17% of three times it
    wow_periods: float = 0.5  # taking away one this wide keeps 99% of the centre frequency, and 27% of a quarter of it
    nominal_range: tuple[float, float] = (0.25, 2.0)  # ground pulls an antenna's frequency down, but not this far
    direct_wave_share: float = 0.3  # gain can make late echoes the strongest, so take the first peak of this height
    spectrum_traces: int = 32  # from each line; more change nothing


CONDITIONING = Conditioning()


def centre_period_ns(lines: Sequence[Line]) -> float:
    """The period of the pulse: the median, over the lines, of the centre of the spectrum's main peak."""
    return float(np.median([1 / _centre_ghz(line) for line in lines]))


def time_zero_ns(line: Line, period_ns: float) -> float:
    """When the pulse enters the ground: the first strong peak of the mean trace's envelope, which is the direct wave.

    Headers' own time zeros are unreliable, and drift from line to line as the instrument warms up.
    """
    trace = line.samples.mean(axis=0, dtype=np.float64)
    count = len(trace)
    # A recording can start within the direct wave, so rest is the median, not the first sample.
    spectrum = np.fft.rfft(trace - np.median(trace), 2 * count)
    cycles = np.fft.rfftfreq(2 * count, line.interval_ns) * period_ns
    low, wow = (
        np.exp(-2 * (np.pi * width * cycles) ** 2) for width in (CONDITIONING.noise_periods, CONDITIONING.wow_periods)
    )
    envelope = np.abs(np.fft.ifft(spectrum * (low - wow), 2 * count))[:count]
    strong = envelope >= CONDITIONING.direct_wave_share * envelope.max()
    onset = int(strong.argmax())
    peak = onset + int(envelope[onset : onset + round(period_ns / line.interval_ns) + 1].argmax())
    shift = peak_offset(*envelope[peak - 1 : peak + 2]) if 0 < peak < count - 1 else 0.0
    return (peak + shift) * line.interval_ns


def dewow(line: Line, period_ns: float, interval_ns: float, samples: int) -> np.ndarray:
    """The line without its slow drift and fast noise, sampled ``samples`` times from time zero.

    Filtering and resampling are one product with a difference of Gaussians. Times past the recording are zero.
    """
    times_ns = time_zero_ns(line, period_ns) + interval_ns * np.arange(samples)
    wow_ns = CONDITIONING.wow_periods * period_ns
    used = min(line.samples.shape[1], int((times_ns[-1] + 4 * wow_ns) / line.interval_ns) + 2)
    recorded_ns = line.interval_ns * np.arange(used)
    times_ns = times_ns[times_ns <= recorded_ns[-1]]
    noise_ns = max(CONDITIONING.noise_periods * period_ns, line.interval_ns / 2)
    weights = _averaging(recorded_ns, times_ns, noise_ns) - _averaging(recorded_ns, times_ns, wow_ns)
    traces = line.samples[:, :used]
    # Gains are arbitrary, and a float file's could overflow later squares.
    scale = max(float(traces.max()), -float(traces.min()), 1e-30)
    bscan = np.zeros((len(traces), samples), np.float32)
    bscan[:, : len(times_ns)] = (traces / np.float32(scale)) @ weights
    return bscan


def remove_background(bscan: np.ndarray, traces: int | None = None) -> np.ndarray:
    """Subtract, at each time, the mean of a sliding window of ``traces``, or of the whole line (Annan 1993).

    The window keeps its length at the line's ends, so that an echo there is not taken for background.
    """
    if traces is None or traces >= len(bscan):
        return bscan - bscan.mean(axis=0, dtype=np.float64).astype(np.float32)
    sums = np.zeros((len(bscan) + 1, bscan.shape[1]))
    np.cumsum(bscan, axis=0, out=sums[1:])
    means = ((sums[traces:] - sums[:-traces]) / traces).astype(np.float32)
    return bscan - means[np.clip(np.arange(len(bscan)) - traces // 2, 0, len(means) - 1)]


def resample_traces(bscan: np.ndarray, traces: int) -> np.ndarray:
    """``traces`` evenly spaced traces between the same ends. Thinning averages, so that noise does not alias."""
    step = (len(bscan) - 1) / max(traces - 1, 1)
    at = np.linspace(0, len(bscan) - 1, traces)
    if step < 2:
        return _interpolate(bscan, at)
    sums = np.zeros((len(bscan) + 1, bscan.shape[1]))
    np.cumsum(bscan, axis=0, out=sums[1:])
    low, high = (np.clip(at + 0.5 + side * step / 2, 0, len(bscan)) for side in (-1, 1))
    return ((_interpolate(sums, high) - _interpolate(sums, low)) / (high - low)[:, None]).astype(np.float32)


def condition(line: Line, period_ns: float, interval_ns: float, samples: int) -> np.ndarray:
    """The line dewowed, sampled from time zero, and without its mean trace."""
    return remove_background(dewow(line, period_ns, interval_ns, samples))


def peak_offset(before: float, peak: float, after: float) -> float:
    """Where a parabola through three evenly spaced values peaks, in steps from the middle one."""
    bend = before - 2 * peak + after
    return float(np.clip((before - after) / (2 * bend), -0.5, 0.5)) if bend < 0 else 0.0


def _centre_ghz(line: Line) -> float:
    traces = line.samples[:: max(1, len(line.samples) // CONDITIONING.spectrum_traces)].astype(np.float64)
    count = 2 * traces.shape[1]
    ghz = np.fft.rfftfreq(count, line.interval_ns)
    power = (np.abs(np.fft.rfft(traces - traces.mean(axis=1, keepdims=True), count)) ** 2).mean(axis=0)
    # The frequency discounts the wow, and the square discounts the noise floor.
    weights = (power * ghz) ** 2
    if line.antenna_mhz:
        low, high = (share * line.antenna_mhz / 1000 for share in CONDITIONING.nominal_range)
        possible = (low <= ghz) & (ghz <= high)
        weights = weights * possible if possible.any() else weights
    if not weights.any():
        return float(ghz[-1] / 4)
    return float(np.exp(np.average(np.log(ghz[1:]), weights=weights[1:])))


def _averaging(recorded_ns: np.ndarray, times_ns: np.ndarray, width_ns: float) -> np.ndarray:
    """A (recorded, wanted) matrix of Gaussian means, each summing to one even at the trace's ends."""
    distance = np.subtract.outer(recorded_ns / width_ns, times_ns / width_ns).astype(np.float32)
    weights = np.exp(-0.5 * np.minimum(distance**2, 50))  # the cap avoids subnormal numbers, which are slow
    return weights / weights.sum(axis=0)


def _interpolate(rows: np.ndarray, at: np.ndarray) -> np.ndarray:
    below = at.astype(np.intp)
    share = (at - below).astype(rows.dtype)[:, None]
    return rows[below] * (1 - share) + rows[np.minimum(below + 1, len(rows) - 1)] * share
