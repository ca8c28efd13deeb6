"""What a radar records over a simulated beach: single scattering along straight rays, then an instrument's faults."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.records import Line
from ichnos.simulate.buried import Buried

Point = tuple[float, float]

_DIRECT_WAVE = 10.0  # on the scale where a clear echo is 1
_COUNTS = 2000.0  # what a clear echo reads in a 16-bit file
_HEARD_M = 1.5  # an object farther to the side of a line is too faint to matter
_FINER = 2  # echoes are placed on a finer time axis than the radar's, so that their tails keep their shape


@dataclass(frozen=True)
class Beach:
    """A beach, and the radar used on it. Strengths are as recorded, after gain, where a clear echo is 1."""

    antenna_mhz: float = 800.0
    samples: int = 256
    window_ns: float = 25.0
    trace_spacing_m: float = 0.02
    pulse_ratio: float = 0.9  # the ground lowers the pulse's frequency below the antenna's
    pulse_phase: float = 0.0  # of an echo against the direct wave, in radians
    pulse_tail: float = 0.1  # the antenna rings on after the pulse
    beam_power: float = 2.0  # an echo fades as this power of the cosine of its angle, besides spreading
    speed_m_per_ns: float = 0.12
    loss_per_m: float = 1.0
    nest_depth_m: tuple[float, float] = (0.28, 0.5)
    nest_strength: float = 1.0
    decoys_per_m2: float = 0.5
    decoy_strength: float = 0.8
    decoy_depth_m: tuple[float, float] = (0.08, 0.8)
    pebbles_per_m2: float = 4.0
    layers: int = 4
    layer_strength: float = 0.6
    bedding: float = 0.03  # fine, dipping laminae
    ringing: float = 0.0  # level stripes that start and stop along a line, as over salty or uneven ground
    roughness: float = 0.03  # how much the direct wave varies with the antenna's contact
    noise: float = 0.08
    jitter_ns: float = 0.02  # the antenna bounces
    drift_ns: float = 0.05  # time zero differs among lines
    lag_m: float = 0.01  # traces lie ahead of their recorded place, so lines walked in zigzag disagree
    slip_m: float = 0.01  # each line starts a little off its mark

    @property
    def period_ns(self) -> float:
        return 1000 / (self.antenna_mhz * self.pulse_ratio)


class Radar:
    """Records lines over one patch of a beach."""

    def __init__(self, rng: np.random.Generator, beach: Beach, objects: Sequence[tuple[Buried, float]]) -> None:
        self.rng, self.beach = rng, beach
        self.interval_ns = beach.window_ns / beach.samples
        self.zero_ns = beach.period_ns * rng.uniform(1.6, 2.6)
        self.length = 3 * beach.samples // 2  # padded, so that late echoes do not wrap round
        self.ghz = np.fft.rfftfreq(self.length, self.interval_ns)
        self.times_ns = np.arange(beach.samples) * self.interval_ns
        self.pulse = self._pulse(beach.period_ns, beach.pulse_tail) * np.exp(1j * beach.pulse_phase)
        # The direct wave, and the two later lobes of it that vary most with the surface.
        lobes = np.exp(-2j * np.pi * np.outer([0, 0.45, 1.0], self.ghz * beach.period_ns))
        self.direct_waves = _DIRECT_WAVE * lobes * self._pulse(beach.period_ns, 1.5 * beach.pulse_tail)
        self.objects = [(thing, strength / self._peak(thing)) for thing, strength in objects]
        # Each layer: its depth, two slopes and strength, then waves (x and y wavenumbers, phase) that bend and fade it.
        deepest_m = beach.speed_m_per_ns * beach.window_ns / 2
        self.layers = [
            (
                rng.uniform(0.06, 0.9 * deepest_m),
                rng.normal(0, 0.04, 2),
                rng.normal(0, beach.layer_strength),
                rng.normal(0, 2.2, (6, 2)),
                rng.uniform(0, 2 * np.pi, 6),
            )
            for _ in range(beach.layers)
        ]
        self.bedding_slope = rng.normal(0, 0.2, 2)
        self.ringing_cycles = rng.uniform(0.55, 1.0)
        self.ringing_from_ns = self.zero_ns + rng.uniform(0, 0.5) * beach.window_ns

    def record(self, start_m: Point, end_m: Point) -> Line:
        beach, rng = self.beach, self.rng
        length_m = float(np.hypot(*np.subtract(end_m, start_m)))
        heading = np.subtract(end_m, start_m) / length_m
        along_m = np.linspace(0, length_m, max(2, round(length_m / beach.trace_spacing_m) + 1))
        places_m = start_m + (along_m + rng.normal(beach.lag_m, beach.slip_m))[:, None] * heading
        places_m += rng.normal(0, beach.slip_m) * heading[::-1] * (1, -1)

        rays = [self._layer_rays(places_m)]
        for thing, scale in self.objects:
            across_m = (thing.centres_m[:, :2] - start_m) @ (heading[::-1] * (1, -1))
            if np.abs(across_m).min() < _HEARD_M:
                rays.append(self._rays(thing, places_m, scale))
        spectra = self._spectra(*map(np.hstack, zip(*rays, strict=True)))
        contacts = beach.roughness * np.column_stack([self._wander(len(along_m), 0.15) for _ in range(3)])
        spectra += (contacts + np.array([1, 0, 0])) @ self.direct_waves
        delays_ns = self.zero_ns + rng.normal(0, beach.drift_ns) + beach.jitter_ns * self._wander(len(along_m), 0.06)
        samples = self._traces(spectra * np.exp(-2j * np.pi * delays_ns[:, None] * self.ghz))
        samples += self._clutter(len(along_m), heading) + self._noise(len(along_m))
        samples += 0.4 * np.exp(-3 * self.times_ns / beach.window_ns)  # wow
        counts = np.clip(np.rint(samples * _COUNTS), -32768, 32767).astype(np.float32)
        return Line(counts, self.interval_ns, start_m, end_m, beach.antenna_mhz)

    def _pulse(self, period_ns: float, tail: float) -> np.ndarray:
        """The spectrum of a Ricker pulse of height 1, followed by its fading repeats."""
        cycles = self.ghz * period_ns
        ricker = cycles**2 * np.exp(-(cycles**2))
        return ricker / np.fft.irfft(ricker, self.length)[0] / (1 + tail * np.exp(-1j * np.pi * cycles))

    def _rays(self, thing: Buried, places_m: np.ndarray, scale: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """The delay and height of each sphere's echo at each place, with the loss straight down undone by gain."""
        beach = self.beach
        x_m, y_m, depth_m = thing.centres_m.T
        depth_m = np.maximum(depth_m, 0.02)
        range_m = np.sqrt((places_m[:, :1] - x_m) ** 2 + (places_m[:, 1:] - y_m) ** 2 + depth_m**2)
        fading = (depth_m / range_m) ** (2 + beach.beam_power) * np.exp(-2 * beach.loss_per_m * (range_m - depth_m))
        return 2 * (range_m - thing.radii_m + thing.detours_m) / beach.speed_m_per_ns, scale * thing.echoes * fading

    def _peak(self, thing: Buried) -> float:
        """The height of an object's echo from near above it, so that its strength can be set."""
        places_m = np.array([thing.x_m, thing.y_m]) + 0.08 * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
        traces = self._traces(self._spectra(*self._rays(thing, places_m)))
        return max(float(np.abs(traces).max(axis=1).mean()), 0.3 * float(np.abs(thing.echoes).max()))

    def _layer_rays(self, places_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        delays_ns, heights = np.zeros((2, len(places_m), len(self.layers)))
        for k, (depth_m, slopes, strength, wavenumbers, phases) in enumerate(self.layers):
            waves = np.sin(places_m @ wavenumbers.T + phases)
            depths_m = depth_m + (places_m - 1) @ slopes + 0.012 * waves[:, :3].sum(axis=1)
            delays_ns[:, k] = 2 * depths_m / self.beach.speed_m_per_ns
            heights[:, k] = strength * (1 + 0.35 * waves[:, 3:].sum(axis=1))
        return delays_ns, heights

    def _spectra(self, delays_ns: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """The spectra of traces with echoes (trace, echo), each shared between its two nearest fine samples."""
        length = self.length * _FINER
        trace, echo = np.nonzero((delays_ns > 0) & (delays_ns < self.beach.window_ns))
        position, height = delays_ns[trace, echo] * _FINER / self.interval_ns, heights[trace, echo]
        index, part, size = trace * length + position.astype(int), position % 1, len(delays_ns) * length
        spikes = np.bincount(np.r_[index, index + 1], np.r_[height * (1 - part), height * part], size)
        return np.fft.rfft(spikes.reshape(-1, length).astype(np.float32))[:, : len(self.ghz)] * self.pulse

    def _traces(self, spectra: np.ndarray) -> np.ndarray:
        return np.fft.irfft(spectra, self.length)[:, : self.beach.samples]

    def _wander(self, traces: int, reach_m: float) -> np.ndarray:
        """A smooth random curve along a line, of unit spread."""
        knots = np.arange(traces) * self.beach.trace_spacing_m / reach_m
        return np.interp(knots, np.arange(knots[-1] + 2), self.rng.normal(0, 1.2, len(np.arange(knots[-1] + 2))))

    def _random_spectra(self, rows: int, shape: np.ndarray) -> np.ndarray:
        """Spectra of random traces of unit spread."""
        scale = self.length / 2 / np.linalg.norm(shape)
        return (
            (self.rng.normal(size=(rows, len(shape))) + 1j * self.rng.normal(size=(rows, len(shape)))) * shape * scale
        )

    def _clutter(self, traces: int, heading: np.ndarray) -> np.ndarray:
        """Bedding and ringing: random traces at knots along the line, each carried sideways until the next."""
        beach, rng = self.beach, self.rng
        along_m = np.arange(traces) * beach.trace_spacing_m

        knots = along_m / rng.uniform(0.15, 0.5)
        laminae = self._random_spectra(int(knots[-1]) + 2, np.abs(self.pulse))
        part = (knots % 1)[:, None]
        spectra = laminae[knots.astype(int)] * (1 - part) + laminae[knots.astype(int) + 1] * part
        dips_ns = 2 * along_m * (self.bedding_slope @ heading) / beach.speed_m_per_ns
        bedding = self._traces(spectra * np.exp(-2j * np.pi * dips_ns[:, None] * self.ghz))
        clutter = (
            beach.bedding * bedding / (1 + np.exp(np.minimum(4 * (self.zero_ns - self.times_ns) / beach.period_ns, 50)))
        )

        if beach.ringing:
            patch = np.cumsum(rng.random(traces) < beach.trace_spacing_m / 0.25)
            band = np.exp(-(((self.ghz * beach.period_ns - self.ringing_cycles) / 0.3) ** 2))
            stripes = self._traces(self._random_spectra(patch[-1] + 1, band)) * rng.lognormal(
                -0.3, 0.6, (patch[-1] + 1, 1)
            )
            stripes = stripes[patch] * (1 + 0.25 * self._wander(traces, 0.06))[:, None]
            stripes[1:] = (stripes[1:] + stripes[:-1]) / 2
            onset = np.clip((self.times_ns - self.ringing_from_ns) / (2 * beach.period_ns), 0, 1)
            clutter += beach.ringing * stripes * (0.25 * (self.times_ns > self.zero_ns) + 0.75 * onset)
        return clutter

    def _noise(self, traces: int) -> np.ndarray:
        """Receiver noise, which the gain raises with time."""
        band = np.exp(-((self.ghz * self.beach.period_ns / 3) ** 2))
        gain = 0.2 + 2 * self.times_ns / self.beach.window_ns
        return self.beach.noise * gain * self._traces(self._random_spectra(traces, band))
