"""WORM extraction as the paper words it, in vectorised scipy: the tests' reference, and the benchmark's baseline."""

import numpy as np
from scipy import ndimage


def scipy_worms(bscan, half_window=4, min_pixels=11):
    """Each WORM's first trace, its first row and its eleven features."""
    size, eight_ways = 2 * half_window + 1, np.ones((3, 3), bool)
    crests = bscan == ndimage.maximum_filter1d(bscan, size, axis=1)
    troughs = bscan == ndimage.minimum_filter1d(bscan, size, axis=1)
    for marks in (crests, troughs):
        marks[:, :half_window] = marks[:, -half_window:] = False
    labels, count = ndimage.label(crests, eight_ways)
    labels += (ndimage.label(troughs, eight_ways)[0] + count) * troughs

    trace, row = np.nonzero(labels)
    label = labels[trace, row]
    kept = np.flatnonzero(np.bincount(label)[label] >= min_pixels)
    kept = kept[np.argsort(label[kept], kind="stable")]
    trace, row = trace[kept], row[kept]
    first = np.flatnonzero(np.diff(label[kept], prepend=0))
    pixels = np.diff(first, append=len(kept))
    last, worm = first + pixels - 1, np.repeat(np.arange(len(first)), pixels)

    def mean(values):
        return np.add.reduceat(values, first) / pixels

    run, fall = trace[last] - trace[first], row[last] - row[first]
    chord = np.hypot(run, fall)
    above = ((trace - trace[first][worm]) * fall[worm] - (row - row[first][worm]) * run[worm]) / chord[worm]
    top, bottom = np.minimum.reduceat(row, first), np.maximum.reduceat(row, first)
    features = [
        pixels,
        mean(row),
        (bottom - top + 1) / (run + 1),
        mean(np.abs(above)),
        np.maximum.reduceat(above, first) / pixels,
        bottom,
        top,
        chord,
        pixels / chord,
        mean(bscan[trace, row]) / np.sqrt(np.mean(bscan**2)),
        mean(above),
    ]
    return trace[first], row[first], np.column_stack(features)
