"""Templates, and the choice of the most representative by their mean symmetric distance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ichnos.kernels.cards.library import Part

MOST_TOES = 6
FEWEST_TOES = 3  # two toes and a pad fit almost anything
_PATTERN_PIXELS = 72


@dataclass(frozen=True, eq=False)
class FootTemplate:
    """One whole print, in its own frame: the central pad at the origin, heading along x, its right towards y.

    ``ellipses`` has a row of x, y, major, minor (mm) and angle for the pad, then for each toe in order of bearing.
    A ``confirmed`` template was promoted by a person, and is never dropped.
    """

    species: str
    foot: str
    ellipses: np.ndarray
    confirmed: bool = False

    @property
    def hind(self) -> bool:
        return self.foot.endswith("hind")

    @property
    def areas_mm2(self) -> np.ndarray:
        return np.pi / 4 * self.ellipses[:, 2] * self.ellipses[:, 3]

    @property
    def distances_mm(self) -> np.ndarray:
        return np.hypot(self.ellipses[1:, 0], self.ellipses[1:, 1])

    @property
    def bearings_rad(self) -> np.ndarray:
        return np.arctan2(self.ellipses[1:, 1], self.ellipses[1:, 0])

    @property
    def width_mm(self) -> float:
        return float(np.ptp(self.ellipses[1:, 1]))

    def mirrored(self) -> "FootTemplate":
        """The same animal's other foot."""
        ellipses = np.vstack([self.ellipses[:1], self.ellipses[:0:-1]]) * [1, -1, 1, 1, -1]
        side, limb = self.foot.split()
        return replace(self, foot=f"{'left' if side == 'right' else 'right'} {limb}", ellipses=ellipses)

    def as_right(self) -> "FootTemplate":
        return self if self.foot.startswith("right") else self.mirrored()

    def scaled(self, factor: float) -> "FootTemplate":
        return replace(self, ellipses=self.ellipses * [factor, factor, factor, factor, 1])

    def passes_end_toe_rule(self) -> bool:
        """Whether the line between the end toes cuts the central pad or lies behind it, as a rat's does."""
        first, last = self.ellipses[1, :2], self.ellipses[-1, :2]
        ahead_mm = (first[0] * last[1] - first[1] * last[0]) / np.hypot(*(last - first))
        return bool(ahead_mm <= np.sqrt(self.areas_mm2[0] / np.pi))


class Scoring(NamedTuple):
    """The weights c_r of toe distance, area and angle, and the score that makes a print."""

    distance: float = 1
    area: float = 1
    angle: float = 1
    threshold: float = 0.58


class Database(NamedTuple):
    """The paper method's part of a library."""

    templates: tuple[FootTemplate, ...]
    scoring: Scoring = Scoring()

    def to_part(self) -> Part:
        templates: list[dict[str, Any]] = [
            # Adding zero turns -0.0 into 0.0, which would otherwise change a library's id.
            vars(template) | {"ellipses": (template.ellipses.round(3) + 0).tolist()}
            for template in self.templates
        ]
        species = sorted({template.species for template in self.templates})
        scoring = {name: float(value) for name, value in self.scoring._asdict().items()}
        return {"species": species, "templates": templates, "scoring": scoring}

    @classmethod
    def from_part(cls, part: Part) -> "Database":
        templates = (FootTemplate(**each | {"ellipses": np.array(each["ellipses"])}) for each in part["templates"])
        return cls(tuple(templates), Scoring(**part["scoring"]))


def symmetric_distances(patterns: np.ndarray) -> np.ndarray:
    """``card(A xor B) / card(A or B)`` for each pair of binary patterns, given one to a row.

    >>> symmetric_distances(np.array([[1, 1, 1, 0], [0, 1, 1, 1]])).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    ink = patterns.astype(np.float32)
    both = (ink @ ink.T).astype(float)
    either = np.diag(both)[:, None] + np.diag(both) - both
    return (either - both) / np.maximum(either, 1)


def most_representative(prints: Sequence[FootTemplate], count: int) -> list[FootTemplate]:
    """The ``count`` prints of least mean symmetric distance to the others."""
    if len(prints) <= count:
        return list(prints)
    distances = symmetric_distances(np.array([_pattern(each).ravel() for each in prints]))
    return [prints[index] for index in np.argsort(distances.sum(axis=1), kind="stable")[:count]]


def _pattern(template: FootTemplate) -> np.ndarray:
    """A print's binary pattern, aligned with all others.

    The paper does not say how to align. Prints share a pad, a heading and a side here, and also a size: otherwise
    only middling animals would be chosen, where the paper wants templates of every age.
    """
    right = template.as_right()
    x, y, major, minor, angle = right.scaled(1 / right.distances_mm.mean()).ellipses.T[:, :, None, None]
    axis = np.linspace(-1.4, 1.4, _PATTERN_PIXELS)
    dx, dy = axis[:, None] - x, axis - y
    along, across = dx * np.cos(angle) + dy * np.sin(angle), dy * np.cos(angle) - dx * np.sin(angle)
    return ((along / major) ** 2 + (across / minor) ** 2 <= 0.25).any(axis=0)
