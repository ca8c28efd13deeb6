"""Compiled loops that lay foot shapes over blobs. `matching.py` states the model and builds the tables.

``shapes`` is template by slot by column, and ``sizes`` has each template's mean and spread of log width. A fit's pose
takes a shape's places to the card: ``origin + arm * place``.
"""

import math

import numpy as np

from ichnos.kernels.cards.neighbour_loops import LOG_CONTRAST, LOG_RADIUS, NEIGHBOURS, RARITY, X, Y
from ichnos.kernels.compiled import compiled

AHEAD, RIGHT, RADIUS, PRECISION, REWARD, MISS, AHEAD_AHEAD, AHEAD_RIGHT, RIGHT_RIGHT = range(9)
PAD, TEMPLATE, ORIGIN_X, ORIGIN_Y, ARM_X, ARM_Y, SCORE = range(7)
SLOTS = 10
RADIUS_SCATTER, INK_SCATTER = 0.25, 0.25
"""Standard deviations of log radius: of one pad, and of a whole print's pads together as ink swells them."""
SHADE_SCATTER = 0.16
"""Of log contrast, among the pads of one print."""
SHARED_COST = 1.5
FLOODED = 1.5
"""A central pad more than this many times the radius that its toes imply has flooded, and holds the sole behind it."""
_FLOOD_SHIFT, _FLOOD_SCATTER = 1.3, 0.5
"""Its centre then moves back by this many times the excess, give or take this share of the move."""
_WORST_COST = 4.5


@compiled
def _assign(
    blobs: np.ndarray,
    near: np.ndarray,
    shapes: np.ndarray,
    used: np.ndarray,
    t: int,
    origin: complex,
    arm: complex,
    ink: float,
    slack: float,
    slots: np.ndarray,
    work: np.ndarray,
) -> bool:
    """Give each slot its likeliest spare neighbour, if any is likely enough. Returns whether that changed anything."""
    pad, back = slots[0], arm.conjugate() * (1 / (arm.real**2 + arm.imag**2))
    for k in range(NEIGHBOURS):
        j = near[pad, k]
        work[3, k] = _WORST_COST
        if j >= 0:
            place = (complex(blobs[j, X], blobs[j, Y]) - origin) * back
            work[0, k], work[1, k], work[2, k] = place.real, place.imag, blobs[j, LOG_RADIUS] - ink
            work[3, k] = SHARED_COST * used[j]
    changed, loosen = False, np.float32(slack)
    for slot in range(1, SLOTS):
        choice = -1
        if shapes[t, slot, MISS] < 0:
            ahead, right, radius = shapes[t, slot, AHEAD], shapes[t, slot, RIGHT], shapes[t, slot, RADIUS]
            aa, ar, rr = shapes[t, slot, AHEAD_AHEAD], shapes[t, slot, AHEAD_RIGHT], shapes[t, slot, RIGHT_RIGHT]
            # With the neighbour's number in the low bits of its cost, the search is an integer minimum, which is SIMD.
            least = np.int32(1 << 30)
            for k in range(NEIGHBOURS):
                a, r, odd = work[0, k] - ahead, work[1, k] - right, work[2, k] - radius
                cost = loosen * (a * (a * aa + r * ar) + r * r * rr) + np.float32(2.5) * odd * odd + work[3, k]
                least = min(least, np.int32(np.int32(min(cost, np.float32(99)) * np.float32(4096)) << 5 | k))
            if least >> 5 < _WORST_COST * 4096:
                choice, work[3, least & 31] = near[pad, least & 31], _WORST_COST
        changed |= choice != slots[slot]
        slots[slot] = choice
    return changed


@compiled
def _flood(blobs: np.ndarray, shapes: np.ndarray, t: int, pad: int, arm: complex, ink: float) -> tuple[float, float]:
    """How far behind its place, in widths, a flooded pad's centre lies, and the share of its precision that is left."""
    swell = blobs[pad, LOG_RADIUS] - ink - shapes[t, 0, RADIUS]
    if swell < math.log(FLOODED):
        return 0.0, 1.0
    excess = math.exp(blobs[pad, LOG_RADIUS]) * (1 - FLOODED * math.exp(-swell))
    shift = _FLOOD_SHIFT * excess / math.sqrt(arm.real**2 + arm.imag**2 + 1e-9)
    return shift, 1 / (1 + shapes[t, 0, PRECISION] * (_FLOOD_SCATTER * shift) ** 2)


