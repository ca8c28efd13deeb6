"""Compiled loops over the surroundings of blobs. A table of blobs has a row each, sorted by x."""

import math

import numpy as np

from ichnos.kernels.compiled import compiled

X, Y, LOG_RADIUS, LOG_CONTRAST, RARITY = range(5)
NEIGHBOURS = 24
"""A print has nine other pads, and overlapping prints add more. A multiple of eight fills SIMD lanes."""


@compiled
def first_at(blobs: np.ndarray, x: float) -> int:
    low, high = 0, len(blobs)
    while low < high:
        middle = (low + high) // 2
        if blobs[middle, X] < x:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def rate_rarity(blobs: np.ndarray, floor: float, own: float) -> None:
    """Add to each blob's rarity minus the log density, per mm² and unit of log radius, of its like around it."""
    for i in range(len(blobs)):
        x, y, log_radius = blobs[i, X], blobs[i, Y], blobs[i, LOG_RADIUS]
        reach = min(max(14 * math.exp(log_radius), 6.0), 20.0)
        alike = 0.0
        for j in range(first_at(blobs, x - reach), first_at(blobs, x + reach)):
            near = (blobs[j, X] - x) ** 2 + (blobs[j, Y] - y) ** 2 < reach * reach
            alike += near * max(0.0, 1 - abs(blobs[j, LOG_RADIUS] - log_radius))
        blobs[i, RARITY] -= math.log((max(alike - 1 - own, 0.3 * (alike - 1)) + floor) / (math.pi * reach * reach))


@compiled
def neighbours(blobs: np.ndarray, least_log_radius: float) -> np.ndarray:
    """For each blob that could be a central pad, the nearest that could be its toes, ended by -1."""
    near = np.full((len(blobs), NEIGHBOURS + 1), -1, np.int32)
    distances = np.empty(NEIGHBOURS + 1)
    for i in range(len(blobs)):
        x, y, log_radius = blobs[i, X], blobs[i, Y], blobs[i, LOG_RADIUS]
        if log_radius < least_log_radius:
            continue
        radius = math.exp(log_radius)
        reach, count = min(12 * radius, 20 + 3 * radius), 0
        least_toe = max(log_radius - 2.2, least_log_radius - 0.85)
        for j in range(first_at(blobs, x - reach), first_at(blobs, x + reach)):
            squared = (blobs[j, X] - x) ** 2 + (blobs[j, Y] - y) ** 2
            if squared < reach * reach and j != i and least_toe < blobs[j, LOG_RADIUS] < log_radius + 0.55:
                # Specks give way to likelier toes that lie a little farther off.
                squared *= 1 + 3 * max(0.0, log_radius - blobs[j, LOG_RADIUS] - 0.9)
                k = count
                while k > 0 and distances[k - 1] > squared:
                    distances[k], near[i, k] = distances[k - 1], near[i, k - 1]
                    k -= 1
                distances[k], near[i, k] = squared, j
                count = min(count + 1, NEIGHBOURS)
        near[i, count] = -1
    return near
