import math

import pytest

from ichnos.kernels.gpr.records import Dig, Spot
from ichnos.kernels.gpr.scores import nest_errors_m, outranking, table_one
from ichnos.kernels.units import FOOT_M


def test_a_grid_is_allowed_as_many_spots_as_it_has_nests():
    spots = [Spot(x_m, 0, 0.4, 1, 0.5) for x_m in (0, 10, 3)]
    assert nest_errors_m(spots, [Dig(3, 4, True), Dig(0, 0, False)]) == [5]
    assert nest_errors_m(spots, [Dig(3, 4, True), Dig(10, 1, True)]) == [5, 1]


def test_table_one_worked_by_hand():
    figures = table_one([0.25 * FOOT_M, 1.25 * FOOT_M])
    assert (figures["mean_error_ft"], figures["mean_error_se_ft"]) == pytest.approx((0.75, 0.5))
    assert [figures[f"within_{reach}_ft_pct"] for reach in (0.5, 1.0, 1.5)] == [50, 50, 100]
    assert math.isnan(table_one([])["mean_error_ft"])


def test_a_tie_counts_half():
    assert outranking([0.9, 0.5], [0.5, 0.1]) == 3.5 / 4
    assert math.isnan(outranking([0.9], []))
