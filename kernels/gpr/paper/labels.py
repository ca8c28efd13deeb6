"""Labels from digs alone (section III-C): a WORM near a nest is a potential nest WORM, and the rest are background."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.paper.survey import Survey
from ichnos.kernels.gpr.records import Dig


@dataclass(frozen=True)
class LabelSettings:
    near_m: float = 0.4572  # the paper's 1.5 ft
    reach_m: float = 3.5  # the diagonal of the paper's grids; a nest says nothing of the ground beyond
    min_worms: int = 20  # of each class; fewer give no covariance of eleven features
    max_worms: int = 12_000  # of each class; more cost time and add little


LABELS = LabelSettings()


class DugGrid(NamedTuple):
    survey: Survey
    digs: tuple[Dig, ...]

    def places_m(self, *, nest: bool) -> np.ndarray:
        return np.array([(dig.x_m, dig.y_m) for dig in self.digs if dig.nest == nest], float).reshape(-1, 2)


class Labelled(NamedTuple):
    """The features of each class, and a number for the B-scan of each potential nest WORM."""

    nest: np.ndarray
    background: np.ndarray
    nest_bscan: np.ndarray


def label_worms(grids: Sequence[DugGrid]) -> Labelled:
    """Label the WORMs that the digs speak for.

    An empty hole vouches only for the ground near it, so the rest of a grid with no known nest stays unlabelled.
    Near a nest and an empty hole both, a WORM belongs to the nest. Where a nest has already made a WORM background,
    an empty hole makes it count twice: it is a proven decoy.
    """
    nest, background, bscans, lines = [], [], [], 0
    for grid in grids:
        survey, centres_m = grid.survey, grid.survey.centres_m()
        to_nest_m, to_hole_m = (distance_to_nearest(centres_m, grid.places_m(nest=found)) for found in (True, False))
        near = to_nest_m <= LABELS.near_m
        nest.append(survey.features[near])
        bscans.append(lines + survey.worm_line[near])
        background.append(survey.features[~near & (to_nest_m <= LABELS.reach_m)])
        background.append(survey.features[~near & (to_hole_m <= LABELS.near_m)])
        lines += len(survey.ends_m)
    if sum(map(len, nest)) < LABELS.min_worms:
        raise CannotFitError("this method learns from confirmed nests, and none lies under the lines; record a dig")
    if sum(map(len, background)) < LABELS.min_worms:
        raise CannotFitError("this method also learns from ground away from the nests, and the lines cover too little")
    return Labelled(_spread(nest), _spread(background), np.unique(_spread(bscans), return_inverse=True)[1])


def distance_to_nearest(points_m: np.ndarray, places_m: np.ndarray) -> np.ndarray:
    nearest = np.full(points_m.shape[:-1], np.inf)
    for x_m, y_m in places_m:
        np.minimum(nearest, np.hypot(points_m[..., 0] - x_m, points_m[..., 1] - y_m), out=nearest)
    return nearest


def _spread(parts: list[np.ndarray]) -> np.ndarray:
    rows = np.concatenate(parts)
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), LABELS.max_worms)).round().astype(np.intp)]
