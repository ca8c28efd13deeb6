from dataclasses import replace

import numpy as np
import pytest

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.default.evidence import extract
from ichnos.kernels.gpr.default.focusing import Focuser, beam_weights
from ichnos.kernels.gpr.default.lattice import choose_lattice
from ichnos.kernels.gpr.default.nest_map import locate
from ichnos.kernels.gpr.default.whitening import whiten
from ichnos.kernels.gpr.records import DepthBand
from ichnos.simulate.beach import grid_layout

BAND = DepthBand(0.15, 0.6)
CROSSED = grid_layout(1.5, 1.5, 0.3)
POINT = (0.72, 0.81, 0.35)


def turned(layout, angle, origin=(0, 0)):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [tuple(map(tuple, (np.array(ends) @ turn + origin).tolist())) for ends in layout]


@pytest.mark.parametrize(("speed", "mhz"), [(0.06, 400), (0.1, 800), (0.14, 1200), (0.13, 500)])
def test_a_point_gives_its_place_depth_and_wave_speed(draw, starter, speed, mhz):
    found = locate(extract(draw(CROSSED, [POINT], speed, mhz), BAND), starter)
    assert found.spots[0][:2] == pytest.approx(POINT[:2], abs=0.03)
    assert found.spots[0].depth_m == pytest.approx(POINT[2], abs=0.07)
    assert found.speed_m_per_ns == pytest.approx(speed, rel=0.1)


@pytest.mark.parametrize(
    ("layout", "point"),
    [
        (grid_layout(1.5, 1.5, 0.3, crossed=False), POINT),
        (
            [
                (start, (end[0] + 0.2 * k, end[1]))
                for k, (start, end) in enumerate(grid_layout(1.3, 1.5, 0.3, crossed=False, zigzag=False))
            ],
            POINT,
        ),
        (turned(CROSSED, 0.5, (500_000, 4_000_000)), (500_000.3, 4_000_001.0, 0.35)),
        ([((0.0, 0.0), (1.6, 1.2))], (0.8, 0.6, 0.35)),
        ([((0.0, 0.0), (1.5, 1.5)), ((1.5, 0.0), (0.0, 1.5)), ((0.7, 0.0), (0.9, 1.5))], POINT),
    ],
    ids=["one direction", "unequal lengths", "turned map coordinates", "one slanting line", "a star"],
)
def test_any_layout_finds_the_point(draw, layout, point):
    assert extract(draw(layout, [point]), BAND)["foci"][0, :2] == pytest.approx(point[:2], abs=0.04)


