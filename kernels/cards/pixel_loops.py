"""Compiled loops over pixels."""

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def darkest_channel(pixels: np.ndarray, gains: np.ndarray) -> np.ndarray:
    grey = np.empty(len(pixels) // 3, np.uint8)
    red, green, blue = gains[0], gains[1], gains[2]
    for i in range(len(grey)):
        darkest = min(np.uint32(pixels[3 * i] * red), np.uint32(pixels[3 * i + 1] * green))
        grey[i] = min(min(darkest, np.uint32(pixels[3 * i + 2] * blue)) >> 8, 255)
    return grey


@compiled
def shrink(grey: np.ndarray, down: int, across: int) -> np.ndarray:
    """The means of blocks of pixels."""
    small = np.empty((grey.shape[0] // down, grey.shape[1] // across), np.uint8)
    sums = np.empty(grey.shape[1], np.uint32)
    for y in range(small.shape[0]):
        sums[:] = 0
        for source in range(y * down, (y + 1) * down):
            row = grey[source]
            for x in range(len(row)):
                sums[x] += row[x]
        for x in range(small.shape[1]):
            total = 0.0
            for column in range(x * across, (x + 1) * across):
                total += sums[column]
            small[y, x] = int(total / (down * across) + 0.5)
    return small


@compiled
def cell_levels(grey: np.ndarray, down: int, across: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the darkest value of each cell."""
    height, width = grey.shape
    means = np.empty(((height + down - 1) // down, (width + across - 1) // across), np.uint8)
    darkest = np.empty_like(means)
    sums, lows = np.empty(width, np.uint16), np.empty(width, np.uint8)
    for band in range(means.shape[0]):
        top, bottom = band * down, min((band + 1) * down, height)
        sums[:] = 0
        lows[:] = 255
        for y in range(top, bottom):
            row = grey[y]
            for x in range(width):
                sums[x] += row[x]
                lows[x] = min(lows[x], row[x])
        for cell in range(means.shape[1]):
            left, right = cell * across, min((cell + 1) * across, width)
            total, low = 0, 255
            for column in range(np.uint64(left), np.uint64(right)):
                total += sums[column]
                low = min(low, lows[column])
            means[band, cell] = int(total / ((bottom - top) * (right - left)) + 0.5)
            darkest[band, cell] = low
    return means, darkest


@compiled
def ink_runs(grey: np.ndarray, thresholds: np.ndarray, down: int, across: int, runs: np.ndarray) -> int:
    """Fill ``runs`` with row, start, stop and summed grey of each run darker than its cells' thresholds.

    Cells whose threshold is zero are not visited. Returns the number of runs, or -1 if they do not fit.
    """
    height, width = grey.shape
    inked = np.empty(thresholds.shape[1], np.int64)
    count = 0
    for band in range(thresholds.shape[0]):
        cells = 0
        for cell in range(thresholds.shape[1]):
            inked[cells] = cell
            cells += thresholds[band, cell] > 0
        for y in range(band * down, min((band + 1) * down, height)):
            if count + width > len(runs):
                return -1
            row, last = grey[y], -2
            for i in range(cells):
                threshold = thresholds[band, inked[i]]
                for x in range(inked[i] * across, min((inked[i] + 1) * across, width)):
                    value = row[np.uint64(x)]
                    if value < threshold:
                        if x != last + 1:
                            runs[count, 0], runs[count, 1], runs[count, 3] = y, x, 0
                            count += 1
                        runs[np.uint64(count - 1), 2] = x + 1
                        runs[np.uint64(count - 1), 3] += value
                        last = x
    return count


@compiled
def label_runs(runs: np.ndarray) -> tuple[np.ndarray, int]:
    """Number the 8-connected regions, by union-find over runs in raster order."""
    parent = np.empty(len(runs), np.int32)
    above = 0
    for i in range(len(runs)):
        parent[i] = root = i
        y, start, stop = runs[i, 0], runs[i, 1], runs[i, 2]
        while runs[above, 0] < y - 1 or (runs[above, 0] == y - 1 and runs[above, 2] < start):
            above += 1
        j = above
        while runs[j, 0] == y - 1 and runs[j, 1] <= stop:
            other = j
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = parent[other]
            parent[max(root, other)] = min(root, other)
            root = min(root, other)
            j += 1
    count = 0
    for i in range(len(runs)):
        if parent[i] == i:
            parent[i] = count
            count += 1
        else:
            parent[i] = parent[parent[i]]
    return parent, count


@compiled
def run_moments(runs: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """For each region, the sums over its pixels of 1, x, y, xx, xy, yy and grey."""
    sums = np.zeros((count, 7))
    for i in range(len(runs)):
        region, y, n = labels[i], float(runs[i, 0]), float(runs[i, 2] - runs[i, 1])
        x = runs[i, 1] + (n - 1) / 2
        sums[region, 0] += n
        sums[region, 1] += n * x
        sums[region, 2] += n * y
        sums[region, 3] += n * (x * x + (n * n - 1) / 12)
        sums[region, 4] += n * x * y
        sums[region, 5] += n * y * y
        sums[region, 6] += runs[i, 3]
    return sums
