"""A card's verdict. Only a card that shows nothing, and could have shown something, is blank."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ichnos.kernels.cards.animals import Animal
from ichnos.kernels.cards.clutter import Leftovers
from ichnos.kernels.cards.records import Status, Verdict
from ichnos.kernels.cards.shapes import genus_of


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
    larger_rival: float = 0.025
    """So does this chance that a mouse-sized animal is a small rat. A young kiore, 9 mm wide, has about so much."""
    name_above: float = 0.5
    review_below: float = 0.9
    """An animal is named above the first probability, and needs no review above the second."""
    stranger_above: float = 0.004
    """A new invader is rare and costly, so even this chance of an untrained species goes to review."""
    lone_stranger: float = 0.06
    """A stranger is this much less likely in a genus, such as the mouse's, that has one invasive species."""
    usual_odds: float = 8.0
    usual_spreads: float = 1.6
    """Prints like those trained on average these log odds or more, and their animal's size lies within these
    standard deviations of its genus's. Otherwise the published shapes are tried too."""
    ample_evidence: float = 60.0
    """But they have nothing to add about an animal larger than a mouse that has this much: several clear prints."""
    loose_share: float = 0.85
    """Learnt shapes explain prints like their own far better than the published shapes do. Where the published reach
    this share of their log odds, the card is unlike the training cards, and the published shapes read it."""
    second_species_cost: float = 5.0
    """Log odds against two species of one genus on a card."""
    own_species_evidence: float = 15.0
    """A second animal with less evidence is mostly the first one's misshapen prints, and takes its name."""
    known_animal_odds: float = 2.5
    """What a print's log odds gain from its animal being known to have crossed the card."""
    tracked_pads: int = 4
    tracked_scrawls: int = 4
    tracked_specks_cm2: float = 3.0
    tracked_ink: float = 0.04
    """So many grouped pads, bands with bent strokes or specks to the cm², or this share of ink, are tracks."""
    chance_evidence: float = 0.1
    """Among many marks, some fit a foot by chance. With less evidence than this a spare pad, no animal is named."""
    spare_pads: float = 6.0
    """With more unexplained pads than this for each print, most of the tracks are not the named animal's."""
    hides_a_rat_mm: float = 10.5
    large_pads: int = 6
    """Among prints narrower than the first, one group of large pads goes to review. Among wider, it takes this many."""
    most_confidence: float = 0.995
    """For what the model leaves out."""
    overprinted_pads: int = 150
    overprinted_ink: float = 0.2
    """With so many pads outside any print, or this share of the paper inked, another animal's prints could hide."""
    more_if_large: float = 2.0
    """Where a rat or larger animal is named anyway, less is at stake, and it takes this many times as much."""
    most_covered: float = 0.65
    most_covered_blank: float = 0.45
    """An ink pad takes a third of a card at most. A card darker than this is muddy, soaked or inked all over."""
    most_grain: float = 0.3
    """The contrast of a faint print."""
    least_clear_mm2: float = 2000.0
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
    clear_mm2 = card["width_mm"] * card["height_mm"] * (1 - card["covered"])

    reasons = [sighting.doubt for sighting in named(sightings) if sighting.doubt]
    reasons += [f"few clear prints of {name}" for name, s in claimed.items() if s.presence < SETTINGS.review_below]
    widest_mm = max((sighting.animal.width_mm for sighting in named(sightings)), default=SETTINGS.smallest_mm)
    larger_mm = SETTINGS.larger * widest_mm
    if widest_mm < SETTINGS.hides_a_rat_mm:
        larger_mm = min(larger_mm, SETTINGS.hides_a_rat_mm)
    reasons += [
        f"possible prints of {genus_of(s.name)}"
        for s in sightings
        if s.presence <= SETTINGS.name_above and (s.presence > SETTINGS.mention_above or s.animal.width_mm > larger_mm)
    ]
    status: Status = "identified" if claimed else "unidentified" if reasons else "blank"
    if claimed:
        reasons += _what_else(leftovers, named(sightings), clear_mm2)
    elif _is_tracked(leftovers, clear_mm2):
        busy = leftovers.pads >= SETTINGS.overprinted_pads
        reasons.append("too overprinted to name the animal" if busy else "marks that match no animal in the library")
        status = "unidentified"

    if card["covered"] > (SETTINGS.most_covered if claimed else SETTINGS.most_covered_blank):
        reasons.append("much of the card is too dark to show prints")
    elif card["grain"] > SETTINGS.most_grain:
        reasons.append("the card is too dirty or the scan too grainy to show faint prints")
    elif clear_mm2 < SETTINGS.least_clear_mm2:
        reasons.append("the scan shows too little card to judge; check its resolution")
    if status == "blank" and reasons:
        status = "unreadable"
    confidence = SETTINGS.most_confidence * confidence if status in ("identified", "blank") else 0.0
    reason = "; ".join(dict.fromkeys(reasons))
    return Verdict(status, tuple(sorted(claimed)), confidence, bool(reasons), reason, leftovers.insects)


def _is_tracked(leftovers: Leftovers, clear_mm2: float) -> bool:
    return (
        leftovers.pads >= SETTINGS.tracked_pads
        or leftovers.scrawls >= SETTINGS.tracked_scrawls
        or leftovers.specks > SETTINGS.tracked_specks_cm2 * clear_mm2 / 100
        or leftovers.ink_mm2 > SETTINGS.tracked_ink * clear_mm2
    )


def _what_else(leftovers: Leftovers, claimed: Sequence[Sighting], clear_mm2: float) -> list[str]:
    """What else may have crossed a card whose animals are named."""
    prints = sum(len(sighting.animal.prints.odds) for sighting in claimed)
    small = max(sighting.animal.width_mm for sighting in claimed) < SETTINGS.hides_a_rat_mm
    crowding = max(leftovers.pads / SETTINGS.overprinted_pads, leftovers.ink_mm2 / clear_mm2 / SETTINGS.overprinted_ink)
    if crowding > (1 if small else SETTINGS.more_if_large):
        return ["heavily overprinted, so another animal's prints could be hidden"]
    if leftovers.pads > SETTINGS.spare_pads * (prints + 2):
        return ["many of the marks match no animal in the library"]
    if leftovers.large_pads and small:
        return ["some marks are too large for the animal named, and could be a rat's"]
    if leftovers.large_pads > SETTINGS.large_pads + prints / 2:
        return ["some marks are too large for the animal named"]
    return []
