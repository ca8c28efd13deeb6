"""What passes between the stages of reading a card.

Positions are millimetres from the upright scan's top left, with x to the right and y down. Angles are radians from
the x axis towards the y axis.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ichnos.kernels.cards.library import Library, Part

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


class Lesson(NamedTuple):
    """A card to update a library from: its species if known, and the prints that a person confirmed on it."""

    marks: Marks
    species: tuple[str, ...] | None = None
    confirmed: tuple[Print, ...] = ()


class Template(NamedTuple):
    """A library's shape, laid over a print. ``pads`` has a row a pad: x, y, major and minor in mm, and angle."""

    species: str
    foot: str
    score: float
    pads: np.ndarray


class Separation(NamedTuple):
    """How well a trained species is told from the others, on cards left out one at a time."""

    species: str
    cards: int
    prints: int
    prints_right_pct: float
    cards_right_pct: float
    confused_with: str
    needs_more_cards: bool
    advice: str


class FindMarks(Protocol):
    def __call__(self, grey: np.ndarray, dpi: tuple[float, float], adjustments: Sequence[Adjustment] = ()) -> Marks: ...


@dataclass(frozen=True)
class CardMethod:
    """One way of reading cards. The versions enter the keys of stored stages, so they change with the settings.

    ``train`` takes each card's species, with ``()`` for a known blank, and an optional library to add to.
    ``update`` adds a lesson's confirmed prints and, if its last argument is true, the prints that it is sure of.
    """

    marks_version: str
    reading_version: str
    find_marks: FindMarks
    read: Callable[[Sequence[Marks], Library], list[Reading]]
    train: Callable[[Sequence[Marks], Sequence[tuple[str, ...]], Library | None], Part]
    update: Callable[[Sequence[Lesson], Library, bool], Part]
