"""Compiled loops that lay foot shapes over blobs. `matching.py` states the model and builds the tables.

``blobs`` has a row a blob, sorted by x. ``shapes`` is template by slot by column. ``sizes`` has each template's mean
and spread of log width. A pose maps a shape's places to the card: ``origin + arm * place``.
"""

import math

import numpy as np

from ichnos.kernels.compiled import compiled

X, Y, LOG_RADIUS, LOG_CONTRAST, RARITY = range(5)
AHEAD, RIGHT, RADIUS, PRECISION, REWARD, MISS, AHEAD_AHEAD, AHEAD_RIGHT, RIGHT_RIGHT = range(9)
PAD, TEMPLATE, ORIGIN_X, ORIGIN_Y, ARM_X, ARM_Y, SCORE = range(7)
SLOTS = 10
SEED_SLOTS = 8
NEIGHBOURS = 24
SEEDS = 3
RADIUS_SCATTER = 0.25
INK_SCATTER = 0.25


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
        least_toe = max(log_radius - 1.7, least_log_radius - 0.85)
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


@compiled
def seed(blobs: np.ndarray, near: np.ndarray, shapes: np.ndarray, sizes: np.ndarray, least: float) -> np.ndarray:
    """Each pad's best few rough poses, from trying every neighbour as a front toe of every template.

    All of a pad's trials are scored side by side, so that the innermost loop is SIMD.
    """
    room = NEIGHBOURS * len(shapes) * 2 + 16
    trials, totals, best = np.zeros((5, room), np.float32), np.zeros(room, np.float32), np.zeros(room, np.float32)
    aim_x, aim_y, aim_radius = np.zeros(room, np.float32), np.zeros(room, np.float32), np.zeros(room, np.float32)
    arm_x, arm_y, log_width, tightness, templates = trials[0], trials[1], trials[2], trials[3], trials[4]
    seeds, count = np.empty((len(blobs) * SEEDS, 7)), 0
    anchors = np.empty((len(shapes), 2, 3))
    for t in range(len(shapes)):
        for side in range(2):
            ahead, right = shapes[t, 2 + 2 * side, AHEAD], shapes[t, 2 + 2 * side, RIGHT]
            squared = ahead * ahead + right * right
            anchors[t, side, 0], anchors[t, side, 1] = ahead / squared, -right / squared
            anchors[t, side, 2] = -0.5 * math.log(squared)
    for i in range(len(blobs)):
        if near[i, 1] < 0:
            continue
        x, y, n = blobs[i, X], blobs[i, Y], 0
        for j in near[i]:
            if j < 0:
                break
            dx, dy = blobs[j, X] - x, blobs[j, Y] - y
            log_distance = 0.5 * math.log(dx * dx + dy * dy + 1e-9)
            for t in range(len(shapes)):
                for side in range(2):
                    width = log_distance + anchors[t, side, 2]
                    unusual = ((width - sizes[t, 0]) / (sizes[t, 1] + 0.06)) ** 2 / 2
                    pad = blobs[i, LOG_RADIUS] - width - shapes[t, 0, RADIUS]
                    toe = blobs[j, LOG_RADIUS] - width - shapes[t, 2, RADIUS]
                    if unusual < 3 and -0.75 < pad < 1.2 and -0.9 < toe < 0.9:
                        arm_x[n] = dx * anchors[t, side, 0] - dy * anchors[t, side, 1]
                        arm_y[n] = dx * anchors[t, side, 1] + dy * anchors[t, side, 0]
                        tightness[n] = 1 / (2 * 0.085**2 * (arm_x[n] ** 2 + arm_y[n] ** 2))
                        log_width[n], templates[n] = width + (pad + toe) / 3, t
                        totals[n] = -unusual - 1.5 * pad * pad - 3
                        n += 1
        lanes = (n + 15) // 16 * 16
        for slot in range(1, SEED_SLOTS):
            for h in range(n):
                shape = shapes[np.uint64(templates[h]), slot]
                aim_x[h] = arm_x[h] * shape[AHEAD] - arm_y[h] * shape[RIGHT]
                aim_y[h] = arm_x[h] * shape[RIGHT] + arm_y[h] * shape[AHEAD]
                aim_radius[h] = log_width[h] + shape[RADIUS]
                best[h] = 3.0 if shape[MISS] < 0 else 0.0
            for j in near[i]:
                if j < 0:
                    break
                to_x, to_y, log_radius = blobs[j, X] - x, blobs[j, Y] - y, blobs[j, LOG_RADIUS]
                for h in range(lanes):
                    off_x, off_y, off_radius = aim_x[h] - to_x, aim_y[h] - to_y, aim_radius[h] - log_radius
                    cost = (off_x * off_x + off_y * off_y) * tightness[h] + np.float32(2.5) * off_radius * off_radius
                    best[h] = cost if cost < best[h] else best[h]
            for h in range(n):
                if shapes[np.uint64(templates[h]), slot, MISS] < 0:
                    totals[h] += (3 - best[h]) * (1.0 if slot < 6 else 0.6)
                else:
                    totals[h] += 0.7
        first = count
        while count < first + SEEDS:
            top = 0
            for h in range(n):
                top = h if totals[h] > totals[top] else top
            if n == 0 or totals[top] < least or (count > first and totals[top] < seeds[first, SCORE] - 3):
                break
            row = seeds[count]
            row[PAD], row[TEMPLATE], row[ORIGIN_X], row[ORIGIN_Y] = i, templates[top], x, y
            row[ARM_X], row[ARM_Y], row[SCORE] = arm_x[top], arm_y[top], totals[top]
            count += 1
            for h in range(n):
                apart = ((arm_x[h] - row[ARM_X]) ** 2 + (arm_y[h] - row[ARM_Y]) ** 2) * tightness[top]
                if templates[h] == row[TEMPLATE] and apart < 6:
                    totals[h] = -np.inf
    return seeds[:count]


