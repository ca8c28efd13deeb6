"""Stepwise selection of features (section III-A)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ichnos.kernels.gpr.paper.worms import Feature


@dataclass(frozen=True)
class StepwiseSettings:
    min_gain: float = 0.01  # in R²; a feature that adds less is as likely chance
    max_features: int = 5  # as many as the paper kept


STEPWISE = StepwiseSettings()


def select_features(r_squared: Callable[[Sequence[Feature]], float]) -> list[Feature]:
    """Add, one at a time, the feature that most raises the R² of the nests' estimated places, while that pays.

    >>> worth = {Feature.RISE: 0.5, Feature.PIXELS: 0.2}
    >>> [feature.name for feature in select_features(lambda chosen: sum(worth.get(one, 0) for one in chosen))]
    ['RISE', 'PIXELS']
    """
    chosen: list[Feature] = []
    reached = -float("inf")
    while len(chosen) < STEPWISE.max_features:
        fits = {feature: r_squared([*chosen, feature]) for feature in Feature if feature not in chosen}
        best = max(fits, key=fits.__getitem__)
        if fits[best] < reached + STEPWISE.min_gain:
            break
        chosen.append(best)
        reached = fits[best]
    return chosen
