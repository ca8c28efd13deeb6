"""From a verdict for each card to tallies, indices and alerts for each island."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ichnos.flows.cards.alerts import find_alerts, review_queue
from ichnos.flows.cards.findings import ALL_RATS, Findings, final_word, species_order
from ichnos.flows.cards.surveys import Layout, island_names, lay_out, survey_names
from ichnos.kernels.cards.tracking_index import Index, IndexRules, tracking_index
from ichnos.storage.species import common_name, genus, is_predator


@dataclass(frozen=True)
class TallyRules:
    index: IndexRules = field(default_factory=IndexRules)
    survey_days: int = 6  # A round of a large island takes up to a week.
    # A year, if quarterly. After so many surveys without a predator its return is news, and with it its arrival is not.
    settled_after_surveys: int = 4

    def describe(self) -> list[str]:
        return [
            *self.index.describe(),
            f"Cards with no survey named form one with their island's others dated up to {self.survey_days} days after "
            "the round's first. Each undated ingest is a survey of its own.",
            "Several scans of one tunnel count once, as tracked if any is. A review outranks the sheet's known "
            "species, which outranks the machine. Reference cards enter no tally.",
        ]


@dataclass(frozen=True, eq=False)
class Tally:
    """What the cards add up to.

    ``cards`` is the table given, with ``island`` and ``survey`` settled, and with ``final_status``, ``final_species``
    and ``decided_by``. ``islands`` has a row for each survey and species, and ``surveys`` one for each survey.
    ``queue`` holds the positions of the cards worth a look, in order, and ``queue_reasons`` says why. ``layout``
    places the cards that are not for reference.
    """

    cards: pd.DataFrame
    islands: pd.DataFrame
    alerts: pd.DataFrame
    surveys: pd.DataFrame
    queue: np.ndarray
    queue_reasons: pd.Series
    layout: Layout
    species: list[str]
    rules: TallyRules

    @property
    def tallied(self) -> pd.DataFrame:
        return _without_reference(self.cards)

    @property
    def queued_alerts(self) -> int:
        """How many cards at the head of the queue are there for an alert."""
        return int(self.alerts.loc[self.alerts["open"] & ~self.alerts["confirmed"], "card_id"].nunique())

    def queued(self, places: Sequence[int]) -> pd.DataFrame:
        """The cards at these places in the queue, with ``why`` each is there, and whether that is an ``alert``."""
        at = np.array(places, np.int64)
        return self.cards.iloc[self.queue[at]].assign(why=self.queue_reasons.array[at], alert=at < self.queued_alerts)


def tally(
    cards: pd.DataFrame, rules: TallyRules | None = None, species: Iterable[str] = (), since: str | None = None
) -> Tally:
    """Tally every species seen, those in ``species`` (the library's) even if unseen, and all rats together.

    The index of ``cards`` must be unique. A genus's row counts all its species together, with the cards that go
    no further than the genus. ``since`` is the day before which cards were left out, if any were.
    """
    rules = rules or TallyRules()
    island = island_names(cards)
    cards = cards.assign(island=island, survey=survey_names(cards, island, rules.survey_days), **final_word(cards))

    tallied = _without_reference(cards)
    layout, surveys = lay_out(tallied)
    findings = Findings(tallied["final_status"], tallied["final_species"])
    targets = species_order({ALL_RATS, *species, *findings.species})
    islands = _islands(findings, layout, surveys, targets, rules.index)

    survey = layout.survey_of_cards
    # The name of an undated ingest says nothing of when its cards were out.
    in_order = np.bincount(survey, (tallied["survey"] != tallied["ingest"]).to_numpy(), len(surveys)) > 0
    alerts = find_alerts(
        tallied, findings, survey, surveys.assign(in_order=in_order), rules.settled_after_surveys, since
    )
    reasons = review_queue(tallied, findings, alerts)
    queue = cards.index.get_indexer(reasons.index)
    surveys["to_review"] = np.bincount(survey[tallied.index.get_indexer(reasons.index)], minlength=len(surveys))
    return Tally(cards, islands, alerts, surveys, queue, reasons.reset_index(drop=True), layout, targets, rules)


def group_name(species: str) -> str:
    """What a row of the tally counts: ``ship rat``, or for a genus ``all rats``."""
    return (
        f"all {common_name(species)}s" if species == genus(species) and is_predator(species) else common_name(species)
    )


def _without_reference(cards: pd.DataFrame) -> pd.DataFrame:
    return cards[~cards["reference"]] if cards["reference"].any() else cards


def _islands(
    findings: Findings, layout: Layout, surveys: pd.DataFrame, targets: list[str], rules: IndexRules
) -> pd.DataFrame:
    indices = [
        tracking_index(layout.highest(findings.state(target)), layout.disturbed, layout.line, layout.survey, rules)
        for target in targets
    ]
    survey, target = np.divmod(np.arange(len(surveys) * len(targets)), len(targets))
    measures = {name: np.stack([getattr(index, name) for index in indices], axis=1).ravel() for name in Index._fields}
    return pd.DataFrame(
        {
            "island": surveys["island"].array.take(survey),
            "survey": surveys["survey"].array.take(survey),
            "species": pd.array(targets, dtype="str").take(target),
            **measures,
            "common_name": pd.array([group_name(name) for name in targets], dtype="str").take(target),
            "date": surveys["first_date"].array.take(survey),
        }
    ).round({"index_pct": 2, "index_se_pct": 2, "upper_pct": 2})