@compiled
def refine(
    fit: np.ndarray, blobs: np.ndarray, near: np.ndarray, shapes: np.ndarray, used: np.ndarray, slots: np.ndarray
) -> None:
    """Alternate matching blobs to slots and fitting the pose, then score the print, all in place.

    The score is the log odds of a print against clutter, before any prior on its width.
    """
    pad, t = int(fit[PAD]), int(fit[TEMPLATE])
    origin, arm = complex(fit[ORIGIN_X], fit[ORIGIN_Y]), complex(fit[ARM_X], fit[ARM_Y])
    area = arm.real**2 + arm.imag**2
    log_area = math.log(area)
    ink = 0.4 * (blobs[pad, LOG_RADIUS] - log_area / 2 - shapes[t, 0, RADIUS])
    slots[0], fit[SCORE] = pad, -np.inf
    weight = inertia = 0.0
    for attempt in range(2):
        changed = attempt == 0
        taken = 0
        for slot in range(1, SLOTS):
            choice = -1
            if shapes[t, slot, MISS] < 0:
                aim = origin + arm * complex(shapes[t, slot, AHEAD], shapes[t, slot, RIGHT])
                back, tightness = arm.conjugate() * (1 / area), shapes[t, slot, PRECISION] / area
                slack = 0.2 if attempt == 0 else 0.3
                log_radius = log_area / 2 + shapes[t, slot, RADIUS] + ink
                least = 4.5
                for k in range(NEIGHBOURS):
                    j = near[pad, k]
                    if j < 0:
                        break
                    off = complex(blobs[j, X], blobs[j, Y]) - aim
                    if (off.real**2 + off.imag**2) * tightness < 36 and not taken >> k & 1:
                        cost = slack * _astray(off * back, shapes, t, slot)
                        cost += 2.5 * (blobs[j, LOG_RADIUS] - log_radius) ** 2 + 1.5 * used[j]
                        if cost < least:
                            least, choice = cost, k
                if choice >= 0:
                    taken |= 1 << choice
                    choice = near[pad, choice]
            changed |= choice != slots[slot]
            slots[slot] = choice
        if not changed:
            break
        weight = squares = ink = 0.0
        places = points = products = 0j
        count = 0
        for slot in range(SLOTS):
            j = slots[slot]
            if j >= 0:
                place, point = (
                    complex(shapes[t, slot, AHEAD], shapes[t, slot, RIGHT]),
                    complex(blobs[j, X], blobs[j, Y]),
                )
                precision = shapes[t, slot, PRECISION]
                weight, count = weight + precision, count + 1
                places, points = places + precision * place, points + precision * point
                products += precision * place.conjugate() * point
                squares += precision * (place.real**2 + place.imag**2)
                ink += blobs[j, LOG_RADIUS] - shapes[t, slot, RADIUS]
        if count < 3:
            return
        inertia = squares - (places.real**2 + places.imag**2) / weight
        arm = (products - places.conjugate() * points * (1 / weight)) * (1 / inertia)
        origin = (points - arm * places) * (1 / weight)
        area = arm.real**2 + arm.imag**2 + 1e-9
        log_area = math.log(area)
        ink = (ink - count * log_area / 2) / (count + (RADIUS_SCATTER / INK_SCATTER) ** 2)

    contrast = count = 0
    for j in slots:
        if j >= 0:
            contrast, count = contrast + blobs[j, LOG_CONTRAST], count + 1
    contrast /= count
    back, hidden = arm.conjugate() * (1 / area), 2.2 * math.exp(2 * blobs[pad, LOG_RADIUS]) / area
    # Integrating out the pose costs the volume of its posterior.
    score = math.log(2 * math.pi / (weight * inertia)) - 0.5 * (ink / INK_SCATTER) ** 2
    for slot in range(SLOTS):
        j = slots[slot]
        gain = shapes[t, slot, MISS]
        place = complex(shapes[t, slot, AHEAD], shapes[t, slot, RIGHT])
        if place.real**2 + place.imag**2 < hidden:
            gain = max(gain, -0.5)
        if j >= 0:
            astray = _astray((complex(blobs[j, X], blobs[j, Y]) - origin) * back - place, shapes, t, slot)
            odd = ((blobs[j, LOG_RADIUS] - log_area / 2 - shapes[t, slot, RADIUS] - ink) / RADIUS_SCATTER) ** 2
            shade = ((blobs[j, LOG_CONTRAST] - contrast) / 0.13) ** 2
            rarity = blobs[j, RARITY] - log_area
            tails = (1 + astray / 6) ** 2 * (1 + odd / 4) * math.sqrt(1 + odd / 4) ** 0.5 * math.sqrt(1 + shade / 2)
            matched = shapes[t, slot, REWARD] + rarity + 0.5 - 2 * math.log(tails)
            if used[j]:
                matched = min(matched - 1.5, 0.0)
            if matched > gain or slot == 0:
                gain = matched
            else:
                slots[slot] = -1
        score += gain
    fit[ORIGIN_X], fit[ORIGIN_Y], fit[ARM_X], fit[ARM_Y], fit[SCORE] = (
        origin.real,
        origin.imag,
        arm.real,
        arm.imag,
        score,
    )


