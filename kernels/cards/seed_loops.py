"""Compiled loops that propose rough poses for `match_loops` to refine."""

import math

import numpy as np

from ichnos.kernels.cards.match_loops import (
    AHEAD,
    ARM_X,
    ARM_Y,
    MISS,
    ORIGIN_X,
    ORIGIN_Y,
    PAD,
    RADIUS,
    RIGHT,
    SCORE,
    TEMPLATE,
)
from ichnos.kernels.cards.neighbour_loops import LOG_RADIUS, NEIGHBOURS, RARITY, X, Y
from ichnos.kernels.compiled import compiled

SEEDS = 3
"""The most poses kept for one pad."""
ROUGH_SCATTER = 0.085
"""In widths. A pose set by two pads alone misses the others by this much."""
_FULL_GAIN = np.float32(3.0)
_RADIUS_COST = np.float32(2.5)
_ARM_X, _ARM_Y, _LOG_WIDTH, _TIGHTNESS, _TOTAL, _AIM_X, _AIM_Y, _AIM_RADIUS, _BEST = range(9)


@compiled
def seed(blobs: np.ndarray, near: np.ndarray, shapes: np.ndarray, sizes: np.ndarray, least: float) -> np.ndarray:
    """Each pad's best few rough poses, from trying every neighbour as a front toe of every template."""
    room = NEIGHBOURS * len(shapes) * 2 + 16
    trials, templates = np.zeros((9, room), np.float32), np.zeros(room, np.uint32)
    anchors = np.empty((len(shapes), 2, 3), np.float32)
    for t in range(len(shapes)):
        for side in range(2):
            ahead, right = shapes[t, 2 + 2 * side, AHEAD], shapes[t, 2 + 2 * side, RIGHT]
            squared = ahead * ahead + right * right
            anchors[t, side, 0], anchors[t, side, 1] = ahead / squared, -right / squared
            anchors[t, side, 2] = -0.5 * math.log(squared)
    seeds, count = np.empty((len(blobs) * SEEDS, 7)), 0
    for pad in range(len(blobs)):
        if near[pad, 2] < 0:
            continue
        n = _list_trials(blobs, near, pad, shapes, sizes, anchors, trials, templates)
        if n == 0:
            continue
        _score_trials(blobs, near, pad, shapes, trials, templates, n)
        first = count
        while count < first + SEEDS:
            top = 0
            for h in range(n):
                top = h if trials[_TOTAL, h] > trials[_TOTAL, top] else top
            total, arm_x, arm_y = trials[_TOTAL, top], trials[_ARM_X, top], trials[_ARM_Y, top]
            if total < least or (count > first and total < seeds[first, SCORE] - _FULL_GAIN):
                break
            seeds[count, PAD], seeds[count, TEMPLATE], seeds[count, SCORE] = pad, templates[top], total
            seeds[count, ORIGIN_X], seeds[count, ORIGIN_Y] = blobs[pad, X], blobs[pad, Y]
            seeds[count, ARM_X], seeds[count, ARM_Y] = arm_x, arm_y
            count += 1
            for h in range(n):
                apart = ((trials[_ARM_X, h] - arm_x) ** 2 + (trials[_ARM_Y, h] - arm_y) ** 2) * trials[_TIGHTNESS, top]
                if templates[h] == templates[top] and apart < 6:
                    trials[_TOTAL, h] = -np.inf
    return seeds[:count]


@compiled
def _list_trials(
    blobs: np.ndarray,
    near: np.ndarray,
    pad: int,
    shapes: np.ndarray,
    sizes: np.ndarray,
    anchors: np.ndarray,
    trials: np.ndarray,
    templates: np.ndarray,
) -> int:
    """Write down the poses whose width suits the template, the pad and the anchoring toe. Returns their number."""
    n = 0
    for k in range(NEIGHBOURS):
        j = near[pad, k]
        if j < 0:
            break
        dx, dy = blobs[j, X] - blobs[pad, X], blobs[j, Y] - blobs[pad, Y]
        log_distance = 0.5 * math.log(dx * dx + dy * dy + np.float32(1e-9))
        pad_radius, toe_radius = blobs[pad, LOG_RADIUS], blobs[j, LOG_RADIUS]
        for t in range(len(shapes)):
            for side in range(2):
                width = log_distance + anchors[t, side, 2]
                unusual = (width - sizes[t, 0]) / (sizes[t, 1] + 0.06)
                if abs(unusual) > 2.4:
                    break
                pad_odd, toe_odd = pad_radius - width - shapes[t, 0, RADIUS], toe_radius - width - shapes[t, 2, RADIUS]
                if (pad_odd > -0.65) & (pad_odd < 1.5) & (abs(toe_odd) < 0.8):
                    pad_odd = min(pad_odd, 0.6)  # It has flooded.
                    arm_x = dx * anchors[t, side, 0] - dy * anchors[t, side, 1]
                    arm_y = dx * anchors[t, side, 1] + dy * anchors[t, side, 0]
                    trials[_ARM_X, n], trials[_ARM_Y, n], templates[n] = arm_x, arm_y, t
                    trials[_TIGHTNESS, n] = 1 / (2 * ROUGH_SCATTER**2 * (arm_x * arm_x + arm_y * arm_y))
                    trials[_LOG_WIDTH, n] = width + (pad_odd + toe_odd) / 3
                    # The anchor fits by construction, and a foot of four toes has one fewer to gain by.
                    four_toed = shapes[t, 3, MISS] == 0
                    trials[_TOTAL, n] = 0.7 * four_toed - unusual * unusual / 2 - pad_odd * pad_odd - _FULL_GAIN
                    n += 1
    return n


