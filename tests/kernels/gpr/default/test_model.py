"""The starter model and learning from digs, on simulated grids whose seeds the starter never saw."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.default.method import DEFAULT
from ichnos.kernels.gpr.depths import depth_band
from ichnos.kernels.gpr.records import Dig, Example
from ichnos.simulate.beach import Beach, grid_layout, simulate_grid

BAND = depth_band("Caretta caretta")
LAYOUT = grid_layout(1.8, 1.8, 0.3)
BEACHES = [
    Beach(decoys_per_m2=1),
    Beach(antenna_mhz=400, window_ns=45, speed_m_per_ns=0.065, ringing=0.8),
    Beach(antenna_mhz=600, window_ns=30, speed_m_per_ns=0.09, bedding=0.3, lag_m=0.04),
]


@pytest.fixture(scope="module")
def grids():
    """Twelve grids with a nest, then six without."""
    made = [simulate_grid((7, k), BEACHES[k % 3], nests=int(k < 12), layout=LAYOUT) for k in range(18)]
    return [Example(DEFAULT.extract(grid.lines, BAND), grid.digs) for grid in made]


def first_spot(example, parameters):
    return DEFAULT.locate(example.evidence, parameters).spots[0]


def test_with_no_digs_the_starter_finds_nests_and_knows_empty_grids(grids, starter):
    spots = [first_spot(grid, starter) for grid in grids]
    misses_m = [math.dist(spot[:2], grid.digs[0][:2]) for spot, grid in zip(spots[:12], grids, strict=False)]
    assert sum(miss_m < 0.15 for miss_m in misses_m) >= 10  # two of the three beaches are hard ones
    chances = np.array([spot.probability for spot in spots])
    assert chances[:12].mean() > 0.7
    assert chances[12:].mean() < 0.3


def test_several_nests_are_all_found(starter):
    grid = simulate_grid((7, 100), nests=3, layout=grid_layout(3, 2.4, 0.3))
    spots = DEFAULT.locate(DEFAULT.extract(grid.lines, BAND), starter).spots
    assert all(min(math.dist((nest.x_m, nest.y_m), spot[:2]) for spot in spots[:3]) < 0.15 for nest in grid.nests)


def test_the_map_peaks_at_the_first_spot_with_its_probability(grids, starter):
    found = DEFAULT.locate(grids[0].evidence, starter)
    depth, y, x = np.unravel_index(found.likelihood.argmax(), found.likelihood.shape)
    assert (found.x_m[x], found.y_m[y], found.depth_m[depth]) == pytest.approx(found.spots[0][:3], abs=0.03)
    assert found.likelihood.max() == pytest.approx(found.spots[0].probability)


@pytest.mark.parametrize("nest", [True, False])
def test_one_dig_moves_its_spot_the_right_way_and_spoils_no_other_grid(grids, starter, nest):
    spot = first_spot(grids[12], starter)
    taught = DEFAULT.fit([Example(grids[12].evidence, (Dig(spot.x_m, spot.y_m, nest),))], starter)
    after = min(DEFAULT.locate(grids[12].evidence, taught).spots, key=lambda other: math.dist(other[:2], spot[:2]))
    assert (after.probability > spot.probability) == nest
    assert sum(first_spot(grid, taught)[:2] == first_spot(grid, starter)[:2] for grid in grids[:12]) >= 11


def test_digs_overrule_the_simulator_on_a_beach_whose_nests_look_like_stones(draw, starter):
    """Here the nest is a plain point, and the simulator's clutch is a decoy."""

    def example(seed):
        grid = simulate_grid(
            (8, seed),
            Beach(decoys_per_m2=0, layers=0, pebbles_per_m2=0, nest_strength=0.6, window_ns=22, samples=200),
            layout=LAYOUT,
        )
        x, y = (1.4 if place < 0.9 else 0.4 for place in grid.digs[0][:2])
        points = draw(LAYOUT, [(x, y, 0.45)], speed=0.12, mhz=800, noise=0)
        lines = [
            replace(a, samples=a.samples + 1500 * (b.samples - b.samples.mean(axis=0)))
            for a, b in zip(grid.lines, points, strict=True)
        ]
        return Example(DEFAULT.extract(lines, BAND), (Dig(x, y, True), grid.digs[0]._replace(nest=False)))

    def hits(parameters):
        return sum(math.dist(first_spot(grid, parameters)[:2], grid.digs[0][:2]) < 0.15 for grid in dug[10:])

    dug = [example(seed) for seed in range(14)]
    assert hits(starter) <= 1
    assert hits(DEFAULT.fit(dug[:10], starter)) >= 3


def test_a_fit_is_plain_data_and_ignores_the_order_of_grids(grids, starter):
    dug = [grid for grid in grids if grid.digs]
    taught = DEFAULT.fit(dug, starter)
    assert json.loads(json.dumps(taught)) == taught != starter
    assert DEFAULT.fit(dug[::-1], starter) == taught


def test_a_hole_far_from_every_focus_teaches_nothing(grids, starter):
    assert DEFAULT.fit([Example(grids[0].evidence, (Dig(50, 50, True),))], starter) == starter
    assert DEFAULT.fit([], starter) == starter


@pytest.mark.parametrize("damage", [{"hidden": [[1.0]]}, {"correction": "none"}, {"extra": [1]}, {"output": None}])
def test_a_damaged_model_is_refused(grids, starter, damage):
    with pytest.raises(CannotFitError, match="train it again"):
        DEFAULT.locate(grids[0].evidence, starter | damage)
