import math

import numpy as np
import pytest

from ichnos.kernels.gpr.next_line import next_line
from ichnos.kernels.gpr.records import NestMap, Spot
from ichnos.simulate.beach import grid_layout

ALONG_X = grid_layout(2.4, 2.4, 0.6, crossed=False)


def map_of(*spots):
    axis = np.zeros(1)
    return NestMap(
        np.zeros((1, 1, 1)), axis, axis, axis, tuple(Spot(x, y, 0.4, score, p) for x, y, score, p in spots), 0.1
    )


def test_the_line_crosses_the_doubtful_spot_and_not_the_sure_one():
    assert next_line(map_of((0.5, 0.6, 5, 0.99), (1.7, 1.8, 0, 0.5)), ALONG_X) == ((1.7, 0), (1.7, 2.4))


def test_one_line_serves_two_doubts_that_lie_between_the_same_lines():
    assert next_line(map_of((0.5, 0.9, 0, 0.5), (1.9, 0.9, 0, 0.4)), ALONG_X) == ((0, 0.9), (2.4, 0.9))


def test_a_line_once_walked_is_not_suggested_again():
    doubts = map_of((0.5, 0.6, 0, 0.5), (1.7, 1.8, 0, 0.4))
    first = next_line(doubts, ALONG_X)
    assert first[0][0] == 0.5
    assert next_line(doubts, [*ALONG_X, first])[0][0] == 1.7


def test_a_single_slanting_line_is_crossed_squarely_even_without_probabilities():
    start, end = next_line(map_of((1, 1, 3.0, math.nan)), [((0, 0), (2, 2))])
    assert np.add(start, end) / 2 == pytest.approx((1, 1))
    assert np.subtract(end, start) @ (1, 1) == pytest.approx(0)


def test_a_large_grid_gets_a_short_line():
    assert next_line(map_of((20, 30, 0, 0.5)), grid_layout(50, 50, 0.5, crossed=False)) == ((20, 28.5), (20, 31.5))