@compiled
def _align(
    blobs: np.ndarray, shapes: np.ndarray, t: int, slots: np.ndarray, shift: float, firmness: float
) -> tuple[complex, complex, float, float]:
    """Weighted Procrustes. Returns origin, arm, log width as swollen by ink, and the pose's information (0 if none)."""
    weight = squares = radii = count = 0.0
    places = points = products = 0j
    for slot in range(SLOTS):
        j = slots[slot]
        if j >= 0:
            place, precision = complex(shapes[t, slot, AHEAD], shapes[t, slot, RIGHT]), shapes[t, slot, PRECISION]
            if slot == 0:
                place, precision = place - shift, np.float32(precision * firmness)
            point = complex(precision * np.float64(blobs[j, X]), precision * np.float64(blobs[j, Y]))
            weight, count, radii = weight + precision, count + 1, radii + blobs[j, LOG_RADIUS] - shapes[t, slot, RADIUS]
            places, points, products = (
                places + np.float64(precision) * place,
                points + point,
                products + place.conjugate() * point,
            )
            squares += np.float64(precision) * (place.real**2 + place.imag**2)
    if count < 3:
        return 0j, 0j, 0.0, 0.0
    inertia = squares - (places.real**2 + places.imag**2) / weight
    arm = (products - places.conjugate() * points * (1 / weight)) * (1 / inertia)
    log_width, prior = 0.5 * math.log(arm.real**2 + arm.imag**2 + 1e-9), (RADIUS_SCATTER / INK_SCATTER) ** 2
    of_pad = blobs[slots[0], LOG_RADIUS] - shapes[t, 0, RADIUS]
    of_rest = (radii - of_pad + prior * log_width) / (count - 1 + prior)
    ink = of_rest + min(of_pad - of_rest, math.log(FLOODED)) / (count + prior)
    return (points - arm * places) * (1 / weight), arm, ink, weight * inertia


@compiled
def _score(
    blobs: np.ndarray,
    shapes: np.ndarray,
    used: np.ndarray,
    t: int,
    origin: complex,
    arm: complex,
    ink: float,
    shift: float,
    firmness: float,
    slots: np.ndarray,
) -> float:
    """The log odds of the matched pads against clutter. A pad that is better called missing loses its slot."""
    contrast = count = 0.0
    for slot in range(SLOTS):
        if slots[slot] >= 0:
            contrast, count = contrast + blobs[slots[slot], LOG_CONTRAST], count + 1
    contrast, area = contrast / count, arm.real**2 + arm.imag**2 + 1e-9
    back, log_area = arm.conjugate() * (1 / area), math.log(area)
    under_pad = 2.2 * math.exp(2 * blobs[slots[0], LOG_RADIUS]) / area
    # Wet ink floods the three central pads into one, and dry ink loses the two small ones together.
    lone_pad = slots[6] < 0 and slots[7] < 0
    score = -0.5 * ((ink - log_area / 2) / INK_SCATTER) ** 2 + (math.log(firmness) if shift else 0.0)
    for slot in range(SLOTS):
        j, gain, place = slots[slot], shapes[t, slot, MISS], complex(shapes[t, slot, AHEAD], shapes[t, slot, RIGHT])
        if place.real**2 + place.imag**2 < under_pad or (lone_pad and slot == 7):
            gain = max(gain, -0.5)
        if shift and slot > 5:
            gain = max(gain, -0.5 * firmness)
        if j >= 0:
            off = (complex(blobs[j, X], blobs[j, Y]) - origin) * back - place + (slot == 0) * shift
            astray = off.real * (off.real * shapes[t, slot, AHEAD_AHEAD] + off.imag * shapes[t, slot, AHEAD_RIGHT])
            astray += off.imag**2 * shapes[t, slot, RIGHT_RIGHT]
            odd = ((blobs[j, LOG_RADIUS] - ink - shapes[t, slot, RADIUS]) / RADIUS_SCATTER) ** 2
            shade = ((blobs[j, LOG_CONTRAST] - contrast) / SHADE_SCATTER) ** 2
            if slot == 0 and lone_pad:
                astray, odd = astray / 2, odd / 4
            if slot == 0 and shift:
                astray, odd = astray * firmness, min(odd, 4.0)
            # Student's t throughout, since real prints slip and smear.
            tails = (1 + astray / 6) ** 4 * (1 + odd / 4) ** 2 * math.sqrt(1 + odd / 4) * (1 + shade / 2)
            matched = shapes[t, slot, REWARD] + blobs[j, RARITY] - log_area + 0.5 - math.log(np.float32(tails))
            if used[j]:
                matched = min(matched - SHARED_COST, 0.0)
            if matched > gain or slot == 0:
                gain = matched
            else:
                slots[slot] = -1
        score += gain
    return score


