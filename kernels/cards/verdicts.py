"""A card's verdict. Only a card that shows nothing, and could have shown something, is blank."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ichnos.kernels.cards.animals import Animal
from ichnos.kernels.cards.clutter import Leftovers
from ichnos.kernels.cards.records import Verdict


@dataclass(frozen=True)
class VerdictSettings:
    even_evidence: float = 8.0
    evidence_scale: float = 2.5
    """An animal is as likely there as not at the first, which is one clear print, and its odds grow by e with each
    step of the second. Ink is less random than the clutter model, so raw log odds overstate."""
    mention_above: float = 0.15
    """An animal less likely than this is passed over. Above it, the card goes to review."""
    larger: float = 1.25
    smallest_mm: float = 7.5
    """But any hint of an animal this much larger than those named, or than a mouse, goes to review: it may be a rat."""
    name_above: float = 0.5
    review_below: float = 0.9
    stranger_above: float = 0.04
    """A new invader is rare and costly, so even this chance of an untrained species goes to review."""
    loose_share: float = 0.85
    """Learnt shapes explain prints like their own far better than the published shapes do. Where the published reach
    this share of their log odds, the card is unlike the training cards, and the published shapes read it."""
    second_species_cost: float = 5.0
    """Log odds against two species of one genus on a card."""
    own_species_evidence: float = 15.0
    """A second animal with less evidence is mostly the first one's misshapen prints, and takes its name."""
    known_animal_odds: float = 2.5
    """What a print's log odds gain from its animal being known to have crossed the card."""
    tracked_blobs: int = 4
    tracked_scrawls: int = 4
    tracked_specks_cm2: float = 3.0
    """This many grouped blobs, lone bent strokes, or specks to the cm², are tracks of something."""
    overprinted_blobs: int = 150
    """With so many pads outside any print, another animal's prints could hide among them."""
    most_covered: float = 0.6
    """An ink pad takes a third of a card at most. A card darker than this is muddy, soaked or inked all over."""
    least_clear_cm2: float = 20.0
    """Less paper than this could lie between one footfall and the next."""


SETTINGS = VerdictSettings()


class Sighting(NamedTuple):
    """An animal with its name: the probability that its genus is there, that the name is then right, and any doubt."""

    animal: Animal
    name: str
    presence: float
    chance: float
    doubt: str
    familiar: bool


def presence(evidence: float) -> float:
    return 0.5 + 0.5 * math.tanh((evidence - SETTINGS.even_evidence) / SETTINGS.evidence_scale / 2)


def named(sightings: Sequence[Sighting]) -> list[Sighting]:
    return [sighting for sighting in sightings if sighting.presence > SETTINGS.name_above]


def decide(sightings: Sequence[Sighting], leftovers: Leftovers, card: dict[str, float]) -> Verdict:
    claimed = {sighting.name: sighting for sighting in reversed(named(sightings))}
    faint = {sighting.name: sighting for sighting in sightings if sighting.presence <= SETTINGS.name_above}
    confidence = math.prod(sighting.presence * sighting.chance for sighting in claimed.values())
    confidence *= math.prod(1 - sighting.presence for sighting in faint.values())

    reasons = [sighting.doubt for sighting in claimed.values() if sighting.doubt]
    reasons += [f"few clear prints of {name}" for name, s in claimed.items() if s.presence < SETTINGS.review_below]
    widest_mm = max((sighting.animal.width_mm for sighting in named(sightings)), default=SETTINGS.smallest_mm)
    reasons += [
        f"possible prints of {name}"
        for name, sighting in faint.items()
        if sighting.presence > SETTINGS.mention_above or sighting.animal.width_mm > SETTINGS.larger * widest_mm
    ]
    clear_cm2 = card["width_mm"] * card["height_mm"] * (1 - card["covered"]) / 100
    spoilt = card["covered"] > SETTINGS.most_covered
    if spoilt:
        reasons.append("most of the card is too dark to show prints")

    if claimed:
        reasons += _unexplained(leftovers, list(claimed.values()))
        return Verdict(
            "identified", tuple(sorted(claimed)), confidence, bool(reasons), "; ".join(reasons), leftovers.insects
        )
    tracked = (
        len(leftovers.points) >= SETTINGS.tracked_blobs
        or leftovers.scrawls >= SETTINGS.tracked_scrawls
        or leftovers.specks > SETTINGS.tracked_specks_cm2 * clear_cm2
    )
    if tracked:
        busy = len(leftovers.points) >= SETTINGS.overprinted_blobs
        reasons.append("too overprinted to name the animal" if busy else "tracks that match no animal in the library")
    elif spoilt:
        return Verdict("unreadable", (), 0.0, True, "; ".join(reasons), leftovers.insects)
    elif not reasons and clear_cm2 < SETTINGS.least_clear_cm2:
        return Verdict("unreadable", (), 0.0, True, "the scan shows too little card; check its resolution")
    if reasons:
        return Verdict("unidentified", (), 0.0, True, "; ".join(reasons), leftovers.insects)
    return Verdict("blank", (), 0.99 * confidence, False, "", leftovers.insects)


def _unexplained(leftovers: Leftovers, claimed: Sequence[Sighting]) -> list[str]:
    """What else may have crossed a card whose animals are named."""
    if len(leftovers.points) >= SETTINGS.overprinted_blobs:
        return ["heavily overprinted, so another animal's prints could be hidden"]
    return []
