import json
import math
from dataclasses import replace

import numpy as np
import pytest

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.paper.method import PAPER_METHODS
from ichnos.kernels.gpr.paper.view import line_view
from ichnos.kernels.gpr.paper.worms import Feature
from ichnos.kernels.gpr.records import DepthBand, Dig, Example, Line

RULES = PAPER_METHODS["rules"]
BAND = DepthBand(0.15, 0.9)
ACROSS = [((0.0, 0.3 * step), (2.4, 0.3 * step))[:: 1 if step % 2 else -1] for step in range(9)]
CROSSED = ACROSS + [(start[::-1], end[::-1]) for start, end in ACROSS]
SLANTED = [((0.3 * step - 1, 0.0), (0.3 * step + 0.5, 2.0 + 0.05 * step)) for step in range(11)]
TARGET = (1.33, 1.04, 0.45)


def best_spot(lines):
    return RULES.locate(RULES.extract(lines, BAND), None).spots[0]


def dig_grids(echoes, nest_depth_m, stone_depth_m):
    """Nine grids, each with a nest and a stone that was dug in vain."""
    rng, examples = np.random.default_rng(0), []
    for seed in range(9):
        nest, stone = rng.permutation([rng.uniform(0.4, 0.8, 2), rng.uniform(1.6, 2.0, 2)]).tolist()
        lines = echoes([(*nest, nest_depth_m), (*stone, stone_depth_m)], ACROSS, spacing_m=0.02, seed=seed)
        examples.append(Example(RULES.extract(lines, BAND), (Dig(*nest, True), Dig(*stone, False))))
    return examples


@pytest.fixture(scope="module")
def dug(echoes):
    return dig_grids(echoes, 0.55, 0.25)


@pytest.mark.parametrize("ends", [CROSSED, ACROSS, SLANTED], ids=["crossed", "zigzag", "slanted and unequal"])
def test_the_rules_find_a_target_under_any_layout(echoes, ends):
    assert best_spot(echoes([TARGET], ends))[:3] == pytest.approx(TARGET, abs=0.1)


@pytest.mark.parametrize(
    "radar",
    [
        {"mhz": 400, "speed": 0.07, "samples": 512, "window_ns": 50, "spacing_m": 0.02},
        {"mhz": 900, "speed": 0.14, "samples": 128, "window_ns": 20, "spacing_m": 0.025},
        {"mhz": 1600, "speed": 0.1, "samples": 1024, "window_ns": 20, "spacing_m": 0.005},
    ],
)
def test_the_rules_need_no_settings_for_another_antenna_and_soil(echoes, radar):
    lines = [replace(line, antenna_mhz=None) for line in echoes([TARGET], ACROSS, **radar)]
    found = RULES.locate(RULES.extract(lines, BAND), None)
    assert found.speed_m_per_ns == pytest.approx(radar["speed"], rel=0.07)
    assert found.spots[0][:3] == pytest.approx(TARGET, abs=0.12)


def test_the_order_of_lines_and_the_origin_change_nothing(echoes):
    lines = echoes([TARGET], ACROSS)
    spot = best_spot(lines)
    assert best_spot(lines[::-1])[:4] == spot[:4]
    moved = [
        replace(line, start_m=(line.start_m[0] + 5e5, line.start_m[1]), end_m=(line.end_m[0] + 5e5, line.end_m[1]))
        for line in lines
    ]
    assert best_spot(moved)[:2] == pytest.approx((spot.x_m + 5e5, spot.y_m), abs=0.01)


def test_one_line_puts_its_spot_on_the_line(echoes):
    spot = best_spot(echoes([(1.3, 0.3, 0.4)], [ACROSS[1]]))
    assert (spot.x_m, spot.y_m) == (pytest.approx(1.3, abs=0.05), pytest.approx(0.3, abs=0.001))


def test_a_dead_antenna_gives_a_blank_map_with_one_spot():
    found = RULES.locate(RULES.extract([Line(np.zeros((50, 64), np.float32), 0.1, (0, 0), (2, 0), None)], BAND), None)
    assert not found.likelihood.any()
    assert [spot.score for spot in found.spots] == [0]


@pytest.mark.parametrize(("end_m", "cause"), [((0.0, 0.3), "two different ends"), ((1e6, 0.0), "too long")])
def test_impossible_lines_are_refused(echoes, end_m, cause):
    with pytest.raises(CannotFitError, match=cause):
        RULES.extract([replace(echoes([], [ACROSS[1]])[0], end_m=end_m)], BAND)


@pytest.mark.parametrize("name", PAPER_METHODS)
def test_a_model_saved_as_json_finds_the_nests_of_other_grids(dug, name):
    method = PAPER_METHODS[name]
    parameters = json.loads(json.dumps(method.fit(dug[:6], None), allow_nan=False))
    for evidence, (nest, _) in dug[6:]:
        assert math.dist(method.locate(evidence, parameters).spots[0][:2], nest[:2]) < 0.15


def test_digs_teach_prim_to_pass_over_a_decoy_that_fools_the_rules(echoes):
    grids, prim = dig_grids(echoes, 0.35, 0.7), PAPER_METHODS["prim"]
    parameters = prim.fit(grids[:6], None)
    for evidence, (nest, stone) in grids[6:]:
        assert math.dist(RULES.locate(evidence, None).spots[0][:2], stone[:2]) < 0.3
        assert math.dist(prim.locate(evidence, parameters).spots[0][:2], nest[:2]) < 0.15


@pytest.mark.parametrize("name", PAPER_METHODS)
def test_a_fit_does_not_depend_on_the_order_of_grids(dug, name):
    assert PAPER_METHODS[name].fit(dug[:6], None) == PAPER_METHODS[name].fit(dug[5::-1], None)


@pytest.mark.parametrize("name", ["prim", "spectral"])
def test_one_nest_is_enough_to_learn_the_papers_five_features_and_an_empty_hole_counts(dug, name):
    method, (evidence, digs) = PAPER_METHODS[name], dug[0]
    fitted = method.fit([Example(evidence, digs[:1])], None)
    assert fitted["classifier"]["features"] == ["pixels", "mean_depth", "aspect", "deviation", "rise"]
    assert method.fit([Example(evidence, digs)], None) != fitted

    only_empty = [Example(evidence, digs[1:])]
    assert method.fit(only_empty, fitted) == fitted
    with pytest.raises(CannotFitError, match="confirmed nests"):
        method.fit(only_empty, None)


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("prim", None, "needs a model"),
        ("spectral", {"classifier": {"features": ["colour"]}}, "damaged"),
        ("rules", {"kernels": {"across_m": 0}}, "damaged"),
    ],
)
def test_a_missing_or_damaged_model_is_a_clear_error(dug, name, parameters, cause):
    with pytest.raises(CannotFitError, match=cause):
        PAPER_METHODS[name].locate(dug[0].evidence, parameters)


def test_a_lines_view_shows_the_maps_own_worms_with_a_nest_worm_on_the_echo(echoes):
    lines = echoes([(1.0, 0.3, 0.4)], ACROSS[:2])
    view, evidence = line_view(lines, 1, BAND), RULES.extract(lines, BAND)
    pixels = evidence["features"][evidence["worm_line"] == 0, Feature.PIXELS]
    assert np.bincount(view.worm.ravel())[1:].tolist() == pixels.tolist()
    on_echo = view.worm[np.abs(view.distance_m - 1).argmin(), np.abs(view.depth_m - 0.4) < 0.02].max()
    assert on_echo > 0
    assert view.is_nest[on_echo - 1]
