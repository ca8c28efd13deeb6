"""Which animals crossed a card: the fewest genera and body sizes that explain its prints."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.clutter import Scene
from ichnos.kernels.cards.matching import Matches, Templates
from ichnos.kernels.cards.shapes import MIRRORED
from ichnos.kernels.cards.trackways import right_odds


@dataclass(frozen=True)
class AnimalSettings:
    width_scatter: float = 0.08
    """Of log width, among one animal's prints of one foot."""
    oversize_freedom: float = 30.0
    undersize_freedom: float = 7.0
    """Student's degrees of freedom for that scatter. Part of a foot passes for a small print, but no foot grows."""
    mistaken_foot_cost: float = 2.0
    most_mistaken: float = 8.0
    """A hind foot that loses a toe can print like a fore foot, and a speck can give a fore foot a fifth toe.
    But the print is then never a perfect one, so a small rat's clear fore print does not pass for a mouse's hind."""
    animal_cost: float = 2.0
    """Log odds against one more animal, apart from how usual its size is."""
    luck: float = 3.0
    """The best of many trial fits gains about this much by chance, so a print counts only beyond it."""
    least_evidence: float = -2.5
    """An animal a little less likely than not is kept, since a possible rat is worth a look."""
    likeness: float = 0.5
    """The correlation among one animal's prints in how they favour a genus. A dozen count as about two."""
    least_odds: float = -2.0
    """A print below this is not claimed, even for an animal that is certainly there."""
    same_size: float = 0.15
    """Animals of one genus whose log widths are this close cannot be told apart, and are pooled."""
    most_animals: int = 8


SETTINGS = AnimalSettings()
_OTHER_END = [2, 3, 0, 1]
_LOG_WIDTHS = np.arange(np.log(4.0), np.log(90.0), 0.04, dtype=np.float32)


class Prints(NamedTuple):
    """One animal's prints. ``feet`` index `FEET`, and ``odds`` are log odds against clutter.

    ``points`` has each slot's blob on the card. ``places`` and ``log_radii`` have it in the frame of a right foot of
    unit width. All three are NaN for a pad not seen.
    """

    feet: np.ndarray
    odds: np.ndarray
    origins: np.ndarray
    arms: np.ndarray
    points: np.ndarray
    places: np.ndarray
    log_radii: np.ndarray


class Animal(NamedTuple):
    """One animal, or several alike.

    ``chances`` has the probability of each genus. ``evidence`` is the log odds that the prints are anything more than
    clutter and the card's animals of other genera.
    """

    genus: int
    width_mm: float
    chances: np.ndarray
    evidence: float
    prints: Prints


def find_animals(scene: Scene, matches: Matches, templates: Templates) -> list[Animal]:
    """Add animals one at a time, each the genus and size that gains most, while any gains more than it costs."""
    if not len(matches.scores):
        return []
    genera, log_widths, priors, by_foot = options(matches, templates)
    odds = np.maximum(np.maximum(by_foot[0], by_foot[1]), np.maximum(by_foot[2], by_foot[3]))

    chosen: list[int] = []
    explained = np.zeros(len(odds), np.float32)
    while len(chosen) < SETTINGS.most_animals:
        gains = np.maximum(odds - explained[:, None] - _luck(len(chosen)), 0).sum(axis=0)
        gains = np.where(gains > 0, gains + priors, -np.inf)
        if gains.max() <= SETTINGS.least_evidence:
            break
        chosen.append(int(gains.argmax()))
        explained = np.maximum(explained, odds[:, chosen[-1]])
    if not chosen:
        return []

    settled: dict[int, np.ndarray] = {}
    owners = _owners(odds[:, chosen])
    for k in np.unique(owners[owners >= 0]):
        option, chances = _settle_genus(odds[owners == k], genera, priors, len(templates.genera))
        alike = (genera == genera[option]) & (abs(log_widths - log_widths[option]) < SETTINGS.same_size)
        if not alike[list(settled)].any():
            settled[option] = chances

    animals, chosen = [], list(settled)
    owners = _owners(odds[:, chosen])
    gains = np.maximum(odds[np.arange(len(odds)), np.array(chosen)[owners]] - SETTINGS.luck, 0) * (owners >= 0)
    weights = np.bincount(genera[chosen][owners], gains, len(templates.genera))
    for k in np.unique(owners[owners >= 0]):
        option, own = chosen[k], np.flatnonzero(owners == k)
        # A doubtful animal must not explain away a sure one, so only the better attested genera are rivals.
        stronger = [other for other in chosen if weights[genera[other]] > weights[genera[option]]]
        rivals = odds[own][:, stronger].max(axis=1, initial=0)
        evidence = np.maximum(odds[own, option] - rivals - _luck(int(k)), 0).sum() + priors[option]
        by_side = by_foot[:, own, option].T
        width_mm = float(np.exp(log_widths[option]))
        feet = _feet(by_side, matches, own, genera[option], width_mm)
        prints = measure(scene, matches, own, 4 * genera[option] + feet, odds[own, option])
        animals.append(Animal(int(genera[option]), width_mm, settled[option], float(evidence), prints))
    return animals


