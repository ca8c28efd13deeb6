import math

import numpy as np

from ichnos.kernels.gpr.offers import nest_probability, undug_spots
from ichnos.kernels.gpr.records import Dig, NestMap, Spot

SPOTS = (Spot(0, 0, 0.4, 9, 0.5), Spot(2, 0, 0.4, 5, 0.25))
MAP = NestMap(np.array([[[9, 1, 5], [0, 3, 0]]], "f4"), np.array([0.4]), np.arange(2.0), np.arange(3.0), SPOTS, 0.1)


def test_a_hole_takes_only_the_spots_that_it_reached():
    assert undug_spots(MAP, [Dig(0.1, 0.1, False), Dig(1.7, 0, False)]) == SPOTS[1:]


def test_when_every_spot_is_dug_the_likeliest_place_left_is_offered():
    assert undug_spots(MAP, [Dig(0, 0, True), Dig(2, 0, False)]) == (Spot(1, 1, 0.4, 3, 0),)


def test_a_method_with_no_probabilities_gives_a_grid_none():
    assert nest_probability(SPOTS) == 0.75
    assert math.isnan(nest_probability([Spot(0, 0, 0.4, 9, math.nan)]))
