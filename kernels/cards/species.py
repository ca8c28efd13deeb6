"""Telling the species of one genus apart, by pooling an animal's prints.

Each measure of a foot (a pad's offset along and across its line from the centre, and its relative size) is the
species' mean, plus the animal's own quirk, plus the print's noise. More prints average away the noise but never the
quirk, so a long trackway does not make a false certainty. A missing toe simply leaves its measures out.

Besides the trained species there is always a stranger: a species whose means are unknown, but spread as those of
related species are. A new invader fits the stranger better than it fits any of the residents.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ichnos.kernels.cards.shapes import SLOTS, Genus


@dataclass(frozen=True)
class SpeciesSettings:
    kin_places: float = 0.4
    kin_radii: float = 0.25
    """How far related species' means lie apart, in standard deviations of one print's noise."""
    least_quirk: float = 0.14
    """An animal's own departure from its species, in the same units. Training raises it where it sees more."""
    outlier: float = 2.0
    """A measure is clipped here, since a blob farther out is mostly the wrong blob."""
    width_spread: float = 0.12
    width_cards: float = 6.0
    """The spread of log width within a species, and how many cards that guess counts as."""
    stranger_odds: float = -4.5
    """Log prior odds of an untrained species against one trained one: about one card in a hundred."""
    clear_odds: float = 7.0
    """Prints at lower log odds are too often misread to be measured, unless an animal has no better."""


SETTINGS = SpeciesSettings()
_KIN = np.repeat([SETTINGS.kin_places, SETTINGS.kin_places, SETTINGS.kin_radii], SLOTS) ** 2


class Sample(NamedTuple):
    """Prints of one animal, in the frame of a right foot of unit width, with NaN for a pad not seen."""

    hind: np.ndarray
    log_widths: np.ndarray
    places: np.ndarray
    log_radii: np.ndarray


@dataclass(frozen=True)
class SpeciesModel:
    """``means`` and their ``doubts`` (variances) are species by foot by measure, in units of ``scales``.

    ``sizes`` has each species' mean and spread of log width. Log odds are divided by ``temperature``.
    """

    names: tuple[str, ...]
    scales: np.ndarray
    means: np.ndarray
    doubts: np.ndarray
    sizes: np.ndarray
    quirk: float
    temperature: float = 1.0

    def to_dict(self) -> dict[str, Any]:
        numbers = {name: np.round(value, 4).tolist() for name, value in vars(self).items() if name != "names"}
        return {"names": list(self.names), **numbers}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "SpeciesModel":
        arrays = (np.array(data[name]) for name in ("scales", "means", "doubts", "sizes"))
        scales, means, doubts, sizes = arrays
        return cls(tuple(data["names"]), scales, means, doubts, sizes, data["quirk"], data["temperature"])


class Summary(NamedTuple):
    """An animal's sums and counts of each measure, by foot, and its log width."""

    sums: np.ndarray
    counts: np.ndarray
    log_width: float


def measures(sample: Sample, genus: Genus) -> np.ndarray:
    """Each print's departures from its genus's shape. Ink swells all of a print's pads alike, so that is taken out."""
    hind = sample.hind[:, None]
    places = np.where(hind, genus.hind.places, genus.fore.places)
    off = (sample.places - places) * np.exp(-1j * np.angle(places))
    radii = sample.log_radii - np.where(hind, genus.hind.log_radii, genus.fore.log_radii)
    seen = np.isfinite(radii)
    radii -= (np.where(seen, radii, 0).sum(axis=1) / seen.sum(axis=1))[:, None]
    return np.concatenate([off.real, off.imag, radii], axis=1)


