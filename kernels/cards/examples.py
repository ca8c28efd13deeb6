"""The measured prints that a library keeps, so that it can be updated without its training cards."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ichnos.kernels.cards.animals import Prints
from ichnos.kernels.cards.records import Marks
from ichnos.kernels.cards.shapes import genus_of
from ichnos.kernels.cards.species import Sample

_SAME_LOG_RADIUS = 0.0015  # A library keeps thousandths, and a pad's radius is the sum of two of them.


class Example(NamedTuple):
    """One species' prints from one card. ``card`` is a hash, so that no card is learnt twice.

    ``confirmed`` says that a person promoted some of them.
    """

    species: str
    card: str
    sample: Sample
    confirmed: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Thousandths as integers, a row a print, with null for a pad not seen."""
        hind, log_widths, places, log_radii = self.sample
        table = np.column_stack([hind, log_widths, places.real, places.imag, log_radii]) * 1000
        rows = [[None if np.isnan(value) else round(value) for value in row] for row in table.tolist()]
        return {"species": self.species, "card": self.card, "confirmed": self.confirmed, "prints": rows}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Example":
        table = np.array(data["prints"], float) / 1000
        ahead, right, log_radii = np.split(table[:, 2:], 3, axis=1)
        sample = Sample(table[:, 0] > 0, table[:, 1], ahead + 1j * right, log_radii)
        return cls(data["species"], data["card"], sample, data["confirmed"])


def card_hash(marks: Marks) -> str:
    return hashlib.sha256(marks.blobs["x_mm"].tobytes() + marks.blobs["y_mm"].tobytes()).hexdigest()[:12]


def sample_of(prints: Prints, least_odds: float) -> Sample:
    keep = prints.odds >= least_odds
    return Sample(prints.feet[keep] >= 2, np.log(abs(prints.arms[keep])), prints.places[keep], prints.log_radii[keep])


def pooled(samples: list[Sample]) -> Sample:
    return Sample(*(np.concatenate(column) for column in zip(*samples, strict=True)))


def overruled(examples: Sequence[Example], said: Sequence[Example]) -> list[Example]:
    """Add what a person ``said`` of one card, and drop what that card taught before under another name.

    If they named two species of a genus, nothing tells whose its other prints are, so those go too.
    """
    said = [example for example in said if len(example.sample.hind)]

    def stands(example: Example) -> bool:
        return all(each.species == example.species for each in said if _lesson(each) == _lesson(example))

    return [*filter(stands, examples), *said]


def distinct(examples: Sequence[Example], most_cards: int) -> list[Example]:
    """One example for each card and species. The machine learns a card's genus once, but a person can add to it."""
    taught: dict[tuple[str, str], dict[str, Example]] = defaultdict(dict)
    for example in examples:
        if not len(example.sample.hind):
            continue
        kin = taught[_lesson(example)]
        earlier = kin.get(example.species)
        if earlier and example.confirmed:
            kin[example.species] = _joined(example, earlier)
        elif earlier and earlier.confirmed and len(kin) == 1:
            kin[example.species] = _joined(earlier, example)
        elif example.confirmed or not kin:
            kin[example.species] = example
    by_species = defaultdict(list)
    kept = [example for kin in taught.values() for example in kin.values()]
    for example in sorted(kept, key=lambda example: (example.species, not example.confirmed, example.card)):
        by_species[example.species].append(example)
    # As a saved library would hold them.
    return [Example.from_dict(example.to_dict()) for own in by_species.values() for example in own[:most_cards]]


def _lesson(example: Example) -> tuple[str, str]:
    return example.card, genus_of(example.species)


def _joined(example: Example, other: Example) -> Example:
    """With those of the other's prints that it lacks. Pads' sizes mark a print, since no template changes them."""
    own, others = (each.sample.log_radii + each.sample.log_widths[:, None] for each in (example, other))
    shared = (abs(others[:, None, :, None] - own[:, None, :]) < _SAME_LOG_RADIUS).any(axis=3).sum(axis=2).max(axis=1)
    lacking = 2 * shared <= np.isfinite(others).sum(axis=1)
    return example._replace(sample=pooled([example.sample, Sample(*(column[lacking] for column in other.sample))]))
