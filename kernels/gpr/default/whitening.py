"""Make the ground's clutter white, so that a sum along a hyperbola becomes the matched filter for a buried object.

Layers, dipping beds and ringing each fill a small part of a line's frequency-wavenumber spectrum, while a hyperbola
spreads over all of it. Dividing by the line's own smoothed spectrum removes whatever clutter this ground has, and
deconvolves whatever pulse this antenna has, with nothing known beforehand of either.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.conditioning import dewow, remove_background, resample_traces
from ichnos.kernels.gpr.default.lattice import FINE_PER_ROW, LATTICE, ROWS_PER_PERIOD, Lattice
from ichnos.kernels.gpr.default.smoothing import gaussian, smooth
from ichnos.kernels.gpr.records import Line

APERTURE_TRACES = 40  # the farthest that a sum reaches along a line
OVERHANG_TRACES = 8  # how far past its ends a line is imaged
_GAP = APERTURE_TRACES + OVERHANG_TRACES
_PER_ROW = 2  # samples, before whitening
_PER_PERIOD = _PER_ROW * ROWS_PER_PERIOD


@dataclass(frozen=True)
class WhiteningSettings:
    silence: float = 1e-5  # of a line's largest sample: a line that varies less holds only rounding errors
    sharp_power: float = 1.3  # 1 whitens and 2 is the matched filter, which would trust the spectrum too far
    plain_power: float = 0.7  # leaves an echo's shape and strength much as they were
    floor: float = 1e-3  # of the mean power: nothing fainter is raised further
    wavenumber_bins: float = 3.0  # the spectrum is smoothed this much, so that a hyperbola cannot cancel itself
    frequency_share: float = 0.11  # and by this share of the centre frequency
    pass_centre: float = 0.95  # the band where echoes are expected, as a share of the centre frequency
    pass_width: float = 0.65  # in natural logarithms: about an octave each way
    highest: float = 2.8  # times the centre frequency
    level_traces: float = 1.5  # ringing comes in narrow, tall columns, so local gain has that shape
    level_periods: float = 5.0
    level_power: float = 0.8  # a little under 1, so that a strong echo keeps some of its lead


WHITENING = WhiteningSettings()


@dataclass(frozen=True)
class Sections:
    """A tile's lines as analytic signals (fine sample, trace), side by side with silent gaps between them."""

    sharp: np.ndarray  # whitened and levelled, to find objects
    plain: np.ndarray  # with strengths kept, and phases counted from the direct wave's, to describe them
    starts_m: np.ndarray  # (line, 2)
    headings: np.ndarray  # (line, 2), of unit length
    steps_m: np.ndarray
    firsts: np.ndarray  # where each line's traces start
    counts: np.ndarray

    def geometry(self, shifts_m: np.ndarray) -> np.ndarray:
        """A row for each line, moved along itself: x, y, heading's x and y, step, first trace and trace count."""
        starts_m = self.starts_m + shifts_m[:, None] * self.headings
        return np.column_stack([starts_m, self.headings, self.steps_m, self.firsts, self.counts])


def whiten(lines: Sequence[Line], lattice: Lattice) -> Sections:
    starts_m, ends_m = np.array([(line.start_m, line.end_m) for line in lines], float).transpose(1, 0, 2)
    lengths_m = np.hypot(*(ends_m - starts_m).T)
    counts = np.maximum(np.rint(lengths_m / lattice.trace_m).astype(np.intp) + 1, 2)
    firsts = np.cumsum(counts + _GAP) - counts
    samples = lattice.rows * _PER_ROW
    bscans = [
        resample_traces(dewow(line, lattice.period_ns, lattice.row_ns / _PER_ROW, samples), count)
        for line, count in zip(lines, counts, strict=True)
    ]
    direct = _direct_wave_phase(np.mean([bscan.mean(axis=0) for bscan in bscans], axis=0))
    bscans = [remove_background(bscan) for bscan in bscans]
    bscans = [bscan * (bscan.max() > WHITENING.silence) for bscan in bscans]
    gain = _time_gain(np.mean([(bscan**2).mean(axis=0) for bscan in bscans], axis=0))

    sharp, plain = np.zeros((2, lattice.rows * FINE_PER_ROW, firsts[-1] + counts[-1] + _GAP), np.complex64)
    for bscan, first in zip(bscans, firsts, strict=True):
        traces = slice(first, first + len(bscan))
        sharp[:, traces], plain[:, traces] = _whiten_line(bscan * gain, lattice)
    plain *= np.conj(direct) / np.sqrt(np.vdot(plain, plain).real / (len(plain) * counts.sum()) + 1e-20)
    headings = (ends_m - starts_m) / lengths_m[:, None]
    return Sections(sharp, plain, starts_m, headings, lengths_m / (counts - 1), firsts, counts)