@compiled
def _astray(off: complex, shapes: np.ndarray, t: int, slot: int) -> float:
    """The squared Mahalanobis length of a pad's offset from its place."""
    ahead = off.real * (off.real * shapes[t, slot, AHEAD_AHEAD] + off.imag * shapes[t, slot, AHEAD_RIGHT])
    return ahead + off.imag * off.imag * shapes[t, slot, RIGHT_RIGHT]


@compiled
def refine_all(
    fits: np.ndarray, blobs: np.ndarray, near: np.ndarray, shapes: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Refine each row, and return its slots. A blob whose owner is another pad's print counts as shared."""
    slots, used = np.full((len(fits), SLOTS), -1, np.int32), np.zeros(len(blobs), np.uint8)
    pad = -1
    for i in range(len(fits)):
        if fits[i, PAD] != pad:
            pad = int(fits[i, PAD])
            used[pad] = owners[pad] >= 0 and owners[pad] != pad
            for j in near[pad]:
                if j < 0:
                    break
                used[j] = owners[j] >= 0 and owners[j] != pad
        refine(fits[i], blobs, near, shapes, used, slots[i])
    return slots


@compiled
def select(
    fits: np.ndarray,
    fit_slots: np.ndarray,
    priors: np.ndarray,
    blobs: np.ndarray,
    near: np.ndarray,
    shapes: np.ndarray,
    least: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Take prints best first. A pad serves once; a toe may serve again, but is then weak evidence.

    Returns the chosen rows, rescored with their priors, and for each blob the pad of the print that first took it.
    """
    fits, fit_slots = fits.copy(), fit_slots.copy()
    totals = fits[:, SCORE] + priors
    used, owners = np.zeros(len(blobs), np.uint8), np.full(len(blobs), -1, np.int32)
    scored_at, taken_at = np.zeros(len(fits), np.int64), np.zeros(len(blobs), np.int64)
    chosen, count = np.empty_like(fits), 0
    while len(fits):
        i = 0
        for k in range(len(fits)):
            i = k if totals[k] > totals[i] else i
        if totals[i] < least:
            break
        pad, stale = int(fits[i, PAD]), False
        for j in fit_slots[i]:
            stale |= j >= 0 and taken_at[j] > scored_at[i]
        if stale:
            refine(fits[i], blobs, near, shapes, used, fit_slots[i])
            totals[i], scored_at[i] = fits[i, SCORE] + priors[i], count
            continue
        for column in range(SCORE):
            chosen[count, column] = fits[i, column]
        chosen[count, SCORE] = totals[i]
        count += 1
        for j in fit_slots[i]:
            if j >= 0 and not used[j]:
                used[j], owners[j], taken_at[j] = 1, pad, count
        close = 0.28**2 * (fits[i, ARM_X] ** 2 + fits[i, ARM_Y] ** 2)
        for k in range(len(fits)):
            rival = int(fits[k, PAD])
            apart = (fits[k, ORIGIN_X] - fits[i, ORIGIN_X]) ** 2 + (fits[k, ORIGIN_Y] - fits[i, ORIGIN_Y]) ** 2
            if rival == pad or apart < close:
                totals[k] = -np.inf
    return chosen[:count], owners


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
            if odd > (-0.6 if owners[i] < 0 else -0.25) and odd < 1.2 and apart < least:
                leader, least = k, apart
        if leader >= 0:
            led = int(sure[leader, TEMPLATE])
            for t in range(led // 4 * 4, led // 4 * 4 + 4):
                row, scale = seeds[count], math.exp(sizes[t, 0] - sizes[led, 0])
                row[PAD], row[TEMPLATE], row[ORIGIN_X], row[ORIGIN_Y] = i, t, blobs[i, X], blobs[i, Y]
                row[ARM_X], row[ARM_Y] = scale * sure[leader, ARM_X], scale * sure[leader, ARM_Y]
                count += 1
    return seeds[:count]


@compiled
def company(fits: np.ndarray, sure: np.ndarray, turn: float, growth: float) -> tuple[np.ndarray, np.ndarray]:
    """For each fit, the log odds of its heading among sure prints of its size, and the weight of those prints."""
    headings, weights = np.zeros(len(fits)), np.zeros(len(fits))
    for i in range(len(fits)):
        arm, aligned = complex(fits[i, ARM_X], fits[i, ARM_Y]), 0.0
        area = arm.real**2 + arm.imag**2
        for k in range(len(sure)):
            other = sure[k, ARM_X] ** 2 + sure[k, ARM_Y] ** 2
            apart = (
                (fits[i, ORIGIN_X] - sure[k, ORIGIN_X]) ** 2 + (fits[i, ORIGIN_Y] - sure[k, ORIGIN_Y]) ** 2
            ) / other
            larger = (area - other) / (area + other) / growth
            if apart > 0.12 and abs(larger) < 2.5:
                weight = (1 - larger * larger / 6.25) ** 2 / (1 + apart / 36)
                cosine = (arm.real * sure[k, ARM_X] + arm.imag * sure[k, ARM_Y]) / math.sqrt(area * other)
                aligned += weight * 2.4 / turn / (1 + (1 - cosine) / (4 * turn * turn)) ** 4
                weights[i] += weight
        headings[i] = math.log((0.95 * aligned + 0.05 * weights[i] + 0.2) / (weights[i] + 0.2))
    return headings, weights
