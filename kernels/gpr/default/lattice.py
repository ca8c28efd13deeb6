"""How finely and how deep a grid is searched. The pulse sets the steps, so any antenna and sampling look alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.conditioning import centre_period_ns, time_zero_ns
from ichnos.kernels.gpr.records import DepthBand, Line

ROWS_PER_PERIOD = 3  # of focused images: enough for their envelopes
FINE_PER_ROW = 3  # of the traces that are summed: the nearest sample is then within 20 degrees of phase


@dataclass(frozen=True)
class LatticeSettings:
    slowest_m_per_ns: float = 0.052  # saturated sand
    fastest_m_per_ns: float = 0.165  # dry sand
    speeds: int = 9  # steps of 15%: half a step blurs a hyperbola's tails by a quarter of a wavelength
    trace_m_per_ns: float = 0.016  # trace step by period: about a quarter of the shortest wavelength
    coarsest_trace_m: float = 0.04  # a third of a clutch's radius, unless the wave is far longer than the clutch
    cells: int = 4800  # a small grid gets about this many cells in plan,
    traces_per_cell: tuple[float, float] = (1.0, 1.75)  # though finer than this adds nothing, and coarser misses foci
    below_band_m: float = 0.45  # a clutch's own height, and its slant range from the next line
    most_periods: int = 70  # no ground returns an echo from deeper


LATTICE = LatticeSettings()
SPEEDS_M_PER_NS = np.geomspace(LATTICE.slowest_m_per_ns, LATTICE.fastest_m_per_ns, LATTICE.speeds)


@dataclass(frozen=True)
class Lattice:
    period_ns: float
    trace_m: float
    cell_m: float
    rows: int
    band: DepthBand

    @property
    def row_ns(self) -> float:
        return self.period_ns / ROWS_PER_PERIOD

    def depths_m(self, speed_m_per_ns: float) -> np.ndarray:
        """The depth of each row that matters at this speed."""
        depths_m = np.arange(self.rows) * self.row_ns * speed_m_per_ns / 2
        return depths_m[: max(np.searchsorted(depths_m, self.band.max_m + LATTICE.below_band_m), 2 * ROWS_PER_PERIOD)]


def choose_lattice(lines: Sequence[Line], band: DepthBand) -> Lattice:
    period_ns = centre_period_ns(lines)
    longest = max(lines, key=lambda line: line.samples.shape[1] * line.interval_ns)
    recorded_ns = longest.samples.shape[1] * longest.interval_ns - time_zero_ns(longest, period_ns)
    usable_ns = min(recorded_ns, LATTICE.most_periods * period_ns)
    if (reach_m := usable_ns * LATTICE.fastest_m_per_ns / 2) < band.min_m:
        raise CannotFitError(
            f"these lines reach {reach_m:.2f} m at most, and the search starts at {band.min_m:.2f} m; "
            "give a shallower depth band, or record a longer window"
        )
    window_ns = min(usable_ns, 2 * (band.max_m + LATTICE.below_band_m) / LATTICE.slowest_m_per_ns)
    wanted_m = LATTICE.trace_m_per_ns * period_ns
    recorded_m = np.median([math.dist(line.start_m, line.end_m) / (len(line.samples) - 1) for line in lines])
    trace_m = max(min(wanted_m, LATTICE.coarsest_trace_m), wanted_m / 2, float(recorded_m))
    area_m2 = np.prod(np.ptp([end for line in lines for end in (line.start_m, line.end_m)], axis=0))
    cell_m = trace_m * float(np.clip(math.sqrt(area_m2 / LATTICE.cells) / trace_m, *LATTICE.traces_per_cell))
    return Lattice(
        period_ns, trace_m, cell_m, max(int(window_ns / period_ns * ROWS_PER_PERIOD), 2 * ROWS_PER_PERIOD), band
    )
