"""Pad-and-toe matching: which blobs make up prints.

A print is a foot's shape, moved, turned and scaled. Its score is the log odds that its blobs came from that foot and
not from clutter. A matched pad earns the likelihood of its place, size and shade, over the density of like blobs around
it. A missing pad costs its chance of being missed. So toes on a clean card count for much, toes in a thicket for
little, and prints of different species and with different toes missing are scored on one scale.

The first pass finds the prints that stand out unaided. The second finds broken prints that match those in size and
heading. Last, each print is scored as every foot of every genus, and `animals.py` chooses among them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.clutter import Scene
from ichnos.kernels.cards.shapes import MIRRORED, SLOTS, Genus, Shape


@dataclass(frozen=True)
class MatchSettings:
    least_pad_radius_mm: float = 0.3
    """Half that of a young mouse's central pad."""
    clutter_floor: float = 0.7
    """Even a clean card may have about this many stray blobs near a print."""
    own_blobs: float = 4.0
    """About this many of the like blobs around a toe belong to its own print, and are not clutter."""
    least_seed: float = 4.0
    """A rough pose needs about two pads in place, besides the pair that made it."""
    hopeless: float = -8.0
    """A fit this poor as a left foot is not tried as a right one."""
    print_odds: float = -2.0
    company_odds: float = 2.0
    """Log prior odds of a print: anywhere, and among sure prints of its size."""
    sure: float = 5.0
    least: float = -1.0
    """The log odds that the first and second passes ask for."""
    turn_rad: float = 0.4
    growth: float = 0.25
    """How much heading and log width vary along a trackway."""


SETTINGS = MatchSettings()
_TEMPLATE, _ORIGIN, _ARM, _SCORE = 1, slice(2, 4), slice(4, 6), 6


class Templates(NamedTuple):
    """Genera as tables. Template ``4 * genus + foot`` is a foot, in the order of `FEET`. Seeds ignore the side."""

    genera: tuple[Genus, ...]
    shapes: np.ndarray
    sizes: np.ndarray
    seed_shapes: np.ndarray
    seed_sizes: np.ndarray


class Matches(NamedTuple):
    """Each print as each template. An arm's length is the print's width, and its angle the heading.

    ``scores`` leave out the prior on width. ``slots`` index the scene's blobs, with -1 for a pad not seen.
    """

    scores: np.ndarray
    origins: np.ndarray
    arms: np.ndarray
    slots: np.ndarray


def tabulate(genera: Sequence[Genus]) -> Templates:
    shapes, sizes = [], []
    for genus in genera:
        for shape, half in ((genus.fore, -0.5), (genus.hind, 0.5)):
            right = _table(shape)
            shapes += [right[MIRRORED] * np.array([1, -1, 1, 1, 1, 1, 1, -1, 1]), right]
            sizes += [(np.log(genus.width_mm * genus.hind_ratio**half), np.hypot(genus.width_spread, 0.07))] * 2
    table = np.array(shapes, np.float32)
    return Templates(tuple(genera), table, np.array(sizes), (table[::2] + table[1::2]) / 2, np.array(sizes[::2]))


def _table(shape: Shape) -> np.ndarray:
    from ichnos.kernels.cards.match_loops import RADIUS_SCATTER

    precision = 1 / (shape.stretch * shape.swing)
    peak = precision / (2 * np.pi) ** 1.5 / RADIUS_SCATTER
    reward, miss = np.log(np.maximum(shape.seen, 1e-6) * peak), np.log1p(-shape.seen)
    cos, sin = np.cos(np.angle(shape.places)), np.sin(np.angle(shape.places))
    along, across = shape.stretch**-2, shape.swing**-2
    form = cos**2 * along + sin**2 * across, 2 * cos * sin * (along - across), sin**2 * along + cos**2 * across
    return np.column_stack([shape.places.real, shape.places.imag, shape.log_radii, precision, reward, miss, *form])