def summarise(sample: Sample, genus: Genus, scales: np.ndarray) -> Summary:
    values = measures(sample, genus) / scales[sample.hind.astype(int)]
    seen = np.isfinite(values)
    values = np.where(seen, values, 0).clip(-SETTINGS.outlier, SETTINGS.outlier)
    by_foot = np.array([~sample.hind, sample.hind], float)
    widths = np.sort(sample.log_widths - (sample.hind - 0.5) * np.log(genus.hind_ratio))
    return Summary(by_foot @ values, by_foot @ seen, (widths[len(widths) // 2] + widths[(len(widths) - 1) // 2]) / 2)


def log_odds(summary: Summary, genus: Genus, model: SpeciesModel) -> np.ndarray:
    """Unnormalised log posteriors of the model's species and, last, of the stranger."""
    means = np.concatenate([model.means, np.zeros((1, *model.scales.shape))])
    doubts = np.concatenate([model.doubts, np.broadcast_to(_KIN, (1, *model.scales.shape))])
    swell = 1 + summary.counts * (doubts + model.quirk**2)
    misfit = (summary.sums - summary.counts * means) ** 2 / (np.maximum(summary.counts, 1) * swell) + np.log(swell)
    mean, spread = np.vstack([model.sizes, (np.log(genus.width_mm), genus.width_spread)]).T
    size = -3 * np.log1p(((summary.log_width - mean) / spread) ** 2 / 5) - np.log(spread)  # Juveniles make long tails.
    odds = -0.5 * misfit.sum(axis=(1, 2)) / model.temperature + size
    odds[-1] += SETTINGS.stranger_odds
    return odds


def fit_scales(samples: Sequence[Sample], genus: Genus) -> np.ndarray:
    """The noise of each measure, by foot: robust, and drawn to the shape's own tolerance where prints are few."""
    values = abs(np.concatenate([measures(sample, genus) for sample in samples]))
    hind = np.concatenate([sample.hind for sample in samples])
    scales = []
    for shape, own in ((genus.fore, values[~hind]), (genus.hind, values[hind])):
        guess = np.concatenate([shape.stretch, shape.swing, np.full(SLOTS, 0.2)])
        padded = np.vstack([own, np.outer([0.3, 0.5, 0.67, 0.9, 1.3], guess)])
        scales.append(np.maximum(1.48 * np.nanmedian(padded, axis=0), 0.005))
    return np.array(scales)


def fit_model(summaries: Sequence[Summary], names: Sequence[str], scales: np.ndarray) -> SpeciesModel:
    """Estimate each species' means from its animals, drawn towards the genus as far as they are uncertain."""
    species = sorted(set(names))
    member = np.array([[name == one for name in names] for one in species], float)
    sums, counts, widths = (np.array(column) for column in zip(*summaries, strict=True))
    averages = sums / np.maximum(counts, 1)
    quirk = _quirk(averages, counts, member)
    weights = counts / (1 + counts * quirk**2)
    doubts = 1 / (np.tensordot(member, weights, 1) + 1 / _KIN)
    means = np.tensordot(member, weights * averages, 1) * doubts

    animals = member.sum(axis=1)
    centres = member @ widths / animals
    squares = (member * (widths - centres[:, None]) ** 2).sum(axis=1)
    squares += SETTINGS.width_cards * SETTINGS.width_spread**2
    spreads = np.sqrt(squares / (animals + SETTINGS.width_cards - 1) * (1 + 1 / animals))
    return SpeciesModel(tuple(species), scales, means, doubts, np.column_stack([centres, spreads]), quirk)


def _quirk(averages: np.ndarray, counts: np.ndarray, member: np.ndarray) -> float:
    """The spread among animals of one species beyond their prints' noise, by one-way analysis of variance."""
    totals = np.tensordot(member, counts, 1)
    means = np.tensordot(member, counts * averages, 1) / np.maximum(totals, 1)
    between = (counts * (averages - np.tensordot(member.T, means, 1)) ** 2).sum()
    freedom = np.count_nonzero(counts) - np.count_nonzero(totals)
    reach = (totals - np.tensordot(member, counts**2, 1) / np.maximum(totals, 1)).sum()
    return float(np.sqrt(max((between - freedom) / max(reach, 1), SETTINGS.least_quirk**2)))