def _luck(rank: int) -> float:
    """Something made the card's marks, so its first animal gets the benefit of the doubt. Later ones glean scraps."""
    return SETTINGS.luck if rank else SETTINGS.luck / 2


def options(matches: Matches, templates: Templates) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each plausible genus and size, its log prior, and the odds of every print under it, by foot, print and option."""
    sizes = np.array([(genus.width_mm, genus.width_spread, genus.hind_ratio) for genus in templates.genera], np.float32)
    width, spread, hind_ratio = sizes.T[..., None]
    priors = -0.5 * ((_LOG_WIDTHS - np.log(width)) / spread) ** 2 + np.log(SETTINGS.width_scatter / spread)
    genera, steps = np.nonzero(priors > -7)
    scores, widths = _as_each_foot(matches)
    implied = widths - np.log(hind_ratio) * np.array([-0.5, -0.5, 0.5, 0.5])
    implied, scores = (
        np.ascontiguousarray(table.transpose(2, 0, 1), np.float32).take(genera, axis=2) for table in (implied, scores)
    )
    off = (implied - _LOG_WIDTHS[steps]) / SETTINGS.width_scatter
    peak = float(-np.log(np.sqrt(2 * np.pi) * SETTINGS.width_scatter))
    freedom = np.where(off > 0, np.float32(SETTINGS.oversize_freedom), np.float32(SETTINGS.undersize_freedom))
    by_foot = scores + peak - (freedom + 1) / 2 * np.log(1 + off * off / freedom)
    return genera, _LOG_WIDTHS[steps], priors[genera, steps] - SETTINGS.animal_cost, by_foot


def _as_each_foot(matches: Matches) -> tuple[np.ndarray, np.ndarray]:
    """Scores and log widths by print, genus and foot. At a cost, a foot may have printed like the other of its side."""
    shape = len(matches.scores), -1, 4
    scores, widths = matches.scores.reshape(shape), np.log(abs(matches.arms)).reshape(shape)
    mistaken = np.minimum(scores[..., _OTHER_END] - SETTINGS.mistaken_foot_cost, SETTINGS.most_mistaken)
    better = (mistaken > scores) & (scores > -np.inf)
    return np.where(better, mistaken, scores), np.where(better, widths[..., _OTHER_END], widths)


def _owners(odds: np.ndarray) -> np.ndarray:
    """Each print's animal, or -1. An animal with many prints is the likelier maker of a doubtful one."""
    shares = np.bincount(odds.argmax(axis=1), odds.max(axis=1) > SETTINGS.luck, odds.shape[1])
    owners = (odds + np.log(shares + 0.1)).argmax(axis=1)
    return np.where(odds[np.arange(len(odds)), owners] > SETTINGS.least_odds, owners, -1)


def _settle_genus(odds: np.ndarray, genera: np.ndarray, priors: np.ndarray, count: int) -> tuple[int, np.ndarray]:
    """The best option for one animal's prints, and the chance of each genus.

    One odd foot prints oddly every time, so the prints are not counted as independent. Without that, a mouse whose
    toes happen to lie like a rat's would outvote its size.
    """
    totals = np.maximum(odds, 0).sum(axis=0)
    clear = max(int(np.count_nonzero(odds.max(axis=1) > SETTINGS.luck)), 1)
    tempered = totals / (1 + SETTINGS.likeness * (clear - 1)) + priors
    chances = np.bincount(genera, np.exp(tempered - tempered.max()), count)
    return int(np.where(genera == chances.argmax(), totals + priors, -np.inf).argmax()), chances / chances.sum()


def _feet(odds: np.ndarray, matches: Matches, rows: np.ndarray, genus: int, width_mm: float) -> np.ndarray:
    """Fore or hind by shape and size; left or right by shape and by the trackway."""
    at, hind = (rows, 4 * genus + odds.argmax(axis=1)), odds.argmax(axis=1) >= 2
    from_shape = np.maximum(odds[:, 1], odds[:, 3]) - np.maximum(odds[:, 0], odds[:, 2])
    right = right_odds(matches.origins[at], matches.arms[at], hind, width_mm, np.clip(from_shape, -4, 4)) > 0
    side = np.where(right[:, None], odds[:, 1::2], odds[:, ::2])
    return np.where(np.isfinite(side.max(axis=1)), 2 * side.argmax(axis=1) + right, odds.argmax(axis=1))


def measure(scene: Scene, matches: Matches, rows: np.ndarray, templates: np.ndarray, odds: np.ndarray) -> Prints:
    """Some of the matches, each as one template."""
    origins, arms, slots = (table[rows, templates] for table in (matches.origins, matches.arms, matches.slots))
    left = (templates % 2 == 0)[:, None]
    slots = np.where(left, slots[:, MIRRORED], slots)
    points = np.where(slots < 0, complex(np.nan, np.nan), scene.points[slots])
    places = (points - origins[:, None]) * (1 / arms[:, None])
    log_radii = np.where(slots < 0, np.nan, scene.table[slots, 2]) - np.log(abs(arms))[:, None]
    return Prints(templates % 4, odds, origins, arms, points, np.where(left, places.conj(), places), log_radii)