def match(scene: Scene, templates: Templates) -> Matches:
    """Find the prints on a card."""
    from ichnos.kernels.cards.match_loops import company, refine_all, select
    from ichnos.kernels.cards.seed_loops import follow, seed

    blobs, near = _surroundings(scene)
    tables, sizes = (blobs, near, templates.shapes), templates.sizes
    fits = seed(blobs, near, templates.seed_shapes, templates.seed_sizes, SETTINGS.least_seed)
    fits = _as_each(fits, 2 * fits[:, _TEMPLATE], 2)
    slots = refine_all(fits, *tables, sizes, np.full(len(blobs), -1, np.int32), SETTINGS.hopeless)
    fits, slots = _hopeful(fits, slots)
    sure, owners = select(fits, slots, _size_odds(fits, templates), *tables, SETTINGS.sure)

    followers = follow(*tables, sizes, sure, owners)
    slots = np.concatenate([slots, refine_all(followers, *tables, sizes, owners, SETTINGS.hopeless)])
    fits, slots = _hopeful(np.concatenate([fits, followers]), slots)
    headings, fellows = company(fits, sure, SETTINGS.turn_rad, SETTINGS.growth)
    priors = np.log(np.exp(_size_odds(fits, templates)) + np.exp(SETTINGS.company_odds) * np.minimum(fellows, 1))
    chosen, owners = select(fits, slots, priors + headings, *tables, SETTINGS.least)

    every = _as_each(chosen, np.zeros(len(chosen)), len(sizes))
    slots = refine_all(every, *tables, sizes, owners, -np.inf)
    every[:, _SCORE] += company(every, sure, SETTINGS.turn_rad, SETTINGS.growth)[0]
    return _matches(every, slots, scene, len(sizes))


def match_at(scene: Scene, templates: Templates, point: complex, within_mm: float) -> Matches:
    """The best fit of each template to a print known to lie at a point: one row, or none if no pad is there."""
    from ichnos.kernels.cards.match_loops import refine_all
    from ichnos.kernels.cards.seed_loops import seed

    blobs, near = _surroundings(scene)
    near[abs(scene.points - point) > within_mm] = -1
    seeds, kinds = seed(blobs, near, templates.seed_shapes, templates.seed_sizes, -99.0), len(templates.shapes)
    every, unowned = _as_each(seeds, np.zeros(len(seeds)), kinds), np.full(len(blobs), -1, np.int32)
    slots = refine_all(every, blobs, near, templates.shapes, templates.sizes, unowned, -np.inf)
    if len(seeds):
        totals = (every[:, _SCORE] + _size_odds(every, templates)).reshape(len(seeds), kinds)
        best = totals.argmax(axis=0) * kinds + np.arange(kinds)
        every, slots = every[best], slots[best]
    return _matches(every, slots, scene, kinds)


def _surroundings(scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """The table of blobs with their rarities, and each possible pad's neighbours."""
    from ichnos.kernels.cards.neighbour_loops import RARITY, neighbours, rate_rarity

    blobs = scene.table.copy()
    blobs[:, RARITY] = -np.minimum(scene.written, 2)
    rate_rarity(blobs, SETTINGS.clutter_floor, SETTINGS.own_blobs)
    return blobs, neighbours(blobs, np.log(SETTINGS.least_pad_radius_mm))


def _hopeful(fits: np.ndarray, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fits that the best of company could lift to a print."""
    rows = np.flatnonzero(fits[:, _SCORE] > SETTINGS.least - 2 * SETTINGS.company_odds)
    return fits.take(rows, axis=0), slots.take(rows, axis=0)


def _as_each(fits: np.ndarray, first: np.ndarray, count: int) -> np.ndarray:
    """Each pose, copied to ``count`` templates from its ``first``."""
    copies = np.repeat(fits, count, axis=0)
    copies[:, _TEMPLATE] = (first[:, None] + np.arange(count)).ravel()
    return copies


def _size_odds(fits: np.ndarray, templates: Templates) -> np.ndarray:
    mean, spread = templates.sizes[fits[:, _TEMPLATE].astype(int)].T
    off = (np.log(np.hypot(*fits[:, _ARM].T)) - mean) / spread
    return SETTINGS.print_odds - np.minimum(0.5 * off**2, 50) - np.log(np.sqrt(2 * np.pi) * spread)


def _matches(every: np.ndarray, slots: np.ndarray, scene: Scene, kinds: int) -> Matches:
    origins, arms = (
        every[:, columns].copy().view(complex).reshape(-1, kinds) * scene.turn for columns in (_ORIGIN, _ARM)
    )
    scores = every[:, _SCORE].reshape(-1, kinds) + SETTINGS.print_odds
    return Matches(scores, origins, arms, slots.reshape(-1, kinds, SLOTS))
