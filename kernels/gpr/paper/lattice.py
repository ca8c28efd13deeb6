"""The pixels that WORMs are made of: square, and a fixed share of the wavelength in the ground.

The paper's limits are in one radar's pixels. On this lattice they mean the same for every antenna and sampling, and
no hyperbola falls by more than one pixel a trace, so the flood fill cannot break its tails.
"""

import math
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.conditioning import dewow, remove_background, resample_traces
from ichnos.kernels.gpr.records import Line


@dataclass(frozen=True)
class LatticeSettings:
    pixels_per_period: int = 10  # so 20 to a wavelength, since time is two-way
    background_wavelengths: float = 8.0  # over twice the flat top of a hyperbola, which must survive
    max_rows: int = 2000  # 100 wavelengths: no echo returns from deeper
    max_pixels: int = 50_000_000  # a line of 2 km at 800 MHz


LATTICE = LatticeSettings()


@dataclass(frozen=True)
class Lattice:
    period_ns: float
    speed_m_per_ns: float
    reach_m: float  # the depth of the last row

    @property
    def wavelength_m(self) -> float:
        return self.speed_m_per_ns * self.period_ns

    @property
    def interval_ns(self) -> float:
        return self.period_ns / LATTICE.pixels_per_period

    @property
    def pixel_m(self) -> float:
        return self.speed_m_per_ns * self.interval_ns / 2

    @property
    def deepest_m(self) -> float:
        return LATTICE.max_rows * self.pixel_m

    def bscan(self, line: Line) -> np.ndarray:
        """The conditioned line, as (trace, row), with row 0 at the surface."""
        length_m = math.dist(line.start_m, line.end_m)
        traces = max(2, round(length_m / self.pixel_m) + 1)
        rows = min(math.ceil(self.reach_m / self.pixel_m) + LATTICE.pixels_per_period, LATTICE.max_rows)
        if max(traces, len(line.samples)) * rows > LATTICE.max_pixels:
            raise CannotFitError(
                f"a line of {length_m:.0f} m is too long to search at {1000 / self.period_ns:.0f} MHz; "
                "check its ends and their units, or split it"
            )
        bscan = resample_traces(dewow(line, self.period_ns, self.interval_ns, rows), traces)
        # Echoes span several traces and noise does not: a [1 2 1] mean keeps noise from cutting WORMs.
        bscan[1:-1] = (bscan[:-2] + bscan[2:]) / 4 + bscan[1:-1] / 2
        return remove_background(bscan, round(LATTICE.background_wavelengths * self.wavelength_m / self.pixel_m))
