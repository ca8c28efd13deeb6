"""The compiled loops over an insect card's pixels. None makes more than one byte a pixel."""

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def neighbourhood_mean(grey: np.ndarray) -> np.ndarray:
    """The rounded mean of each 3 x 3 neighbourhood, with the edges repeated."""
    rows, columns = grey.shape
    means, sums = np.empty((rows, columns), np.uint8), np.empty(columns + 2, np.uint16)
    for y in range(rows):
        above, here, below = grey[max(y - 1, 0)], grey[y], grey[min(y + 1, rows - 1)]
        for x in range(columns):
            sums[x + 1] = np.uint16(above[x]) + here[x] + below[x]
        sums[0], sums[-1] = sums[1], sums[-2]
        for x in range(columns):
            means[y, x] = np.uint16(sums[x] + sums[x + 1] + sums[x + 2] + 4) // np.uint16(9)
    return means


@compiled
def joint_histogram(grey: np.ndarray, means: np.ndarray) -> np.ndarray:
    counts = np.zeros((256, 256), np.int64)
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            counts[grey[y, x], means[y, x]] += 1
    return counts


@compiled
def measure_spots(ink: np.ndarray, spots: np.ndarray) -> int:
    """Clear each 8-connected spot from ``ink``, filling a row of ``spots``; stop when that is full. Returns how many.

    A row is the pixel count, the sums of x, y, xx, xy and yy, and the box's left, top, right and bottom.
    """
    rows, columns = ink.shape
    count = 0
    for start_y in range(rows):
        for start_x in range(columns):
            if not ink[start_y, start_x]:
                continue
            spot = spots[count]
            spot[6], spot[7] = start_x, start_y
            stack = [(start_y, start_x)]
            while stack:
                y, left = stack.pop()
                if not ink[y, left]:
                    continue
                while left > 0 and ink[y, left - 1]:
                    left -= 1
                right = left
                while right < columns and ink[y, right]:
                    ink[y, right] = False
                    for field, term in enumerate((1, right, y, right * right, right * y, y * y)):
                        spot[field] += term
                    right += 1
                spot[6], spot[8], spot[9] = min(spot[6], left), max(spot[8], right), max(spot[9], y + 1)
                for row in (y - 1, y + 1):
                    for x in range(max(left - 1, 0), min(right + 1, columns) if 0 <= row < rows else 0):
                        if ink[row, x] and (x < left or x == 0 or not ink[row, x - 1]):
                            stack.append((row, x))
            count += 1
            if count == len(spots):
                return count
    return count
