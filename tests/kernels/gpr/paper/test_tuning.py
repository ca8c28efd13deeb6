import numpy as np
import pytest

from ichnos.kernels.gpr.paper.pooling import Kernels
from ichnos.kernels.gpr.paper.stepwise import select_features
from ichnos.kernels.gpr.paper.tuning import tune_kernels
from ichnos.kernels.gpr.paper.worms import Feature


def test_tuning_descends_to_the_best_kernels():
    def misses_m(kernels):
        return np.full(8, abs(kernels.across_m - 0.12) + abs(kernels.flatness - 1.15))

    tuned = tune_kernels(misses_m, Kernels())
    assert (tuned.across_m, tuned.flatness) == pytest.approx((0.12, 1.15), rel=0.05)
    assert tuned.radius_m == Kernels().radius_m


def test_one_nest_cannot_move_the_kernels_against_the_others():
    def misses_m(kernels):
        return 5 + kernels.across_m * np.array([-10, 1, 1, 1, 1, 1])

    assert tune_kernels(misses_m, Kernels()) == Kernels()


def test_stepwise_selection_passes_over_a_feature_that_repeats_a_chosen_one():
    def r_squared(chosen):
        depth = max(0.5 * (Feature.MIN_DEPTH in chosen), 0.45 * (Feature.MAX_DEPTH in chosen))
        return depth + 0.1 * (Feature.RISE in chosen) + 0.001 * len(chosen)

    assert select_features(r_squared) == [Feature.MIN_DEPTH, Feature.RISE]