@compiled
def refine(
    fit: np.ndarray,
    blobs: np.ndarray,
    near: np.ndarray,
    shapes: np.ndarray,
    used: np.ndarray,
    slots: np.ndarray,
    work: np.ndarray,
) -> None:
    """Alternate matching blobs to slots and fitting the pose, then score the print, all in place.

    The score is the log odds of a print against clutter, before any prior on its width.
    """
    pad, t = int(fit[PAD]), int(fit[TEMPLATE])
    origin, arm = complex(fit[ORIGIN_X], fit[ORIGIN_Y]), complex(fit[ARM_X], fit[ARM_Y])
    ink = 0.5 * math.log(arm.real**2 + arm.imag**2)
    ink += 0.4 * min(blobs[pad, LOG_RADIUS] - shapes[t, 0, RADIUS] - ink, math.log(FLOODED))
    shift, firmness = 0.0, 1.0
    slots[0], fit[SCORE], information = pad, -np.inf, 0.0
    for attempt in range(2):
        changed = _assign(blobs, near, shapes, used, t, origin, arm, ink, 0.2 + 0.1 * attempt, slots, work)
        if changed or attempt == 0 or shift:
            shift, firmness = _flood(blobs, shapes, t, pad, arm, ink)
            origin, arm, ink, information = _align(blobs, shapes, t, slots, shift, firmness)
        if information == 0:
            return
    fit[ORIGIN_X], fit[ORIGIN_Y], fit[ARM_X], fit[ARM_Y] = origin.real, origin.imag, arm.real, arm.imag
    # Integrating out the pose costs the volume of its posterior.
    fit[SCORE] = _score(blobs, shapes, used, t, origin, arm, ink, shift, firmness, slots) + math.log(
        2 * math.pi / information
    )


@compiled
def refine_all(
    fits: np.ndarray,
    blobs: np.ndarray,
    near: np.ndarray,
    shapes: np.ndarray,
    sizes: np.ndarray,
    owners: np.ndarray,
    hopeless: float,
) -> np.ndarray:
    """Refine each row, and return its slots. Rows come as left and right pairs.

    A blob whose owner is another pad's print counts as shared. No time goes on a pair whose width is absurd for its
    genus, or on the right foot of a hopeless left.
    """
    slots, used = np.full((len(fits), SLOTS), -1, np.int32), np.zeros(len(blobs), np.uint8)
    work, pad = np.zeros((4, NEIGHBOURS), np.float32), -1
    for i in range(len(fits)):
        if fits[i, PAD] != pad:
            pad = int(fits[i, PAD])
            for k in range(NEIGHBOURS + 1):
                j = near[pad, k] if near[pad, k] >= 0 else pad
                used[j] = owners[j] >= 0 and owners[j] != pad
        t, log_width = int(fits[i, TEMPLATE]), 0.5 * math.log(fits[i, ARM_X] ** 2 + fits[i, ARM_Y] ** 2)
        if abs(log_width - sizes[t, 0]) > 4.5 * sizes[t, 1] or (i % 2 and fits[i - 1, SCORE] < hopeless):
            fits[i, SCORE] = -np.inf
        else:
            refine(fits[i], blobs, near, shapes, used, slots[i], work)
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
    chosen, count, work = np.empty_like(fits), 0, np.zeros((4, NEIGHBOURS), np.float32)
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
            refine(fits[i], blobs, near, shapes, used, fit_slots[i], work)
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