@compiled
def _score_trials(
    blobs: np.ndarray, near: np.ndarray, pad: int, shapes: np.ndarray, trials: np.ndarray, templates: np.ndarray, n: int
) -> None:
    """Add each toe's and accessory pad's best gain. The trials lie side by side, so the innermost loop is SIMD."""
    aim_x, aim_y, aim_radius, best = trials[_AIM_X], trials[_AIM_Y], trials[_AIM_RADIUS], trials[_BEST]
    arm_x, arm_y, tightness, totals = trials[_ARM_X], trials[_ARM_Y], trials[_TIGHTNESS], trials[_TOTAL]
    log_width, lanes = trials[_LOG_WIDTH], (n + 15) // 16 * 16
    for slot in range(1, 8):
        for h in range(n):
            ahead, right = shapes[templates[h], slot, AHEAD], shapes[templates[h], slot, RIGHT]
            aim_x[h], aim_y[h] = arm_x[h] * ahead - arm_y[h] * right, arm_x[h] * right + arm_y[h] * ahead
            aim_radius[h] = (
                log_width[h] + shapes[templates[h], slot, RADIUS] + 99 * (shapes[templates[h], slot, MISS] == 0)
            )
            best[h] = 0
        for k in range(NEIGHBOURS):
            j = near[pad, k]
            if j < 0:
                break
            x, y, log_radius = blobs[j, X] - blobs[pad, X], blobs[j, Y] - blobs[pad, Y], blobs[j, LOG_RADIUS]
            gain = np.float32(_FULL_GAIN - 0.5 * max(0.0, 5.5 + 2 * log_radius - blobs[j, RARITY]))  # less in a crowd
            for h in range(lanes):
                off_x, off_y, odd = aim_x[h] - x, aim_y[h] - y, aim_radius[h] - log_radius
                net = gain - (off_x * off_x + off_y * off_y) * tightness[h] - _RADIUS_COST * odd * odd
                best[h] = net if net > best[h] else best[h]
        weight = np.float32(1.0 if slot < 6 else 0.6)
        for h in range(lanes):
            totals[h] += weight * best[h]


@compiled
def follow(
    blobs: np.ndarray, near: np.ndarray, shapes: np.ndarray, sizes: np.ndarray, sure: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Seeds for the prints too broken to be found unaided: each spare pad takes the pose of a sure print nearby."""
    seeds, count = np.empty((4 * len(blobs), 7)), 0
    log_widths = np.empty(len(sure))
    for k in range(len(sure)):
        log_widths[k] = 0.5 * math.log(sure[k, ARM_X] ** 2 + sure[k, ARM_Y] ** 2)
    for i in range(len(blobs)):
        if near[i, 1] < 0 or owners[i] == i:
            continue
        leader, least = -1, np.inf
        for k in range(len(sure)):
            apart = (sure[k, ORIGIN_X] - blobs[i, X]) ** 2 + (sure[k, ORIGIN_Y] - blobs[i, Y]) ** 2
            if apart < 0.1 * (sure[k, ARM_X] ** 2 + sure[k, ARM_Y] ** 2):
                leader = -1
                break
            odd = blobs[i, LOG_RADIUS] - log_widths[k] - shapes[int(sure[k, TEMPLATE]), 0, RADIUS]
            if odd > (-0.6 if owners[i] < 0 else -0.25) and odd < 1.6 and apart < least:
                leader, least = k, apart
        if leader >= 0:
            led = int(sure[leader, TEMPLATE])
            for t in range(led // 4 * 4, led // 4 * 4 + 4):
                row, scale = seeds[count], math.exp(sizes[t, 0] - sizes[led, 0])
                row[PAD], row[TEMPLATE], row[ORIGIN_X], row[ORIGIN_Y] = i, t, blobs[i, X], blobs[i, Y]
                row[ARM_X], row[ARM_Y] = scale * sure[leader, ARM_X], scale * sure[leader, ARM_Y]
                count += 1
    return seeds[:count]
