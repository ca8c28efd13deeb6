"""Weak Object Reflection Merges (section III-A): each A-scan's local extremes, joined across a B-scan."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Feature(IntEnum):
    """The columns of a feature table, in pixels. The paper kept the first five.

    A deviation is a pixel's orthogonal distance from the chord between the WORM's ends, and is positive upwards.
    """

    PIXELS = 0
    MEAN_DEPTH = 1
    ASPECT = 2  # the bounding box's height over its width
    DEVIATION = 3  # the sum of absolute deviations, over the pixels
    RISE = 4  # the greatest upward deviation, over the pixels
    MAX_DEPTH = 5
    MIN_DEPTH = 6
    CHORD = 7
    PIXELS_PER_LENGTH = 8
    AMPLITUDE = 9  # the mean, with its sign, over the B-scan's root mean square
    MEAN_DEVIATION = 10  # with its sign: positive for an arch, negative for a bowl


DEPTH_FEATURES = [Feature.MEAN_DEPTH, Feature.MAX_DEPTH, Feature.MIN_DEPTH]
PAPER_FEATURES = tuple(Feature)[:5]


class Worms(NamedTuple):
    """WORM ``k`` starts at ``first_trace[k]``, and has one pixel a trace, in ``rows[bounds[k] : bounds[k + 1]]``."""

    first_trace: np.ndarray
    bounds: np.ndarray
    rows: np.ndarray
    features: np.ndarray  # float32 (worm, Feature)

    def pixels(self) -> tuple[np.ndarray, np.ndarray]:
        """The WORM and the trace of each entry of ``rows``."""
        worm = np.repeat(np.arange(len(self.first_trace)), np.diff(self.bounds))
        return worm, np.arange(len(worm)) - (self.bounds[:-1] - self.first_trace)[worm]


def extract_worms(bscan: np.ndarray, half_window: int = 4, min_pixels: int = 11) -> Worms:
    """Mark each pixel that is the strongest or weakest of its vertical window, and flood-fill the marks into WORMs.

    ``bscan`` is (trace, row). The default window is just under one period of the lattice, so it marks each lobe of
    an echo once. Crests join crests and troughs join troughs, across corners too. Like marks in one trace lie more
    than ``half_window`` apart, so a WORM never forks, and the fill is a single sweep.

    >>> arch = np.zeros((21, 30), np.float32)
    >>> arch[np.arange(21), 10 + abs(np.arange(21) - 10) // 2] = 1
    >>> extract_worms(arch).features[:, [Feature.PIXELS, Feature.MIN_DEPTH, Feature.MAX_DEPTH]].tolist()
    [[21.0, 10.0, 15.0]]
    """
    from ichnos.kernels.gpr.paper.worms_loops import describe, follow_extremes

    if bscan.ndim != 2 or half_window < 2 or min_pixels < 2:
        raise ValueError("WORMs need a 2-D B-scan, and a half window and a least length of 2 pixels or more")
    bscan = np.ascontiguousarray(bscan, np.float32)
    first_trace, bounds, rows = follow_extremes(bscan, half_window, min_pixels)
    return Worms(first_trace, bounds, rows, describe(bscan, first_trace, bounds, rows))
