"""The compiled loops of ``pooling.py``."""

import math

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def vote(
    points_m: np.ndarray,
    bounds: np.ndarray,
    worm_line: np.ndarray,
    weights: np.ndarray,
    line_columns: np.ndarray,
    column_m: np.ndarray,
    top_m: float,
    row_m: float,
    flatness: float,
    radius_m: float,
    aperture_sine: float,
    bells: np.ndarray,
    stride: int,
    votes: np.ndarray,
) -> None:
    """For each point and nearby column, find the top of the hyperbola through the point, and add a bell around it.

    ``bells`` is (sine, fraction of a row, row), and ``votes`` has a margin of one bell's length at either end.
    """
    sines, fractions, length = bells.shape
    last = votes.shape[1] - length
    for worm in range(len(weights)):
        weight, line = weights[worm], worm_line[worm]
        if weight == 0:
            continue
        first, columns, step_m = line_columns[line], line_columns[line + 1] - line_columns[line], column_m[line]
        for point in range(bounds[worm] + stride // 2, bounds[worm + 1], stride):
            along_m, range_m = points_m[point, 0], points_m[point, 1] + radius_m
            reach_m = aperture_sine * range_m * flatness
            start, stop = max(0, math.ceil((along_m - reach_m) / step_m)), math.floor((along_m + reach_m) / step_m) + 1
            for column in range(start, min(columns, stop)):
                sine = abs(column * step_m - along_m) / (flatness * range_m)
                at = (range_m * math.sqrt(1 - sine * sine) - radius_m - top_m) / row_m + length / 2 + 1
                if not 0 < at < last:
                    continue
                # Unsigned indices spare the test for negative ones.
                target, row = np.uint64(first + column), np.uint64(at)
                angle, fraction = np.uint64(sine * sines), np.uint64((at - row) * fractions)
                for tap in range(np.uint64(length)):
                    votes[target, row + np.uint64(tap)] += weight * bells[angle, fraction, np.uint64(tap)]


@compiled
def scatter(values: np.ndarray, cells: np.ndarray, volume: np.ndarray) -> None:
    """Share each column of values among the four cells of a (y, x, depth) volume around its fractional (x, y) cell."""
    for column in range(len(values)):
        x, y = min(int(cells[column, 0]), volume.shape[1] - 2), min(int(cells[column, 1]), volume.shape[0] - 2)
        right, up = cells[column, 0] - x, cells[column, 1] - y
        for depth in range(values.shape[1]):
            value = values[column, depth]
            volume[y, x, depth] += value * (1 - up) * (1 - right)
            volume[y, x + 1, depth] += value * (1 - up) * right
            volume[y + 1, x, depth] += value * up * (1 - right)
            volume[y + 1, x + 1, depth] += value * up * right
