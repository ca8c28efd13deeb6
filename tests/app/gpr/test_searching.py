import math

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from ichnos import gpr
from ichnos.kernels.gpr.methods import METHODS
from ichnos.simulate.beach import Beach, grid_layout, write_survey
from ichnos.storage.archive import Archive
from ichnos.storage.errors import IchnosError
from ichnos.storage.models import read_model, starter_model
from ichnos.storage.runs import list_runs


def firsts(search):
    return search.nests.query("rank == 1").set_index("grid")


def place(row):
    return row["x_m"], row["y_m"]


@pytest.mark.parametrize("method", METHODS)
def test_every_grid_has_a_first_spot_with_no_digs(undug, beach, method):
    assert firsts(gpr.locate(undug, method=method)).index.tolist() == list(beach.truth)


@pytest.mark.parametrize("method", ["default", "rules"])
def test_most_first_spots_lie_over_the_nest(undug, beach, method):
    first = firsts(gpr.locate(undug, method=method))
    misses_m = [math.dist(place(first.loc[name]), grid.digs[0][:2]) for name, grid in beach.truth.items() if grid.nests]
    assert np.median(misses_m) < 0.3


def test_a_grid_with_no_nest_is_called_so(undug):
    grids = gpr.locate(undug).grids.set_index("grid")
    assert grids["probability"].idxmin() == "G04"
    assert grids["verdict"][["G01", "G04"]].tolist() == ["nest likely", "probably no nest"]


def test_lines_that_stop_short_of_the_nests_never_clear_a_grid(undug):
    search = gpr.locate(undug, grids="G04", depth_m=(1.3, 4))
    assert search.grids["verdict"].tolist() == ["too shallow to tell"]
    assert "longer time window" in search.notes[0]


def test_an_antenna_too_low_to_show_a_clutch_gives_a_map_but_no_verdict(tmp_path):
    write_survey(tmp_path, 1, beach=Beach(antenna_mhz=100, window_ns=200), layout=grid_layout(3, 2, 0.5, crossed=False))
    gpr.ingest(tmp_path / "archive", tmp_path / "lines.csv")
    search = gpr.locate(tmp_path / "archive")
    assert search.grids["verdict"].tolist() == ["too coarse to tell"]
    assert "below 200 MHz" in search.notes[0]
    assert search.likelihood("G01").max() > 0


@pytest.mark.parametrize(("spacing_m", "trace_m"), [(1.5, 0.02), (0.3, 0.3)], ids=["lines", "traces"])
def test_a_grid_with_gaps_that_could_hide_a_clutch_is_never_cleared(tmp_path, spacing_m, trace_m):
    bare = Beach(nest_strength=0, decoys_per_m2=0, pebbles_per_m2=0, layers=0, trace_spacing_m=trace_m)
    write_survey(tmp_path, 1, beach=bare, layout=grid_layout(2.4, 3, spacing_m, crossed=False))
    gpr.ingest(tmp_path / "archive", tmp_path / "lines.csv")
    search = gpr.locate(tmp_path / "archive")
    assert search.grids["verdict"].tolist() == ["too sparse to tell"]
    assert "could lie unseen" in search.notes[-1]


@pytest.mark.slow
def test_a_nest_is_found_in_a_50_m_grid(tmp_path):
    beach = Beach(
        antenna_mhz=400, window_ns=35, samples=128, trace_spacing_m=0.04, decoys_per_m2=0.01, pebbles_per_m2=0, layers=0
    )
    (nest,) = write_survey(tmp_path, 1, beach=beach, layout=grid_layout(50, 50, 0.4, crossed=False))["G01"].nests
    gpr.ingest(tmp_path / "archive", tmp_path / "lines.csv", species="loggerhead")
    spots = gpr.locate(tmp_path / "archive").nests[:5]
    assert np.hypot(spots["x_m"] - nest.x_m, spots["y_m"] - nest.y_m).min() < 0.2


