"""Compiled loops that cut merged ink into lobes.

They work on a flat canvas with an empty border. An inked point is a key: its region in the high 32 bits and its place
on the canvas in the low ones, so sorted keys run region by region, in raster order.
"""

import math

import numpy as np

from ichnos.kernels.compiled import compiled

PLACE = 0xFFFFFFFF
DEPTH_UNITS = 8
"""Steps of the distance map to one canvas row."""


@compiled
def paint(
    runs: np.ndarray, labels: np.ndarray, chosen: np.ndarray, shift: int, stride: int, canvas: np.ndarray
) -> np.ndarray:
    """The keys of the points that chosen regions cover at least half of, on a canvas ``2 ** shift`` times coarser."""
    room = 0
    for i in range(len(runs)):
        room += chosen[labels[i]] * (((runs[i, 2] - runs[i, 1]) >> shift) + 5)
    keys, count, half = np.empty(room + 1, np.int64), 0, 1 << shift
    for i in range(len(runs)):
        if chosen[labels[i]]:
            row, region = ((runs[i, 0] >> shift) + 1) * stride + 1, np.int64(labels[i]) << 32
            stop, after = runs[i, 2], min(i + 1, len(runs) - 1)
            if (
                labels[after] == labels[i]
                and runs[after, 0] == runs[i, 0]
                and 0 < runs[after, 1] - stop <= 2 * half + 1
            ):
                stop = runs[after, 1]  # A pinhole would make a pad look like a ring of small ones.
            start = runs[i, 1]
            for x in range(start >> shift, (stop - 1 >> shift) + 1):
                place = np.uint64(row + x)
                before = canvas[place]
                canvas[place] = now = before + min(stop, x + 1 << shift) - max(start, x << shift)
                keys[np.uint64(count)] = region + np.int64(place)
                count += (before < half) & (now >= half)
    return keys[:count]


@compiled
def sort_keys(keys: np.ndarray, regions: int) -> np.ndarray:
    """Painted keys are nearly in raster order, so a count by region and a few insertions beat a general sort."""
    ends = np.zeros(regions + 1, np.int64)
    for key in keys:
        ends[np.uint64((key >> 32) + 1)] += 1
    for region in range(regions):
        ends[region + 1] += ends[region]
    ordered = np.zeros(len(keys) + 1, np.int64)
    for key in keys:
        own = np.uint64(key >> 32)
        ends[own] = i = ends[own] + 1
        while ordered[np.uint64(i - 1)] > key:
            ordered[np.uint64(i)] = ordered[np.uint64(i - 1)]
            i -= 1
        ordered[np.uint64(i)] = key
    return ordered[1:]


@compiled
def chamfer(keys: np.ndarray, stride: int, aspect: float, depth: np.ndarray) -> None:
    """Write each inked point's distance from the paper. ``aspect`` is a pixel's width over its height."""
    across, slant = int(DEPTH_UNITS * aspect + 0.5), int(DEPTH_UNITS * math.hypot(1, aspect) + 0.5)
    for key in keys:
        depth[key & PLACE] = 255
    for way in (1, -1):
        for i in range(len(keys)):
            place = keys[i if way == 1 else len(keys) - 1 - i] & PLACE
            before = place - way * stride
            straight = min(depth[np.uint64(place - way)] + across, depth[np.uint64(before)] + DEPTH_UNITS)
            diagonal = min(depth[np.uint64(before - 1)], depth[np.uint64(before + 1)]) + slant
            depth[place] = min(depth[place], min(straight, diagonal))


@compiled
def ridge(keys: np.ndarray, stride: int, depth: np.ndarray, least: float) -> np.ndarray:
    """Keys of the centres of inscribed discs, with bits 32 to 39 set so that a region's widest sorts first."""
    centres, count = np.empty(len(keys), np.int64), 0
    for key in keys:
        place = key & PLACE
        own = np.int64(depth[place])
        highest = max(max(depth[place - 1], depth[place + 1]), max(depth[place - stride], depth[place + stride]))
        if own >= least and highest < own + DEPTH_UNITS * 0.7:
            centres[count] = (key >> 32 << 40) + (255 - own << 32) + place
            count += 1
    return centres[:count]


