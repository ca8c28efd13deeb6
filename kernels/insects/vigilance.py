"""ART2's vigilance, from the histogram of distances between spots.

The histogram's first peak is the distance within a foot, and its second the distance between the feet of a segment.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial import KDTree


@dataclass(frozen=True)
class HistogramSettings:
    bin_mm: float = 0.1
    longest_mm: float = 30  # past the stride of a large cockroach
    median_bins: int = 9  # wide enough to hide the even spacing of one foot's spots
    dip: float = 0.85  # a peak ends where the curve falls to this share of it; the paper judged by eye


SETTINGS = HistogramSettings()


def distance_histogram(centres_mm: np.ndarray) -> np.ndarray:
    """How many pairs of spots lie each distance apart, in bins of ``bin_mm`` from zero, median-filtered."""
    edges = np.arange(round(SETTINGS.longest_mm / SETTINGS.bin_mm) + 1) * SETTINGS.bin_mm
    tree = KDTree(centres_mm)
    pairs = np.diff(tree.count_neighbors(tree, edges)) // 2
    return median_filter(pairs, SETTINGS.median_bins, mode="reflect")


def second_peak_mm(histogram: np.ndarray) -> float:
    """The far side of the second peak, halfway down to the valley beyond it; NaN when there is no second peak.

    The paper names the peak itself, and means it to span fore, mid and hind feet. But the summit is the distance
    between neighbouring feet, and as a vigilance it cuts most segments in two.

    >>> round(second_peak_mm(np.array([5, 9, 4, 2, 3, 6, 6, 5, 2, 1, 8, 0])), 2)
    0.8
    """
    turns = _turning_points([*histogram.tolist(), 0])
    if len(turns) < 4:
        return float("nan")
    beyond = np.append(histogram, 0)[turns[2] : turns[3] + 1]
    return float(turns[2] + np.argmax(beyond <= (beyond[0] + beyond[-1]) / 2)) * SETTINGS.bin_mm


def _turning_points(counts: list[int]) -> list[int]:
    """Peaks and valleys in turn, passing over ripples."""
    turns = [0]
    for index, count in enumerate(counts):
        extreme, rising = counts[turns[-1]], len(turns) % 2 == 1
        if count > extreme if rising else count < extreme:
            turns[-1] = index
        elif min(count, extreme) < SETTINGS.dip * max(count, extreme):
            turns.append(index)
    return turns
