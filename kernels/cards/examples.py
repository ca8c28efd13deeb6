"""The measured prints that a library keeps, so that it can be updated without its training cards."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from ichnos.kernels.cards.animals import Prints
from ichnos.kernels.cards.records import Marks
from ichnos.kernels.cards.species import Sample


class Example(NamedTuple):
    """One species' prints from one card. ``card`` is a hash, so that no card is learnt twice."""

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