@compiled
def choose_discs(
    centres: np.ndarray, stride: int, aspect: float, depth: np.ndarray, apart: float, jut: float
) -> np.ndarray:
    """Rows of region, x, y and radius, for the discs that jut out of all wider ones."""
    discs, count, first = np.empty((len(centres), 4)), 0, 0
    for key in centres:
        region, place = key >> 40, key & PLACE
        if count and discs[count - 1, 0] != region:
            first = count
        x, y, radius = place % stride, place // stride, depth[place] / DEPTH_UNITS
        clear = True
        for j in range(count - 1, first - 1, -1):
            reach = max(max(apart * discs[j, 3], jut * discs[j, 3] - radius), 1.5 * radius)
            if ((x - discs[j, 1]) * aspect) ** 2 + (y - discs[j, 2]) ** 2 < reach * reach:
                clear = False
                break
        if clear:
            discs[count, 0], discs[count, 1], discs[count, 2], discs[count, 3] = region, x, y, radius
            count += 1
    return discs[:count]


@compiled
def chain_lengths(discs: np.ndarray, stride: int, aspect: float, depth: np.ndarray) -> np.ndarray:
    """For each disc, how many are chained to it by ink of an even width. Lines make long chains; pads have necks."""
    chain = np.empty(len(discs), np.int64)
    for i in range(len(discs)):
        chain[i] = root = i
        x, y, radius = discs[i, 1], discs[i, 2], discs[i, 3]
        j = i - 1
        while j >= 0 and discs[j, 0] == discs[i, 0] and discs[j, 3] <= 1.25 * radius + 0.5:
            if ((x - discs[j, 1]) * aspect) ** 2 + (y - discs[j, 2]) ** 2 <= (3 * radius + 1) ** 2:
                middle = int(y + discs[j, 2]) // 2 * stride + int(x + discs[j, 1]) // 2
                neck = max(
                    max(depth[middle], depth[middle + 1]), max(depth[middle + stride], depth[middle + stride + 1])
                )
                if neck >= 0.8 * radius * DEPTH_UNITS:
                    other = j
                    while chain[other] != other:
                        other = chain[other]
                    chain[max(root, other)] = min(root, other)
                    root = min(root, other)
            j -= 1
    lengths = np.zeros(len(discs), np.int64)
    for i in range(len(discs)):
        chain[i] = chain[chain[i]]
        lengths[chain[i]] += 1
    for i in range(len(discs)):
        lengths[i] = lengths[chain[i]]
    return lengths


@compiled
def lobe_moments(
    keys: np.ndarray, discs: np.ndarray, stride: int, aspect: float, grey: np.ndarray, shift: int
) -> np.ndarray:
    """Give each point to the disc whose rim is nearest, and sum 1, x, y, xx, xy, yy and grey for each disc."""
    sums, near = np.zeros((len(discs), 7)), np.empty(len(discs), np.int64)
    first = nearby = row_start = y = 0
    region = -1
    for key in keys:
        place = key & PLACE
        if key >> 32 != region or place >= row_start + stride:
            region, y = key >> 32, place // stride
            row_start, nearby = y * stride, 0
            while first < len(discs) and discs[first, 0] < region:
                first += 1
            j = first
            while j < len(discs) and discs[j, 0] == region:
                near[nearby] = j
                nearby += abs(y - discs[j, 2]) <= 2 * discs[j, 3]
                j += 1
        if nearby == 0:
            continue
        x, owner, least = place - row_start, -1, np.inf
        for i in range(nearby):
            j = near[i]
            squared, radius = ((x - discs[j, 1]) * aspect) ** 2 + (y - discs[j, 2]) ** 2, discs[j, 3]
            if squared <= 4 * radius * radius and squared - radius * radius < least:
                owner, least = j, squared - radius * radius
        if owner >= 0:
            sums[owner, 0] += 1
            sums[owner, 1] += x - 1
            sums[owner, 2] += y - 1
            sums[owner, 3] += (x - 1) * (x - 1)
            sums[owner, 4] += (x - 1) * (y - 1)
            sums[owner, 5] += (y - 1) * (y - 1)
            sums[owner, 6] += grey[y - 1 << shift, x - 1 << shift]
    return sums
