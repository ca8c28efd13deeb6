"""The wave's speed in the ground, from the curvature of a grid's own WORMs. The paper takes it as known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.conditioning import centre_period_ns
from ichnos.kernels.gpr.paper.lattice import Lattice
from ichnos.kernels.gpr.paper.worms import Feature, Worms, extract_worms
from ichnos.kernels.gpr.records import DepthBand, Line


@dataclass(frozen=True)
class SpeedSettings:
    usual_m_per_ns: float = 0.11  # damp sand
    usual_clarity: float = 6.0  # that of one faint arch, so the usual speed decides only a grid with hardly any
    range_m_per_ns: tuple[float, float] = (0.05, 0.17)  # from saturated sand to dry
    min_pixels: int = 20  # a wavelength: noise makes shorter arches
    min_rise: float = 0.05
    max_misfit_pixels: float = 0.7  # rounding to pixels alone leaves 0.3
    trial_length_m: float = 60.0  # of line; more adds time and no precision
    tail_factor: float = 1.25  # an echo's tails lie this much deeper than its top, 37 degrees to the side


SPEED = SpeedSettings()


def choose_lattice(lines: Sequence[Line], band: DepthBand) -> Lattice:
    """The lattice for a grid, from the median speed of the WORMs that are hyperbolas, the clearer counting more.

    Undulating layers make many faint arches of any speed, so an arch counts as the cube of its clarity.
    """
    period_ns, reach_m = centre_period_ns(lines), SPEED.tail_factor * band.max_m
    trial = Lattice(period_ns, SPEED.usual_m_per_ns, reach_m)
    length_m = sum(math.dist(line.start_m, line.end_m) for line in lines)
    found = [
        _arch_speeds(extract_worms(trial.bscan(line), min_pixels=SPEED.min_pixels))
        for line in lines[:: max(1, round(length_m / SPEED.trial_length_m))]
    ]
    speeds = np.concatenate([[SPEED.usual_m_per_ns], *(speeds for speeds, _ in found)])
    weights = np.concatenate([[SPEED.usual_clarity], *(clarity for _, clarity in found)]) ** 3
    return Lattice(period_ns, float(np.quantile(speeds, 0.5, weights=weights, method="inverted_cdf")), reach_m)


def _arch_speeds(worms: Worms) -> tuple[np.ndarray, np.ndarray]:
    """Fit z² = z0² + c (x - x0)² to each WORM. Beside a point or above it, c is (trial speed / true speed)².

    Returns the speed of each WORM that fits, and its clarity: the arch's height over its misfit.
    """
    worm, trace = worms.pixels()
    pixels, depth = np.diff(worms.bounds).astype(float), worms.rows.astype(float)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(worm, values, len(pixels)) / pixels

    # These two and a constant are orthogonal over evenly spaced traces, so each coefficient is a ratio of means.
    linear = trace - mean(trace)[worm]
    square = linear**2 - mean(linear**2)[worm]
    tilt, bend = (mean(term * depth**2) / mean(term**2) for term in (linear, square))
    fitted = np.sqrt(np.abs(mean(depth**2)[worm] + tilt[worm] * linear + bend[worm] * square))
    misfit = np.sqrt(np.maximum(mean((fitted - depth) ** 2), 1 / 12))
    rise = worms.features[:, Feature.RISE]
    slowest, fastest = SPEED.range_m_per_ns
    speeds = SPEED.usual_m_per_ns / np.sqrt(np.maximum(bend, 1e-9))
    arches = (
        (rise > SPEED.min_rise)
        & (np.abs(tilt) < bend * pixels)  # its top lies between its ends
        & (misfit < SPEED.max_misfit_pixels)
        & (slowest <= speeds)
        & (speeds <= fastest)
    )
    return speeds[arches], (rise * pixels / misfit)[arches]
