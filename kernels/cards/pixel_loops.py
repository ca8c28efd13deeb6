"""Compiled loops over pixels."""

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def darkest_channel(pixels: np.ndarray, gains: np.ndarray) -> np.ndarray:
    grey = np.empty(len(pixels) // 3, np.uint8)
    red, green, blue = gains[0], gains[1], gains[2]
    for i in range(len(grey)):
        darkest = min(np.uint32(pixels[3 * i] * red), np.uint32(pixels[3 * i + 1] * green))
        grey[i] = min(min(darkest, np.uint32(pixels[3 * i + 2] * blue)) >> 8, np.uint32(255))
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
def cell_levels(grey: np.ndarray, down: int, across: int, step: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the darkest value of each cell, from every ``step``-th row and column."""
    height, width = grey.shape
    means = np.empty(((height + down - 1) // down, (width + across - 1) // across), np.uint8)
    darkest = np.empty_like(means)
    sums, lows = np.empty(width, np.uint16), np.empty(width, np.uint8)
    for band in range(means.shape[0]):
        sums[:] = 0
        lows[:] = 255
        rows = 0
        for y in range(band * down, min((band + 1) * down, height), step):
            rows += 1
            for x in range(width):
                sums[x] += grey[y, x]
                lows[x] = min(lows[x], grey[y, x])
        for cell in range(means.shape[1]):
            x, right = cell * across, min((cell + 1) * across, width)
            total, low, pixels = 0, 255, 0
            while x < right:
                total, low = total + sums[np.uint64(x)], min(low, lows[np.uint64(x)])
                x, pixels = x + step, pixels + rows
            means[band, cell], darkest[band, cell] = int(np.float32(total) / np.float32(pixels) + 0.5), low
    return means, darkest


@compiled
def ink_runs(grey: np.ndarray, thresholds: np.ndarray, down: int, across: int, runs: np.ndarray) -> int:
    """Fill ``runs`` with row, start, stop and summed grey of each run darker than its cells' thresholds.

    Cells whose threshold is zero are not visited. Returns the number of runs, or -1 if they do not fit.
    """
    height, width = grey.shape
    columns, limits = np.empty(2 * width + 2, np.uint32), np.empty(2 * width + 2, np.uint8)
    edges, totals = np.empty(width + 2, np.int32), np.empty(width + 2, np.int32)
    count = 0
    for band in range(thresholds.shape[0]):
        # List the band's columns to visit. Each stretch ends in a stop: a column whose limit no pixel is under.
        visits = 0
        for cell in range(thresholds.shape[1]):
            if thresholds[band, cell]:
                right = min((cell + 1) * across, width)
                for x in range(cell * across, right):
                    columns[visits], limits[visits] = x, thresholds[band, cell]
                    visits += 1
                if right == width or not thresholds[band, cell + 1]:
                    columns[visits], limits[visits] = right, 0
                    visits += 1
        for y in range(band * down, min((band + 1) * down, height)):
            if count + width > len(runs):
                return -1
            # Ragged ink defeats branch prediction, so edges are always written, and kept only at a change.
            found, total, before = np.uint64(0), 0, False
            for i in range(visits):
                value = grey[np.uint64(y), min(columns[i], np.uint32(width - 1))]
                edges[found], totals[found] = columns[i], total
                inked = value < limits[i]
                found += np.uint64(inked != before)
                total, before = total + value, inked
            for k in range(0, np.int64(found), 2):
                runs[count, 0], runs[count, 1], runs[count, 2] = y, edges[k], edges[k + 1]
                runs[count, 3] = totals[k + 1] - totals[k]
                count += 1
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
