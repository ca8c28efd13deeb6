"""What passes between the stages of reading a card.

Positions are millimetres from the upright scan's top left, with x to the right and y down. Angles are radians from
the x axis towards the y axis.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

Status = Literal["identified", "unidentified", "blank", "unreadable"]
FEET = ("left fore", "right fore", "left hind", "right hind")


class Adjustment(NamedTuple):
    """A person's change to the tolerance in one area. A sensitivity above 1 picks up fainter ink."""

    x0_mm: float
    y0_mm: float
    x1_mm: float
    y1_mm: float
    sensitivity: float


class Marks(NamedTuple):
    """All that matching may know of a card, so that a new library never needs its pixels.

    ``blobs`` is a structured array of numbers, a row a blob, with at least ``x_mm``, ``y_mm``, ``major_mm``,
    ``minor_mm`` (full axes), ``angle_rad`` and ``area_mm2``. ``card`` holds measures of the whole card, with at least
    ``width_mm`` and ``height_mm``.
    """

    blobs: np.ndarray
    card: dict[str, float]


class Print(NamedTuple):
    """One footprint, placed at its central pad. ``toes_mm`` runs x, y, x, y ... over the toes that were seen."""

    species: str
    foot: str
    x_mm: float
    y_mm: float
    heading_rad: float
    width_mm: float
    confidence: float
    toes_mm: tuple[float, ...]


class Verdict(NamedTuple):
    """The machine's word on a card. A name of one word is a genus whose species is in doubt."""

    status: Status
    species: tuple[str, ...]
    confidence: float
    review: bool
    reason: str
    insects: bool = False


@dataclass(frozen=True)
class Reading:
    verdict: Verdict
    prints: tuple[Print, ...]
