"""Compiled loops over the ink that is not prints. Tables of blobs are those of `neighbour_loops`, sorted by x."""

import math

import numpy as np

from ichnos.kernels.cards.neighbour_loops import LOG_CONTRAST, LOG_RADIUS, X, Y, first_at
from ichnos.kernels.compiled import compiled


@compiled
def letters_beside(
    points: np.ndarray, contrasts: np.ndarray, letters: np.ndarray, margin: float, share: float
) -> np.ndarray:
    """How many letters' widened ellipses hold each point, among the letters not much darker than it."""
    counts = np.zeros(len(points), np.int32)
    for k in range(len(letters)):
        centre, back = complex(letters[k, 0], letters[k, 1]), complex(math.cos(letters[k, 4]), -math.sin(letters[k, 4]))
        along, across = 1 / (letters[k, 2] / 2 + margin), 1 / (letters[k, 3] / 2 + margin)
        for i in range(len(points)):
            off = (points[i] - centre) * back
            inside = (off.real * along) ** 2 + (off.imag * across) ** 2 < 1
            counts[i] += inside & (contrasts[i] > share * letters[k, 5])
    return counts


@compiled
def outside(points: np.ndarray, origins: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """Whether each blob lies beyond the reach of every print."""
    free = np.ones(len(points), np.bool_)
    for k in range(len(origins)):
        for i in range(len(points)):
            off = points[i] - origins[k]
            free[i] &= off.real**2 + off.imag**2 > reaches[k] ** 2
    return free


@compiled
def count_grouped(blobs: np.ndarray, least: int, breadth: float, unlike: float) -> int:
    """How many blobs have enough of their size and shade within a print's span, and not all along one line."""
    found = 0
    for i in range(len(blobs)):
        x, y, reach = blobs[i, X], blobs[i, Y], min(max(12 * math.exp(blobs[i, LOG_RADIUS]), 5.0), 25.0)
        count, total, squares, lengths = 0, 0j, 0j, 0.0
        for j in range(first_at(blobs, x - reach), first_at(blobs, x + reach)):
            off = complex(blobs[j, X] - x, blobs[j, Y] - y)
            length = off.real**2 + off.imag**2
            size, shade = blobs[j, LOG_RADIUS] - blobs[i, LOG_RADIUS], blobs[j, LOG_CONTRAST] - blobs[i, LOG_CONTRAST]
            if length < reach * reach and abs(size) < unlike and abs(shade) < 0.3:
                count, total, squares, lengths = count + 1, total + off, squares + off * off, lengths + length
        mean = total * (1 / count)
        least_variance = (lengths / count - abs(mean) ** 2 - abs(squares * (1 / count) - mean * mean)) / 2
        found += count >= least and least_variance > breadth * breadth
    return found


@compiled
def count_in_step(specks: np.ndarray, step: float, foot: float) -> tuple[int, int]:
    """How many specks lie midway between two of their nearest few, as footfalls do, and how many have one close by."""
    count, paired, offsets = 0, 0, np.empty(12, np.complex128)
    for i in range(len(specks)):
        x, y, near, found, close = specks[i, X], specks[i, Y], 0, False, False
        for j in range(first_at(specks, x - step), first_at(specks, x + step)):
            off = complex(specks[j, X] - x, specks[j, Y] - y)
            length = off.real**2 + off.imag**2
            if j != i and length < step * step and abs(specks[j, LOG_CONTRAST] - specks[i, LOG_CONTRAST]) < 0.25:
                for k in range(min(near, len(offsets))):
                    miss = off + offsets[k]
                    found |= miss.real**2 + miss.imag**2 < 0.3**2 * length
                offsets[near % len(offsets)] = off
                near, close = near + 1, close | (length < foot * foot)
        count, paired = count + found, paired + close
    return count, paired