def test_two_passes_equal_one_sum_over_the_hyperboloid(draw):
    lines = draw(CROSSED, [POINT])
    lattice = choose_lattice(lines, BAND)
    sections = whiten(lines, lattice)
    places = np.array([(x, POINT[1]) for x in np.arange(0.52, 0.93, 0.04)])
    quick = Focuser(sections, lattice, 0.1).energy(sections.geometry(np.zeros(len(lines))), places)

    depths = lattice.depths_m(0.1)[: quick.shape[1] * 2 // 3]
    slow = np.zeros((len(places), len(depths)), complex)
    for line, first, count in zip(lines, sections.firsts, sections.counts, strict=True):
        for trace, at in enumerate(np.linspace(line.start_m, line.end_m, count), first):
            asides = np.hypot(*(places - at).T)[:, None]
            samples = np.hypot(asides, depths) / depths[1] * 3
            echo = np.interp(samples, np.arange(len(sections.sharp)), sections.sharp[:, trace], right=0)
            slow += beam_weights(asides, depths, 0.1 * lattice.period_ns) * echo
    assert np.corrcoef(quick[:, : len(depths)].ravel(), np.abs(slow.ravel()) ** 2)[0, 1] > 0.95


def test_whitening_finds_a_point_under_stripes_ten_times_as_strong(draw):
    rng = np.random.default_rng(1)
    lines = draw(CROSSED, [POINT])
    trace, sample = np.indices(lines[0].samples.shape)
    for line in lines:
        beds = np.sin(2 * np.pi * (sample + rng.uniform(-0.5, 0.5) * trace) / 13 + rng.uniform(0, 6))
        line.samples[:] += 10 * beds * np.clip((sample - 40) / 20, 0, 1)
    assert extract(lines, BAND)["foci"][0, :2] == pytest.approx(POINT[:2], abs=0.05)


def test_a_lag_between_zigzag_lines_is_undone(draw):
    true, lagging = (extract(draw(CROSSED, [POINT], lag_m=lag_m), BAND) for lag_m in (0, 0.08))
    assert lagging["foci"][0, :2] == pytest.approx(POINT[:2], abs=0.02)
    assert lagging["picture"].max() > 0.8 * true["picture"].max()


@pytest.mark.parametrize("point", [(0.4, 0.4, 0.25), (0.8, 1.0, 0.2), (1.1, 0.5, 0.3)])
def test_no_lag_is_invented_to_carry_an_object_to_where_lines_cross(draw, point):
    assert extract(draw(CROSSED, [point]), DepthBand(0.15, 0.35))["foci"][0, :2] == pytest.approx(point[:2], abs=0.03)


def test_order_gain_and_drift_of_the_lines_change_nothing(draw):
    lines = draw(CROSSED, [POINT])
    first, reordered = extract(lines, BAND), extract(lines[::-1], BAND)
    assert all(np.array_equal(first[name], reordered[name]) for name in first)
    drifting = [
        replace(line, samples=np.roll(line.samples, k % 5, axis=1) * 10.0 ** (k - 4)) for k, line in enumerate(lines)
    ]
    assert extract(drifting, BAND)["foci"][0] == pytest.approx(first["foci"][0], rel=0.02)


def test_objects_are_found_once_each_across_the_seams_of_tiles(draw, starter):
    points = [(x, 0.3, 0.35) for x in (1.0, 2.4, 4.0, 6.0, 8.02, 10.5)]
    found = locate(extract(draw(grid_layout(12, 0.6, 0.3, crossed=False), points), BAND), starter)
    assert np.array(sorted(spot[:2] for spot in found.spots[:6])) == pytest.approx(np.array(points)[:, :2], abs=0.04)


def test_a_row_of_shallow_bars_is_resolved_from_one_line(draw, starter):
    bars = np.arange(0.2, 2.0, 0.18)
    line = draw([((0.0, 0.0), (2.1, 0.0))], [(x, 0, 0.07) for x in bars], mhz=1600, step_m=0.008)
    spots = locate(extract(line, DepthBand(0.02, 0.2)), starter).spots
    assert sorted(spot.x_m for spot in spots[: len(bars)]) == pytest.approx(bars, abs=0.015)


@pytest.mark.parametrize(("band", "depth_m"), [(DepthBand(0.15, 0.35), 0.25), (DepthBand(0.5, 0.8), 0.65)])
def test_the_band_chooses_between_objects(draw, starter, band, depth_m):
    points = {0.25: (0.4, 0.4), 0.65: (1.1, 1.0)}
    lines = draw(CROSSED, [(*place, depth) for depth, place in points.items()])
    assert locate(extract(lines, band), starter).spots[0][:2] == pytest.approx(points[depth_m], abs=0.05)


def test_a_band_that_starts_a_little_too_deep_still_finds_the_object(draw, starter):
    line = draw([((0.0, 0.0), (1.5, 0.0))], [(0.6, 0, 0.07)], speed=0.12, mhz=1000, step_m=0.01)
    spot = locate(extract(line, DepthBand(0.1, 0.25)), starter).spots[0]
    assert (spot.x_m, spot.depth_m) == pytest.approx((0.6, 0.1), abs=0.015)


@pytest.mark.parametrize("level", [0, 7])
def test_dead_lines_give_one_spot_with_no_chance(draw, starter, level):
    lines = [replace(line, samples=np.full_like(line.samples, level)) for line in draw(CROSSED[:3], [])]
    found = locate(extract(lines, BAND), starter)
    assert [spot.probability for spot in found.spots] == [0]
    assert not found.likelihood.any()


def test_what_cannot_be_searched_is_refused_with_its_cause(draw):
    (line,) = draw(CROSSED[:1], [])
    with pytest.raises(CannotFitError, match="past the limit"):
        extract([replace(line, end_m=(150.0, 150.0))], BAND)
    with pytest.raises(CannotFitError, match="shallower depth band"):
        extract([line], DepthBand(5, 6))
    with pytest.raises(CannotFitError, match="at least one line"):
        extract([], BAND)
