import math

import pandas as pd
import pytest

from ichnos import gpr
from ichnos.storage.errors import IchnosError


def spots(result, *grids):
    return result.nests[result.nests["grid"].isin(grids)].reset_index(drop=True)


def falsify(archive, grid):
    """Replace a grid's digs with a nest where there is none."""
    gpr.withdraw(archive, *gpr.digs(archive, grid)["dig_id"])
    gpr.dig(archive, grid, 0.15, 1.45, "nest")


def test_a_grids_digs_cannot_change_its_own_prediction(dug):
    before = gpr.crossval(dug, method="all")
    falsify(dug, "G01")
    gpr.train(dug, method="default")  # nor can a remembered model that has seen them
    after = gpr.crossval(dug, method="all")
    pd.testing.assert_frame_equal(spots(after, "G01"), spots(before, "G01"), check_exact=True)
    assert not spots(after, "G02").equals(spots(before, "G02"))


def test_nor_can_the_digs_of_its_site_or_of_its_copy(beach, tmp_path):
    survey, archive = beach.copy(tmp_path / "survey"), tmp_path / "archive"
    sites = {"G01": "north", "G02": "north", "G03": "south"}
    gpr.ingest(
        archive, survey.sheet("a.csv", lambda lines: lines[:30].assign(site=lines["grid"].map(sites))), survey.digs
    )
    gpr.ingest(archive, survey.sheet("b.csv", lambda lines: lines[:10].assign(grid="copy", site="south")))
    before = gpr.crossval(archive, hold_out="site")
    falsify(archive, "G02")
    gpr.dig(archive, "copy", 0.15, 1.45, "nest")
    after = gpr.crossval(archive, hold_out="site")
    pd.testing.assert_frame_equal(spots(after, "G01", "G02"), spots(before, "G01", "G02"), check_exact=True)
    with pytest.raises(IchnosError, match="two sites"):
        gpr.crossval(archive, hold_out="site", site="north")


def test_each_grid_is_extracted_once_and_a_second_run_computes_nothing(beach, calls, tmp_path):
    gpr.ingest(tmp_path / "archive", beach.lines, beach.digs)
    result = gpr.crossval(tmp_path / "archive", method="all", folds=2)
    assert calls["extract"] == 2 * 5  # the paper's three methods share their WORMs
    assert calls["fit"] == 4 * 2
    assert len(result.nests.query("rank == 1")) == 4 * 5
    calls.clear()
    assert gpr.crossval(tmp_path / "archive", method="all", folds=2).table.equals(result.table)
    assert not +calls


def test_an_undug_grid_is_mapped_but_teaches_nothing(dug):
    gpr.withdraw(dug, *gpr.digs(dug, "G05")["dig_id"])
    among, without = gpr.crossval(dug), gpr.crossval(dug, grids=["G01", "G02", "G03", "G04"])
    assert len(spots(among, "G05"))
    assert among.table.equals(without.table)
    assert spots(among, "G01").equals(spots(without, "G01"))


def test_the_table_agrees_with_the_spots_and_the_truth(dug, beach, tmp_path):
    gpr.crossval(dug, tmp_path)
    first = pd.read_csv(tmp_path / "nests.csv").query("rank == 1").set_index("grid")[["x_m", "y_m"]]
    nests = {name: grid.digs[0][:2] for name, grid in beach.truth.items() if grid.nests}
    errors_ft = pd.Series([math.dist(first.loc[name], nest) / 0.3048 for name, nest in nests.items()])
    scores = pd.read_csv(tmp_path / "scores.csv").iloc[0]
    assert errors_ft.median() < 0.5  # so dug spots were offered
    assert scores["mean_error_ft"] == pytest.approx(errors_ft.mean(), abs=0.003)
    assert scores["mean_error_se_ft"] == pytest.approx(errors_ft.sem(), abs=0.003)
    assert (tmp_path / "report.html").read_text("utf-8").count('class="dig nest"') == len(nests)


def test_one_worker_and_two_give_the_same_tables(beach, tmp_path):
    for workers in (1, 2):
        archive = tmp_path / f"archive-{workers}"
        gpr.ingest(archive, beach.lines, beach.digs)
        gpr.crossval(archive, tmp_path / str(workers), workers=workers)
    for name in ("nests.csv", "scores.csv"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()
