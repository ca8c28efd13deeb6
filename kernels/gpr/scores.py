"""The turtle paper's measures of a method (its Table I), with standard errors."""

import math
from collections.abc import Sequence

import numpy as np

from ichnos.kernels.gpr.records import Dig, Spot
from ichnos.kernels.units import FOOT_M

RECALL_FT = (0.5, 1.0, 1.5)


def nest_errors_m(spots: Sequence[Spot], digs: Sequence[Dig]) -> list[float]:
    """How far each nest lies from the first-ranked spot. A grid with n nests is allowed its first n spots."""
    nests = [dig for dig in digs if dig.nest]
    return [min(math.dist(nest[:2], spot[:2]) for spot in spots[: len(nests)]) for nest in nests]


def mean_and_error(values: np.ndarray) -> tuple[float, float]:
    """The mean and its standard error, each NaN where there are too few values.

    >>> mean_and_error(np.array([1.0, 3.0]))
    (2.0, 1.0)
    """
    mean = float(values.mean()) if len(values) else math.nan
    return mean, math.sqrt(values.var(ddof=1) / len(values)) if len(values) > 1 else math.nan


def outranking(with_nest: Sequence[float], without: Sequence[float]) -> float:
    """The share of pairs of grids in which the one with a nest scores higher, a tie counting half."""
    signs = np.sign(np.subtract.outer(with_nest, without))
    return float(signs.mean() + 1) / 2 if signs.size else math.nan


def table_one(errors_m: Sequence[float]) -> dict[str, float]:
    errors_ft = np.array(errors_m) / FOOT_M
    mean_ft, error_ft = mean_and_error(errors_ft)
    figures = {"nests": len(errors_ft), "mean_error_m": mean_ft * FOOT_M, "mean_error_se_m": error_ft * FOOT_M}
    figures |= {"mean_error_ft": mean_ft, "mean_error_se_ft": error_ft}
    for reach_ft in RECALL_FT:
        recall = mean_and_error(100.0 * (errors_ft <= reach_ft))
        figures[f"within_{reach_ft}_ft_pct"], figures[f"within_{reach_ft}_ft_se_pct"] = recall
    return figures
