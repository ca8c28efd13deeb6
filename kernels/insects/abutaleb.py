"""Abutaleb's (1989) threshold on the joint entropy of grey level and neighbourhood mean."""

import numpy as np


def binarise_abutaleb(grey: np.ndarray) -> np.ndarray:
    """True where a pixel and the mean of its 3 x 3 neighbourhood are both at or below their thresholds."""
    from ichnos.kernels.insects.spot_loops import joint_histogram, neighbourhood_mean

    means = neighbourhood_mean(grey)
    level, mean_level = threshold_abutaleb(joint_histogram(grey, means))
    ink = np.less_equal(means, mean_level)
    ink &= grey <= level
    return ink


def threshold_abutaleb(histogram: np.ndarray) -> tuple[int, int]:
    """The pair (T, S) that maximises ``log(P (1 - P)) + H / P + (H_all - H) / (1 - P)``.

    P and H are the probability and the entropy ``-sum(p log p)`` of the quadrant at or below (T, S). Shin et al. print
    "arg min" and normalise the entropies twice; this is Abutaleb's own criterion. A histogram that cannot be divided
    gives (-1, -1), which selects nothing.
    """
    p = histogram / histogram.sum()
    below = histogram.cumsum(axis=0).cumsum(axis=1)
    entropy = (-p * np.log(np.where(p > 0, p, 1))).cumsum(axis=0).cumsum(axis=1)
    divides = (below > 0) & (below < below[-1, -1])
    if not divides.any():
        return -1, -1
    share = np.where(divides, below / below[-1, -1], 0.5)
    total = np.log(share * (1 - share)) + entropy / share + (entropy[-1, -1] - entropy) / (1 - share)
    level, mean_level = np.unravel_index(np.argmax(np.where(divides, total, -np.inf)), total.shape)
    return int(level), int(mean_level)
