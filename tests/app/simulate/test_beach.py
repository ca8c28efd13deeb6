import numpy as np
import pandas as pd
import pytest

from ichnos.cluster.runner import Runner
from ichnos.kernels.gpr.depths import ANY_TURTLE
from ichnos.kernels.gpr.methods import METHODS
from ichnos.simulate.beach import Beach, grid_layout, simulate_grid, write_survey
from ichnos.simulate.starter_model import build_starter
from ichnos.storage.models import Model, starter_model
from ichnos.storage.radar import line_samples, read_radar

SMALL = grid_layout(1.2, 1.2, 0.4)


def test_the_default_layout_is_the_turtle_papers():
    ends = np.array(grid_layout())
    assert len(ends) == 18
    assert np.hypot(*(ends[:, 1] - ends[:, 0]).T) == pytest.approx(8 * 0.3048)


def test_a_seed_fixes_a_grid():
    first, again, other = (simulate_grid(seed, layout=SMALL).lines[0].samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("speed", [0.07, 0.13])
def test_a_nest_echoes_where_and_when_its_truth_says(speed):
    clean = Beach(
        speed_m_per_ns=speed, decoys_per_m2=0, pebbles_per_m2=0, layers=0, bedding=0, noise=0, roughness=0, jitter_ns=0
    )
    grid = simulate_grid(3, clean, layout=[((0.0, 0.0), (2.0, 0.0))])
    (line,), (nest,) = grid.lines, grid.nests
    echo = np.abs(line.samples - np.median(line.samples, axis=0))
    first = np.flatnonzero(echo.max(axis=0) > 0.2 * echo.max())[0]
    assert np.average(np.linspace(0, 2, len(echo)), weights=(echo**2).sum(axis=1)) == pytest.approx(nest.x_m, abs=0.08)
    assert (first - line.samples[0].argmax()) * line.interval_ns * speed / 2 == pytest.approx(nest.depth_m, abs=0.06)


def test_a_written_survey_reads_back(tmp_path):
    survey = write_survey(tmp_path, grids=4, layout=SMALL)
    row = pd.read_csv(tmp_path / "lines.csv").iloc[1]
    line, file = survey["G01"].lines[1], read_radar(tmp_path / row.file)
    channel = file.line_channel()
    assert ((row.x0_m, row.y0_m), (row.x1_m, row.y1_m)) == (line.start_m, line.end_m)
    assert (channel.antenna_mhz, channel.window_ns, channel.spacing_m) == pytest.approx((800, 25, 0.02))
    assert np.array_equal(line_samples(channel.stored, file.format)[:, 2:], line.samples[:, 2:])
    assert list(pd.read_csv(tmp_path / "digs.csv").query("found == 'nest'").grid) == ["G01", "G02", "G03"]


def test_a_rebuilt_starter_has_the_shipped_ones_parts_and_they_work():
    with Runner() as runner:
        rebuilt = Model.from_json(build_starter(runner, grids=6).to_json())
    assert rebuilt.parts.keys() == starter_model().parts.keys()
    lines = simulate_grid(5, layout=SMALL).lines
    for name, part in rebuilt.parts.items():
        assert np.isfinite(METHODS[name].locate(METHODS[name].extract(lines, ANY_TURTLE), part).likelihood).all()
