"""One rat print among mice.

A small rat's fore print is hardly wider than a mouse's hind print, so alone it seldom earns an animal of its own. But
the card's mice show what to expect of a mouse: how large its pads print in this ink, and how much its widths vary.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.cards import animals
from ichnos.kernels.cards.animals import Animal
from ichnos.kernels.cards.clutter import Scene
from ichnos.kernels.cards.matching import Matches, Templates
from ichnos.kernels.cards.shapes import TOES


@dataclass(frozen=True)
class LonePrintSettings:
    oversize_spreads: float = 2.2
    oversize: float = 1.15
    """A clear print this far above both its genus's usual size and its companions' is doubted for its width alone."""
    least_score: float = -1.0
    """In log odds. Well below even, since a look costs seconds and a missed rat an island."""
    clear_odds: float = 5.0
    """Only prints this clear show how large the mice's pads are."""
    pad_scatter: float = 0.15
    prior_prints: float = 4.0
    """Of log pad radius among one animal's prints, and how many prints such a guess counts as."""
    most_astray: float = 0.3
    """A print whose log width is further than this from its animal's was misread, and counts as only this far."""
    untidy_cost: float = 100.0
    """Log odds for each unit by which the mice's widths scatter more than usual. Where they slip and splay, a wide
    print means little."""


SETTINGS = LonePrintSettings()


def has_larger_print(scene: Scene, matches: Matches, templates: Templates, kin: Sequence[Animal]) -> bool:
    """Whether any match may be the only print of a larger genus than ``kin``'s, whose surest animal comes first."""
    genus = templates.genera[kin[0].genus]
    widths_mm = [abs(each.prints.arms) * genus.hind_ratio ** (0.5 - each.prints.feet // 2) for each in kin]
    usual_mm = genus.width_mm * np.exp(SETTINGS.oversize_spreads * genus.width_spread)
    widest_mm = max(own[each.prints.odds > 0].max(initial=0) for own, each in zip(widths_mm, kin, strict=True))
    if widest_mm > max(usual_mm, SETTINGS.oversize * kin[0].width_mm):
        return True
    offs = np.concatenate([np.log(own / each.width_mm) for own, each in zip(widths_mm, kin, strict=True)])
    scatter = _scatter(np.minimum(abs(offs), SETTINGS.most_astray), animals.SETTINGS.width_scatter)
    untidy = max(scatter - animals.SETTINGS.width_scatter, 0)
    return bool((_scores(scene, matches, templates, kin) - SETTINGS.untidy_cost * untidy > SETTINGS.least_score).any())


def _scores(scene: Scene, matches: Matches, templates: Templates, kin: Sequence[Animal]) -> np.ndarray:
    """Each match's log odds as a larger genus's against being theirs or clutter, plus its pads' excess over theirs.

    That excess is in standard deviations.
    """
    genera, log_widths, priors, by_foot = animals.options(matches, templates)
    theirs = genera == kin[0].genus
    larger = np.flatnonzero(~theirs & (log_widths > np.log(kin[0].width_mm) + animals.SETTINGS.same_size))
    if not len(larger):
        return np.empty(0)
    own = [np.where(theirs, abs(log_widths - np.log(animal.width_mm)), np.inf).argmin() for animal in kin]
    odds, rows = by_foot.max(axis=0), np.arange(len(matches.scores))
    best = larger[(odds + priors)[:, larger].argmax(axis=1)]
    leads = odds[rows, best] + priors[best] - odds[:, own].max(axis=1, initial=0)

    slots = matches.slots[rows, 4 * genera[best] + by_foot[:, rows, best].argmax(axis=0)]
    prints = kin[0].prints
    usual = _pad_sizes(prints.log_radii) + np.log(abs(prints.arms))
    usual = usual[prints.odds >= min(SETTINGS.clear_odds, prints.odds.max() - 1)]
    swellings = _pad_sizes(np.where(slots < 0, np.nan, scene.table[slots, 2])) - np.median(usual)
    return leads + swellings / _scatter(usual - np.median(usual), SETTINGS.pad_scatter)


def _pad_sizes(log_radii: np.ndarray) -> np.ndarray:
    """For each print, midway between its central pad and its mean toe."""
    toes = log_radii[:, TOES]
    return (log_radii[:, 0] + np.nansum(toes, axis=1) / np.maximum(np.isfinite(toes).sum(axis=1), 1)) / 2


def _scatter(offs: np.ndarray, guess: float) -> float:
    return float(np.sqrt((offs @ offs + SETTINGS.prior_prints * guess**2) / (len(offs) + SETTINGS.prior_prints)))
