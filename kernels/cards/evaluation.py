"""Folds, and the measures of a cross-validation."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.records import Print, Reading, Verdict

CALIBRATION_EDGES = (0, 0.4, 0.6, 0.7, 0.8, 0.9, 0.97, 1)  # narrower where most confidences fall
_FOUND_WITHIN = 0.4  # print widths of a confirmed pad


class HeldOut(NamedTuple):
    """A card's truth, its reading by a library that never saw it, and the (x, y) of prints confirmed on it."""

    species: tuple[str, ...]
    reading: Reading
    confirmed_mm: tuple[tuple[float, float], ...] = ()


class TableOneRow(NamedTuple):
    """A column of the rat paper's Table 1. ``not_detected_pct`` is NaN unless people have confirmed some prints."""

    species: str
    cards: int
    prints: int
    true_positive_pct: float
    true_negative_pct: float
    false_positive_pct: float
    false_negative_pct: float
    not_detected_pct: float
    identified_pct: float
    unidentified_pct: float


class CalibrationBin(NamedTuple):
    """``low`` and ``high`` are the 95% Wilson interval of ``right``."""

    total: int
    confidence: float
    right: float
    low: float
    high: float


def assign_folds(groups: Sequence[Hashable], labels: Sequence[Hashable], folds: int) -> list[int]:
    """A fold for each card. A group is never split, and each goes where its labels are rarest so far.

    >>> assign_folds("aabcd", ["rat", "rat", "rat", "mouse", "mouse"], 2)
    [0, 0, 1, 1, 0]
    """
    members = defaultdict(list)
    for group, label in zip(groups, labels, strict=True):
        members[group].append(label)
    held: list[Counter[Hashable]] = [Counter() for _ in range(folds)]
    fold_of = {}
    for group, own in sorted(members.items(), key=lambda item: -len(item[1])):
        crowding = [(sum(counts[label] for label in own), counts.total()) for counts in held]
        fold_of[group] = crowding.index(min(crowding))
        held[fold_of[group]].update(own)
    return [fold_of[group] for group in groups]


def table_one(cards: Sequence[HeldOut]) -> list[TableOneRow]:
    """The paper's measures, over the cards of one species. Each print found on such a card is taken to be of it."""
    single = [card for card in cards if len(card.species) == 1]
    rows = []
    for (name,) in sorted({card.species for card in single}):
        own = [card for card in single if card.species == (name,)]
        right = [[each.species == name for each in card.reading.prints] for card in own]
        others = [each.species == name for card in single if card.species != (name,) for each in card.reading.prints]
        missed = _percent([not _found(place, card.reading.prints) for card in own for place in card.confirmed_mm])
        found_share = 1 if np.isnan(missed) else 1 - missed / 100
        hits, false = _percent([each for card in right for each in card]), _percent(others)
        identified = _percent([2 * sum(card) > len(card) for card in right])
        measures = (hits * found_share, 100 - false, false, (100 - hits) * found_share, missed)
        rows.append(TableOneRow(name, len(own), sum(map(len, right)), *measures, identified, 100 - identified))
    return rows


def is_right(verdict: Verdict, species: tuple[str, ...]) -> bool:
    """Exactly the card's species, or blank for a blank card."""
    return verdict.status == ("identified" if species else "blank") and set(verdict.species) == set(species)


def claim_holds(named: Sequence[str], species: Sequence[str]) -> bool:
    """Whether what was said is so. Unlike `is_right`, a genus holds for any of its species.

    >>> claim_holds(["Rattus"], ["Rattus rattus"]), claim_holds(["Rattus"], ["Rattus rattus", "Mus musculus"])
    (True, False)
    """
    return {name if name in named else name.split()[0] for name in species} == set(named)


def calibration(confidences: Sequence[float], outcomes: Sequence[bool]) -> list[CalibrationBin]:
    """How often claims held, by their stated confidence. Empty bins are left out."""
    stated, held = np.array(confidences, float), np.array(outcomes, bool)
    bins = np.digitize(stated, CALIBRATION_EDGES[1:-1])
    rows = []
    for chosen in (bins == each for each in np.unique(bins)):
        total, right, z = int(chosen.sum()), float(held[chosen].mean()), 1.96
        middle, half = right + z * z / (2 * total), z * np.sqrt(right * (1 - right) / total + (z / (2 * total)) ** 2)
        low, high = (float(end / (1 + z * z / total)) for end in (middle - half, middle + half))
        rows.append(CalibrationBin(total, float(stated[chosen].mean()), right, low, high))
    return rows


def _found(place_mm: tuple[float, float], prints: Sequence[Print]) -> bool:
    return any(
        np.hypot(each.x_mm - place_mm[0], each.y_mm - place_mm[1]) <= _FOUND_WITHIN * each.width_mm for each in prints
    )


def _percent(flags: Sequence[bool]) -> float:
    return 100 * sum(flags) / len(flags) if flags else float("nan")
