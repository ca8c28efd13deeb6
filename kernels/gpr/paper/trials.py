"""How far a classifier and kernels would miss the known nests: the cost behind feature selection and tuning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.paper.labels import LABELS, DugGrid, distance_to_nearest
from ichnos.kernels.gpr.paper.pooling import POOLING, Kernels, Pool
from ichnos.kernels.gpr.paper.survey import Survey

Weigher = Callable[[Survey], np.ndarray]
"""A classifier: each WORM's weight in the vote, which is 0 for background."""


@dataclass(frozen=True)
class TrialSettings:
    softness: float = 0.05  # a place this share below the map's peak counts 1/e as much as the peak
    min_nests: int = 5  # with fewer, choosing among dozens of trials would fit chance
    max_nests: int = 24  # keeps a refit quick on a large archive


TRIALS = TrialSettings()


class Trials:
    """The ground around each known nest, mapped coarsely.

    The distance from a nest to the map's peak moves in jumps, and mostly not at all. In its place stands the mean
    distance to all places, weighted steeply by their likelihood, which also rewards a clear lead over a decoy.
    """

    def __init__(self, grids: Sequence[DugGrid]) -> None:
        nests = [(grid, place_m) for grid in grids for place_m in grid.places_m(nest=True)]
        self._pools: list[Pool] = []
        self._distances_m = []
        for index in np.linspace(0, len(nests) - 1, min(len(nests), TRIALS.max_nests)).round().astype(int):
            grid, place_m = nests[index]
            if len(grid.survey.around(place_m, LABELS.near_m).features):
                pool = Pool(grid.survey.around(place_m, LABELS.reach_m), POOLING.sketch)
                cells_m = np.stack(np.meshgrid(pool.x_m, pool.y_m), axis=-1)
                self._pools.append(pool)
                self._distances_m.append(distance_to_nearest(cells_m, grid.places_m(nest=True)).ravel())

    @property
    def enough(self) -> bool:
        return len(self._pools) >= TRIALS.min_nests

    def weights(self, weigh: Weigher) -> list[np.ndarray]:
        return [weigh(pool.survey) for pool in self._pools]

    def misses_m(self, weights: Sequence[np.ndarray], kernels: Kernels, power: int = 1) -> np.ndarray:
        """For each nest, the weighted mean of the distance to that power."""
        misses = []
        for pool, weight, distances_m in zip(self._pools, weights, self._distances_m, strict=True):
            heat = pool.heat(weight, kernels).ravel()
            share = np.exp((heat / max(heat.max(), 1e-30) - 1) / TRIALS.softness)
            misses.append(share @ distances_m**power / share.sum())
        return np.array(misses)

    def r_squared(self, weigh: Weigher, kernels: Kernels) -> float:
        """The share of a blind guess's squared error that the maps remove."""
        blind = sum(np.mean(distances_m**2) for distances_m in self._distances_m)
        return float(1 - self.misses_m(self.weights(weigh), kernels, 2).sum() / blind)
