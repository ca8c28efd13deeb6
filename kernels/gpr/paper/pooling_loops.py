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
    sigma_m: float,
    aperture_sine: float,
    stride: int,
    votes: np.ndarray,
) -> None:
    """Add to each (column, row) the Gaussian of each point's distance from the hyperbola topped there."""
    bell = np.empty(64, np.float32)  # to three standard deviations
    for index in range(64):
        bell[index] = math.exp(-0.5 * (index / 20) ** 2)
    rows = votes.shape[1]
    for worm in range(len(weights)):
        if weights[worm] == 0:
            continue
        line = worm_line[worm]
        first, columns, step_m = line_columns[line], line_columns[line + 1] - line_columns[line], column_m[line]
        for point in range(bounds[worm] + stride // 2, bounds[worm + 1], stride):
            along_m, range_m = points_m[point, 0], points_m[point, 1] + radius_m
            reach_m = aperture_sine * range_m * flatness
            for column in range(
                max(0, math.ceil((along_m - reach_m) / step_m)), min(columns, int((along_m + reach_m) / step_m) + 1)
            ):
                sine = (column * step_m - along_m) / (flatness * range_m)
                cosine = math.sqrt(1 - sine * sine)
                # The hyperbola topped at this row passes through the point. Lowering its top by one row moves it
                # `sigmas` away along its normal there, which is the orthogonal distance to first order.
                centre = (range_m * cosine - radius_m - top_m) / row_m
                sigmas = row_m * cosine / (sigma_m * math.sqrt(1 + (sine / flatness) ** 2))
                half = 2.5 / sigmas
                for row in range(max(0, math.ceil(centre - half)), min(rows, math.floor(centre + half) + 1)):
                    votes[first + column, row] += weights[worm] * bell[int(abs(row - centre) * sigmas * 20 + 0.5)]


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