def _direct_wave_phase(trace: np.ndarray) -> complex:
    """The phase of the pulse at time zero, from its first period."""
    periods = np.arange(_PER_PERIOD) / _PER_PERIOD
    return complex(np.exp(1j * np.angle(trace[:_PER_PERIOD] @ np.exp(-2j * np.pi * periods))))


def _time_gain(power: np.ndarray) -> np.ndarray:
    """Undo the instrument's gain and the ground's loss, and fade in over the direct wave."""
    trend = gaussian(len(power), _PER_PERIOD) @ power
    fade = np.minimum(np.arange(len(power)) / _PER_PERIOD, 1)
    return (fade / np.sqrt(trend + 1e-6 * trend.max() + 1e-20)).astype(np.float32)


def _whiten_line(bscan: np.ndarray, lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    settings = WHITENING
    traces, samples = bscan.shape
    length = 16 * math.ceil(samples / 16 + 0.5)
    cycles = np.fft.rfftfreq(length, 1 / _PER_PERIOD).astype(np.float32)
    cycles = cycles[cycles < settings.highest] + np.float32(1e-3)
    # The transform joins a line's ends, and a step there would look like an object: so fade from one to the other.
    fade = np.sin(np.linspace(0, np.pi / 2, 16 * math.ceil(traces / 16 + 0.5) - traces, dtype=np.float32))[:, None] ** 2
    looped = np.vstack([bscan, bscan[-1] * (1 - fade) + bscan[0] * fade])
    spectrum = np.fft.fft(np.fft.rfft(looped, length)[:, : len(cycles)], axis=0)

    power = gaussian(len(looped), settings.wavenumber_bins, wrap=True) @ (spectrum.real**2 + spectrum.imag**2)
    power = power @ gaussian(len(cycles), settings.frequency_share * length / _PER_PERIOD).T
    log_power = np.log(power / (power.mean() + 1e-20) + settings.floor)
    # The sine of the angle at which a wave would arrive through the slowest ground: past 1 it can only be noise.
    wavenumbers = np.fft.fftfreq(len(looped), lattice.trace_m).astype(np.float32)[:, None]
    sines = wavenumbers * (lattice.period_ns * LATTICE.slowest_m_per_ns / 2) / cycles
    log_pass = -0.5 * (np.log(cycles / settings.pass_centre) / settings.pass_width) ** 2 - np.square(sines**2)

    def analytic(exponent: float) -> np.ndarray:
        filtered = spectrum * np.exp(np.maximum(log_pass - exponent / 2 * log_power, -20))
        signal = np.fft.ifft(np.fft.ifft(filtered, axis=0)[:traces], length * FINE_PER_ROW // _PER_ROW)
        return signal[:, : lattice.rows * FINE_PER_ROW]

    return _levelled(analytic(settings.sharp_power)).T, analytic(settings.plain_power).T


def _levelled(signal: np.ndarray) -> np.ndarray:
    power = np.abs(signal[:, 1::FINE_PER_ROW]) ** 2
    mean = power.mean() + 1e-20
    local = smooth(power / mean, WHITENING.level_traces, WHITENING.level_periods * ROWS_PER_PERIOD)
    gain = (local + 0.02) ** (-WHITENING.level_power / 2) / np.sqrt(mean)
    return signal * np.repeat(gain, FINE_PER_ROW, axis=1)
