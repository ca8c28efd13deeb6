"""A card's species, by the majority of its prints.

The paper's cards were all known to hold one rat. The rules for review, and for a card with marks but no prints, are
ours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.paper.matching import Match, Matcher, places
from ichnos.kernels.cards.paper.templates import Database, Scoring
from ichnos.kernels.cards.records import Marks, Print, Reading, Verdict


@dataclass(frozen=True)
class VoteSettings:
    fewest_prints: int = 3  # fewer often arise by chance among grit and writing
    sure_prints: int = 5  # and fewer than this sometimes do
    sure_score: float = 0.72  # chance seldom scores this
    sure_share: float = 2 / 3  # of the votes
    pad_like_mm2: float = 0.25  # most grit is smaller
    cluster_mm: float = 8  # a small toe has two more marks within this
    cluster_lengths: float = 4  # and a large one within this many of its own lengths
    stray_marks: int = 4  # this many clustered marks could be one print
    least_paper_share: float = 0.5  # a card with less clean paper is spoiled


SETTINGS = VoteSettings()


def read(cards: Sequence[Marks], library: Library) -> list[Reading]:
    matcher, scoring = _matcher(library)
    readings = []
    for marks in cards:
        prints = tuple(_as_print(match, marks.blobs) for match in matcher.find_prints(marks.blobs, scoring))
        readings.append(Reading(vote(prints) if prints else _without_prints(marks), prints))
    return readings


def vote(prints: Sequence[Print]) -> Verdict:
    """The species with most prints. A tie goes to the higher total score."""
    scores: dict[str, list[float]] = {}
    for each in prints:
        scores.setdefault(each.species, []).append(each.confidence)
    winner = max(sorted(scores), key=lambda name: (len(scores[name]), sum(scores[name])))
    votes = len(scores[winner])
    if votes < SETTINGS.fewest_prints and max(scores[winner]) < SETTINGS.sure_score:
        return Verdict("unidentified", (), 0.0, True, "only a few weak matches, which may be chance")
    doubts = {
        f"only {votes} of {len(prints)} prints agree": votes < SETTINGS.sure_share * len(prints),
        "too few prints to be sure": votes < SETTINGS.sure_prints,
        "some prints match a rat, and some do not": len({name.startswith("Rattus") for name in scores}) > 1,
    }
    reason = "; ".join(doubt for doubt, holds in doubts.items() if holds)
    return Verdict("identified", (winner,), votes / len(prints), bool(reason), reason)


def _without_prints(marks: Marks) -> Verdict:
    if marks.card["paper_share"] < SETTINGS.least_paper_share:
        return Verdict("unidentified", (), 0.0, True, "most of the card is dark, so tracks may be hidden")
    blobs = marks.blobs[marks.blobs["area_mm2"] >= SETTINGS.pad_like_mm2]
    centres, reaches_mm = places(blobs), np.maximum(SETTINGS.cluster_mm, SETTINGS.cluster_lengths * blobs["major_mm"])
    clustered = sum(np.sum(np.abs(centres - at) < reach) > 2 for at, reach in zip(centres, reaches_mm, strict=True))
    if clustered >= SETTINGS.stray_marks:
        return Verdict("unidentified", (), 0.0, True, f"{clustered} marks like toes or pads match no template")
    return Verdict("blank", (), 1.0, False, "")


@lru_cache(maxsize=4)
def _matcher(library: Library) -> tuple[Matcher, Scoring]:
    database = Database.from_part(library.part("paper"))
    return Matcher(database.templates), database.scoring


def _as_print(match: Match, blobs: np.ndarray) -> Print:
    pad, template = complex(places(blobs[match.pad])), match.template
    toes_mm = tuple(places(blobs[match.seen]).view(float).tolist())
    heading_rad = match.heading_rad(blobs)
    return Print(
        template.species, template.foot, pad.real, pad.imag, heading_rad, template.width_mm, match.score, toes_mm
    )