def test_a_second_run_computes_nothing_and_writes_the_same_files(dug, calls, tmp_path):
    gpr.locate(dug, tmp_path / "first")
    assert +calls == {"fit": 1, "locate": 5}
    calls.clear()
    gpr.locate(dug, tmp_path / "second")
    assert not +calls
    for name in ("nests.csv", "grids.csv", "report.html", "dig-sheet.html"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_plain_xarray_opens_a_stored_map_and_damage_to_it_is_recomputed(undug):
    search = gpr.locate(undug, grids="G01")
    stored = undug / search.grids["likelihood"][0]
    likelihood = xr.open_zarr(stored, consolidated=False)["likelihood"].load()
    xr.testing.assert_equal(likelihood, search.likelihood("G01"))
    assert {likelihood[axis].attrs["units"] for axis in ("depth", "y", "x")} == {"m"}
    peak = likelihood.isel(likelihood.argmax(...))
    assert math.dist((peak.x, peak.y), place(search.nests.iloc[0])) < 0.1
    next((stored / "likelihood").glob("c*")).unlink()
    xr.testing.assert_equal(gpr.locate(undug, grids="G01").likelihood("G01"), likelihood)


def test_depths_follow_the_species_unless_given(undug):
    gpr.correct(undug, "G01", species="leatherback")
    bands = gpr.locate(undug, grids=["G01", "G02"], method="rules").grids
    assert bands["min_depth_m"][0] > bands["min_depth_m"][1]
    assert gpr.locate(undug, grids="G01", depth_m=(0.6, 0.9)).nests["depth_m"].between(0.55, 0.95).all()
    with pytest.raises(IchnosError, match="in metres"):
        gpr.locate(undug, depth_m=(30, 60))


@pytest.mark.parametrize("found", ["nest", "empty"])
def test_a_dig_teaches_the_model_and_is_not_offered_again_until_withdrawn(undug, calls, found):
    before = gpr.locate(undug)
    spot = place(before.nests.iloc[0])
    after = gpr.dig(undug, "G01", *spot, found, by="Ana")
    assert +calls == {"fit": 1, "locate": 1}
    assert min(math.dist(spot, place(row)) for _, row in after.nests.iterrows()) > 0.2
    assert after.model.id != before.model.id
    (hole,) = gpr.digs(undug).itertuples()
    assert (hole.found, hole.by) == (found, "Ana")
    gpr.withdraw(undug, hole.dig_id)
    pd.testing.assert_frame_equal(gpr.locate(undug).nests, before.nests)
    gpr.restore(undug, hole.dig_id)
    pd.testing.assert_frame_equal(gpr.locate(undug, grids="G01").nests, after.nests)


def test_a_moved_dig_leaves_no_hole_behind(undug):
    gpr.dig(undug, "G01", 1, 1, "empty", method="rules")
    gpr.correct(undug, gpr.digs(undug)["dig_id"][0], at_m=(0.5, 0.5))
    assert gpr.digs(undug)[["x_m", "withdrawn"]].values.tolist() == [[0.5, False], [1, True]]


@pytest.mark.parametrize(
    "bad", [("G01", 9, 1, "nest"), ("G01", math.nan, 1, "nest"), ("G01", 1, 1, "?"), ("X", 1, 1, "nest")]
)
def test_an_impossible_dig_is_not_recorded(undug, bad):
    with pytest.raises(IchnosError):
        gpr.dig(undug, *bad)
    assert gpr.digs(undug).empty


def test_a_withdrawn_grid_leaves_every_result(dug):
    assert len(gpr.withdraw(dug, "G02")) == 10
    assert "G02" not in set(gpr.locate(dug).nests["grid"]) | set(gpr.crossval(dug).nests["grid"])
    gpr.restore(dug, "G02")
    assert len(gpr.grids(dug)) == 5


def test_the_archive_remembers_its_model_and_every_run_names_it(dug, undug, tmp_path):
    trained = gpr.train(dug, tmp_path / "north.json").model
    assert read_model(tmp_path / "north.json") == trained
    assert set(trained.parts) == set(METHODS)
    assert gpr.locate(dug, grids="G01").model == trained

    gpr.locate(undug, model=tmp_path / "north.json", grids="G01")
    assert set(gpr.locate(undug, grids="G01").nests["model"]) == {trained.id}
    assert gpr.dig(undug, "G01", 0.2, 0.2, "empty").model.name == "north + this archive's digs"
    assert gpr.locate(undug, model="starter", grids="G01").model == starter_model()
    assert list_runs(Archive(undug))["model"].iloc[[-3, -1]].tolist() == [trained.id, starter_model().id]


def test_a_trained_model_forgets_a_withdrawn_dig_and_counts_none_twice(dug, undug, beach):
    gpr.train(dug, method="default")
    gpr.ingest(undug, digs=beach.digs)
    for archive in (dug, undug):
        gpr.withdraw(archive, gpr.digs(archive).query("found == 'nest'")["dig_id"].iloc[0])
    assert gpr.locate(dug, grids="G01").model.id == gpr.locate(undug, grids="G01").model.id


def test_there_is_no_learning_without_digs(undug):
    for command in (gpr.train, gpr.crossval):
        with pytest.raises(IchnosError, match="No grid has been dug"):
            command(undug)


def test_an_edited_result_is_not_overwritten(undug, tmp_path):
    gpr.locate(undug, tmp_path, grids="G01")
    (tmp_path / "nests.csv").write_text("my notes")
    with pytest.raises(IchnosError, match="was edited"):
        gpr.locate(undug, tmp_path, grids="G01")
    assert (tmp_path / "nests.csv").read_text() == "my notes"
