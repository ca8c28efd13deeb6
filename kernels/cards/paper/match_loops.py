"""The compiled loops of template comparison. Distances and areas are logarithms, each divided by its tolerance."""

import numpy as np

from ichnos.kernels.compiled import compiled

_NEAREST = 48  # toes tried for one pad: more only lie there when overprinting has left nothing to match
_GATE = 2.0  # tolerances beyond which a blob is not that toe; its E is then under 0.02


@compiled
def match_pads(
    blobs: np.ndarray,
    pads: np.ndarray,
    toes: np.ndarray,
    counts: np.ndarray,
    pad_ranges: np.ndarray,
    variants: np.ndarray,
    options: np.ndarray,
    scores: np.ndarray,
    winners: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """For each blob in ``pads``, the best score above its entry in ``scores``, its template, and the toes' blobs.

    ``blobs`` holds x, y and area, in order of y. ``toes[template, toe]`` holds distance, area and bearing, and
    ``pad_ranges[template]`` the least and most area of pad. ``variants[n]`` lists the bit masks of the toes kept in
    each variant of an n-toed template, ending at a zero. ``options`` is the three weights, the tolerances of distance
    and angle, the factor for a missing toe, the farthest that a toe can lie, and how far its area may pass the pad's.
    """
    near = np.empty((_NEAREST, 4))
    fits, best_fits = np.empty((toes.shape[1], _NEAREST)), np.empty(toes.shape[1])
    totals, previous = np.empty_like(fits), np.empty(fits.shape, np.int64)
    kept = np.empty(toes.shape[1], np.int64)
    for row, pad in enumerate(pads):
        found = _neighbours(blobs, pad, options[6], options[3], options[7], near)
        for template in range(len(toes)):
            if not pad_ranges[template, 0] <= blobs[pad, 2] <= pad_ranges[template, 1]:
                continue
            _fit_toes(near[:found], toes[template, : counts[template]], options, fits, best_fits)
            for mask in variants[counts[template]]:
                if mask == 0:
                    break
                size, ceiling = 0, 0.0
                for toe in range(counts[template]):
                    if mask >> toe & 1:
                        kept[size] = toe
                        size += 1
                        ceiling += best_fits[toe]
                factor = options[5] ** (counts[template] - size)
                if factor * (ceiling / size + options[2]) <= scores[row]:
                    continue
                last = _align(near[:found], toes[template], kept[:size], fits, options, totals, previous)
                if last >= 0 and factor * totals[size - 1, last] > scores[row]:
                    scores[row], winners[row] = factor * totals[size - 1, last], template
                    chosen[row, :] = -1
                    for step in range(size - 1, -1, -1):
                        chosen[row, kept[step]] = int(near[last, 3])
                        last = previous[step, last]


@compiled
def _neighbours(blobs: np.ndarray, pad: int, reach_mm: float, tolerance: float, larger: float, near: np.ndarray) -> int:
    """Fill ``near`` with the distance, area, bearing and index of the nearest blobs, nearest first."""
    first = pad
    while first > 0 and blobs[pad, 1] - blobs[first - 1, 1] < reach_mm:
        first -= 1
    found = 0
    for other in range(first, len(blobs)):
        dx, dy = blobs[other, 0] - blobs[pad, 0], blobs[other, 1] - blobs[pad, 1]
        if dy > reach_mm:
            break
        if blobs[other, 2] > blobs[pad, 2] + larger or not 0 < dx * dx + dy * dy < reach_mm * reach_mm:
            continue
        distance = 0.5 * np.log(dx * dx + dy * dy) / tolerance
        if found == len(near) and distance >= near[-1, 0]:
            continue
        found = min(found + 1, len(near))
        place = found - 1
        while place > 0 and near[place - 1, 0] > distance:
            for field in range(4):
                near[place, field] = near[place - 1, field]
            place -= 1
        near[place, 0], near[place, 1] = distance, blobs[other, 2]
        near[place, 2], near[place, 3] = np.arctan2(dy, dx), other
    return found


@compiled
def _fit_toes(near: np.ndarray, toes: np.ndarray, options: np.ndarray, fits: np.ndarray, best: np.ndarray) -> None:
    """The weighted E of distance and area for each blob as each toe; far below zero where it cannot be that toe."""
    for toe in range(len(toes)):
        best[toe] = -1e3
        for blob in range(len(near)):
            distance, area = near[blob, 0] - toes[toe, 0], near[blob, 1] - toes[toe, 1]
            fits[toe, blob] = -1e3
            if abs(distance) < _GATE and abs(area) < _GATE:
                fits[toe, blob] = options[0] * np.exp(-distance * distance) + options[1] * np.exp(-area * area)
                best[toe] = max(best[toe], fits[toe, blob])


@compiled
def _align(
    near: np.ndarray,
    toes: np.ndarray,
    kept: np.ndarray,
    fits: np.ndarray,
    options: np.ndarray,
    totals: np.ndarray,
    previous: np.ndarray,
) -> int:
    """The best ordered choice of blobs for the ``kept`` toes, by dynamic programming. Returns its last blob, or -1."""
    size = len(kept)
    for blob in range(len(near)):
        totals[0, blob] = fits[kept[0], blob] / size
    for step in range(1, size):
        wanted = toes[kept[step], 2] - toes[kept[step - 1], 2]
        for blob in range(len(near)):
            totals[step, blob] = -1
            if fits[kept[step], blob] < 0:
                continue
            for before in range(len(near)):
                if totals[step - 1, before] < 0 or before == blob:
                    continue
                gap = near[blob, 2] - near[before, 2]
                error = ((gap if gap > 0 else gap + 2 * np.pi) - wanted) / options[4]
                if abs(error) < _GATE:
                    total = totals[step - 1, before] + fits[kept[step], blob] / size
                    total += options[2] * np.exp(-error * error) / (size - 1)
                    if total > totals[step, blob]:
                        totals[step, blob], previous[step, blob] = total, before
    last, best = -1, 0.0
    for blob in range(len(near)):
        if totals[size - 1, blob] > best:
            last, best = blob, totals[size - 1, blob]
    return last
