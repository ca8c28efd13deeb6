"""Template comparison: every possible central pad, with its possible toes, against every template.

A toe h scores ``E = exp(-(a - b)^2 / s^2)`` on each of its distance from the pad, its area and its angle to its
neighbour, where a is its value, b the template's and s the tolerance. Each is averaged over the toes, and the three
are weighted into a score from 0 to 1. Distances and areas are compared as ratios, so that one tolerance serves a mouse
and a stoat. Toes are ordered by angle, so an ordered alignment finds the best combination without trying them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.paper.regions import ELLIPSE_FIELDS
from ichnos.kernels.cards.paper.templates import FEWEST_TOES, MOST_TOES, FootTemplate, Scoring


@dataclass(frozen=True)
class Tolerances:
    distance: float = 0.11  # of the logarithm; about twice the scatter between one animal's prints
    area: float = 0.6  # likewise, and wide because ink load changes areas
    angle_rad: float = 0.24
    pad_ratios: tuple[float, float] = (0.45, 3.5)  # a central pad's area over the template's; pads run together
    largest_toe: float = 1.2  # of the pad's area
    most_missing: int = 2
    missing_factor: float = 0.82  # the paper has none, but then a variant without its worst toes always wins
    overlap: float = 0.45  # of a print's width: a second pad this close is one of its accessory pads


TOLERANCES = Tolerances()


class Match(NamedTuple):
    """``pad`` and ``toes`` index the card's blobs, with -1 for each of the template's toes that is missing."""

    template: FootTemplate
    score: float
    pad: int
    toes: np.ndarray

    @property
    def seen(self) -> np.ndarray:
        return self.toes[self.toes >= 0]

    def heading_rad(self, blobs: np.ndarray) -> float:
        offsets = places(blobs[self.seen]) - places(blobs[self.pad])
        return float(np.angle(np.sum(offsets * np.exp(-1j * self.template.bearings_rad[self.toes >= 0]))))

    def as_template(self, blobs: np.ndarray) -> FootTemplate:
        """The print itself, in its own frame, under its template's names."""
        own, heading = blobs[[self.pad, *self.seen]], self.heading_rad(blobs)
        ellipses = np.column_stack([own[name] for name in ELLIPSE_FIELDS]).astype(float)
        turned = (places(own) - places(own[0])) * np.exp(-1j * heading)
        ellipses[:, 0], ellipses[:, 1], ellipses[:, 4] = turned.real, turned.imag, (ellipses[:, 4] - heading) % np.pi
        return FootTemplate(self.template.species, self.template.foot, ellipses)


def places(blobs: np.ndarray) -> np.ndarray:
    """Blobs' centres as complex numbers, in mm."""
    return np.asarray(blobs["x_mm"], float) + 1j * np.asarray(blobs["y_mm"], float)


class Matcher:
    """Templates and their mirror images, packed for the compiled loop."""

    def __init__(self, templates: Sequence[FootTemplate], tolerances: Tolerances = TOLERANCES) -> None:
        self.templates = [each for template in templates for each in (template, template.mirrored())]
        self.tolerances = tolerances
        self._counts = np.array([len(each.ellipses) - 1 for each in self.templates], np.int64)
        self._toes = np.zeros((len(self.templates), MOST_TOES, 3))
        for row, each in zip(self._toes, self.templates, strict=True):
            distances, areas = np.log(each.distances_mm) / tolerances.distance, np.log(each.areas_mm2) / tolerances.area
            row[: len(distances)] = np.column_stack([distances, areas[1:], each.bearings_rad])
        pads_mm2 = [each.areas_mm2[0] for each in self.templates]
        self._pad_ranges = np.log(np.outer(pads_mm2, tolerances.pad_ratios)) / tolerances.area
        self._reach_mm = 1.3 * max((each.distances_mm.max() for each in self.templates), default=0)
        self._variants = _variants(tolerances.most_missing)

    def match(self, blobs: np.ndarray, scoring: Scoring, pads: np.ndarray | None = None) -> list[Match]:
        """The best match above the threshold for each possible central pad, or for each of ``pads``."""
        from ichnos.kernels.cards.paper.match_loops import match_pads

        order = np.argsort(blobs["y_mm"], kind="stable")
        pads = np.arange(len(blobs)) if pads is None else pads
        weights, tolerances = np.array(scoring[:3]) / sum(scoring[:3]), self.tolerances
        table = np.column_stack([blobs["x_mm"], blobs["y_mm"], np.log(blobs["area_mm2"]) / tolerances.area])
        options = [*weights, tolerances.distance, tolerances.angle_rad, tolerances.missing_factor, self._reach_mm]
        options.append(np.log(tolerances.largest_toe) / tolerances.area)
        scores, winners = np.full(len(pads), float(scoring.threshold)), np.full(len(pads), -1, np.int64)
        chosen = np.full((len(pads), MOST_TOES), -1, np.int64)
        packed = (self._toes, self._counts, self._pad_ranges, self._variants, np.array(options))
        match_pads(table[order].astype(float), np.argsort(order)[pads], *packed, scores, winners, chosen)
        chosen = np.where(chosen < 0, -1, order[chosen])
        return [
            Match(self.templates[winner], float(score), int(pad), toes[: self._counts[winner]])
            for winner, score, pad, toes in zip(winners, scores, pads, chosen, strict=True)
            if winner >= 0
        ]

    def find_prints(self, blobs: np.ndarray, scoring: Scoring) -> list[Match]:
        """A card's prints, best first. Prints may share toes, and one's pad may be another's toe.

        A blob is the central pad of one print at most. The paper stops there, and would count a print again from
        each of its accessory pads, so a weaker match is dropped if it sits on a stronger one or adds no toe to it.
        """
        centres = places(blobs)
        covered, used = np.zeros(len(blobs), bool), np.zeros(len(blobs), bool)
        prints = []
        for match in sorted(self.match(blobs, scoring), key=lambda match: -match.score):
            if not covered[match.pad] and np.count_nonzero(~used[match.seen]) > 1:
                prints.append(match)
                covered |= np.abs(centres - centres[match.pad]) < self.tolerances.overlap * match.template.width_mm
                used[[match.pad, *match.seen]] = True
        return prints


def _variants(most_missing: int) -> np.ndarray:
    """For each number of toes, bit masks for the whole template and for every choice of toes to leave out."""
    masks = np.zeros((MOST_TOES + 1, 2**MOST_TOES), np.int64)
    for count in range(FEWEST_TOES, MOST_TOES + 1):
        sizes = range(count, max(count - most_missing, FEWEST_TOES) - 1, -1)
        kept = [sum(1 << toe for toe in toes) for size in sizes for toes in combinations(range(count), size)]
        masks[count, : len(kept)] = kept
    return masks
