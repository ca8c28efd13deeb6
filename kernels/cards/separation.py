"""How well a library's species separate, and which need more cards."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.examples import Example
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.records import Separation
from ichnos.kernels.cards.shapes import Genus
from ichnos.kernels.cards.species import Sample, SpeciesModel, fit_model, fit_scales, log_odds, summarise


@dataclass(frozen=True)
class SeparationSettings:
    least_cards: int = 2
    least_prints: int = 8
    """With fewer, a species is never named: one animal cannot show what is the species' and what its own."""
    enough_cards: int = 8
    enough_prints: int = 60
    """The rat paper recommends about 100 templates for three species, covering their ages and sizes."""
    enough_right_pct: float = 85.0
    folds: int = 30
    """Cards are left out one at a time up to this many, and in this many groups beyond."""
    temperatures: tuple[float, ...] = (1.25, 1.5, 2.0, 3.0)
    """Never 1, since the model takes a print's measures to be independent, and they are not quite."""
    temperature_cost: float = 4.0
    """A prior against high temperatures, so that one mislabelled card does not make every answer doubtful."""


SETTINGS = SeparationSettings()


def separation(library: Library) -> list[Separation]:
    """A row for each species that the default method was trained on; none for the starter."""
    return [Separation(**row) for row in library.part("default").get("separation", [])]


def can_name(cards: int, prints: int) -> bool:
    return cards >= SETTINGS.least_cards and prints >= SETTINGS.least_prints


class _Fit(NamedTuple):
    genus: Genus
    model: SpeciesModel

    def odds(self, sample: Sample, temperature: float) -> np.ndarray:
        summary = summarise(sample, self.genus, self.model.scales)
        return log_odds(summary, self.genus, replace(self.model, temperature=temperature))


def _fit(examples: Sequence[Example], genus: Genus) -> _Fit:
    scales = fit_scales([example.sample for example in examples], genus)
    summaries = [summarise(example.sample, genus, scales) for example in examples]
    return _Fit(genus, fit_model(summaries, [example.species for example in examples], scales))


def fit_and_check(
    examples: Sequence[Example], genus: Genus, average: Callable[[Sequence[Sample]], Genus]
) -> tuple[SpeciesModel, list[Separation]]:
    """Fit one genus's species, and use cards left out to calibrate the model and to say how well it does.

    ``average`` learns the genus's shapes again, so that a card left out is left out of them too.
    """
    model = _fit(examples, genus).model
    left_out: list[tuple[Example, _Fit]] = []
    for fold in range(min(len(examples), SETTINGS.folds)):
        rest = [example for i, example in enumerate(examples) if i % SETTINGS.folds != fold]
        if {example.species for example in rest} == set(model.names):
            without = _fit(rest, average([example.sample for example in rest]))
            left_out += [(example, without) for example in examples[fold :: SETTINGS.folds]]

    def surprise(temperature: float) -> float:
        total = SETTINGS.temperature_cost * np.log(temperature)
        for example, without in left_out:
            odds = without.odds(example.sample, temperature)
            total += np.logaddexp.reduce(odds) - odds[model.names.index(example.species)]
        return total

    def answer(sample: Sample, without: _Fit) -> str:
        """At a fixed temperature, since the model's own was chosen on these very cards."""
        return (*model.names, "an untrained species")[without.odds(sample, SETTINGS.temperatures[0]).argmax()]

    rows = []
    for name in model.names:
        own = [(example.sample, without) for example, without in left_out if example.species == name]
        cards = [answer(sample, without) for sample, without in own]
        prints = [
            answer(Sample(*(column[k : k + 1] for column in sample)), without)
            for sample, without in own
            for k in range(len(sample.hind))
        ]
        rows.append(judge(name, [len(e.sample.hind) for e in examples if e.species == name], cards, prints))
    return replace(model, temperature=min(SETTINGS.temperatures, key=surprise)), rows


def judge(species: str, counts: Sequence[int], cards: Sequence[str] = (), prints: Sequence[str] = ()) -> Separation:
    """``counts`` has the prints on each card. The others have what left-out cards and single prints were taken for."""
    cards_pct, prints_pct = (round(100 * taken.count(species) / max(len(taken), 1), 1) for taken in (cards, prints))
    mistakes = Counter(name for name in (*cards, *prints) if name != species)
    confused_with = mistakes.most_common(1)[0][0] if mistakes else ""
    if not counts:
        advice = "no clear print was found on its cards; check their labels and resolution, or add clearer cards"
    elif not can_name(len(counts), sum(counts)):
        advice = f"too few to name it: it needs {SETTINGS.least_cards} cards and {SETTINGS.least_prints} clear prints"
    elif len(counts) < SETTINGS.enough_cards or sum(counts) < SETTINGS.enough_prints:
        advice = f"add cards from other animals, to {SETTINGS.enough_cards} cards and {SETTINGS.enough_prints} prints"
    elif cards_pct < SETTINGS.enough_right_pct:
        advice = f"often taken for {confused_with}; add cards, and check the labels"
    else:
        advice = ""
    return Separation(species, len(counts), sum(counts), prints_pct, cards_pct, confused_with, bool(advice), advice)
