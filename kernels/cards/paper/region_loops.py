"""The compiled loops of region growing."""

import numpy as np

from ichnos.kernels.compiled import compiled

_FREE, _TAKEN = 0, 1
_ROW, _COLUMN = 32, 0xFFFFFFFF  # a queued pixel is y << _ROW | x


@compiled
def grow_regions(
    grey: np.ndarray,
    paper: np.ndarray,
    sensitivity: np.ndarray,
    cell: int,
    contrast: float,
    tolerance: float,
    fewest: int,
    most: int,
    regions: np.ndarray,
    scatters: np.ndarray,
) -> int:
    """Fill a row of ``regions`` and ``scatters`` for each region of ``fewest`` to ``most`` pixels; return how many.

    ``paper`` and ``sensitivity`` have a value for each square of ``cell`` pixels. Stops when ``regions`` is full.
    """
    rows, columns = grey.shape
    state = np.zeros((rows, columns), np.uint8)
    queue = np.empty(rows * columns, np.int64)
    for y in range(paper.shape[0]):
        for x in range(paper.shape[1]):
            if paper[y, x] == 0:
                state[y * cell : (y + 1) * cell, x * cell : (x + 1) * cell] = _TAKEN
    count = 0
    for y in range(1, rows - 1):
        for column in range(paper.shape[1]):
            level, eager = paper[y // cell, column], sensitivity[y // cell, column]
            limit = int(level * (1 - contrast / eager))
            start, stop, darkest = max(column * cell, 1), min((column + 1) * cell, columns - 1), 255
            for x in range(start, stop):
                darkest = min(darkest, grey[y, np.uint64(x)])
            for x in range(start, stop if darkest < limit else start):
                if grey[y, x] >= limit or state[y, x] != _FREE or _local_mean(grey, y, x) >= limit:
                    continue
                seed_y, seed_x = _darkest_nearby(grey, state, y, x)
                if _local_mean(state, seed_y, seed_x) > 0:  # only the rim of a region already grown
                    continue
                mean = _local_mean(grey, seed_y, seed_x)
                reach = (level - mean) * (1 - (1 - tolerance) / eager)
                size = _grow(grey, state, queue, seed_y, seed_x, mean, reach)
                if fewest <= size <= most:
                    _measure(queue[:size], columns, regions[count], scatters[count])
                    count += 1
                    if count == len(regions):
                        return count
    return count


@compiled
def _local_mean(grey: np.ndarray, y: int, x: int) -> float:
    total = 0.0
    for row in range(y - 1, y + 2):
        for column in range(x - 1, x + 2):
            total += grey[row, column]
    return total / 9


@compiled
def _darkest_nearby(grey: np.ndarray, state: np.ndarray, y: int, x: int) -> tuple[int, int]:
    """Slide downhill from a mark's blurred rim, as far as its core or a region already grown."""
    while state[y, x] == _FREE:
        best, best_y, best_x = _local_mean(grey, y, x), y, x
        for row in range(max(y - 1, 1), min(y + 2, grey.shape[0] - 1)):
            for column in range(max(x - 1, 1), min(x + 2, grey.shape[1] - 1)):
                mean = _local_mean(grey, row, column)
                if mean < best:
                    best, best_y, best_x = mean, row, column
        if best_y == y and best_x == x:
            break
        y, x = best_y, best_x
    return y, x


@compiled
def _grow(grey: np.ndarray, state: np.ndarray, queue: np.ndarray, y: int, x: int, mean: float, reach: float) -> int:
    """Add neighbours within ``reach`` of the region's sliding mean. The region's pixels are left in ``queue``."""
    rows, columns = grey.shape
    queue[0], state[y, x] = y << _ROW | x, _TAKEN
    done, size, total = 0, 1, mean
    while done < size:
        y, x = queue[done] >> _ROW, queue[done] & _COLUMN
        done += 1
        mean = total / size
        for row, column in ((y, x + 1), (y + 1, x), (y, x - 1), (y - 1, x)):
            inside = 0 <= row < rows and 0 <= column < columns
            if inside and state[row, column] == _FREE and abs(mean - grey[row, column]) <= reach:
                queue[size], state[row, column] = row << _ROW | column, _TAKEN
                total += grey[row, column]
                size += 1
    return size


@compiled
def _measure(pixels: np.ndarray, columns: int, region: np.ndarray, scatter: np.ndarray) -> None:
    """Write the centroid and pixel count, and the scatter matrix of the outer border about that centroid."""
    left, right, top, bottom = columns, 0, pixels[0] >> _ROW, 0
    for pixel in pixels:
        y, x = pixel >> _ROW, pixel & _COLUMN
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
        region[0] += (x + 0.5) / len(pixels)
        region[1] += (y + 0.5) / len(pixels)
    region[2] = len(pixels)

    # The two ends of every row and every column: holes in the ink are no part of the border.
    height = bottom - top + 1
    first, last = np.full(height + right - left + 1, 1 << 30), np.zeros(height + right - left + 1, np.int64)
    for pixel in pixels:
        y, x = pixel >> _ROW, pixel & _COLUMN
        for line, place in ((y - top, x), (height + x - left, y)):
            first[line], last[line] = min(first[line], place), max(last[line], place + 1)
    for line in range(len(first)):
        for end in (first[line], last[line]):
            u = (end if line < height else left + line - height + 0.5) - region[0]
            v = (top + line + 0.5 if line < height else end) - region[1]
            terms = (u * u, u * v, v * v, u, v, 1.0)
            for i in range(6):
                for j in range(6):
                    scatter[i, j] += terms[i] * terms[j]
