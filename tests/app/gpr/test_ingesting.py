import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from ichnos import gpr
from ichnos.simulate.beach import write_survey
from ichnos.storage.errors import IchnosError

ENDS = ["x0_m", "y0_m", "x1_m", "y1_m"]
FIRST = "G01/FILE____001.DZT"


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"


def files(archive):
    return {path: path.stat().st_mtime_ns for path in archive.rglob("*") if path.is_file()}


def outcomes(table):
    return table["outcome"].value_counts().to_dict()


def test_plain_xarray_opens_the_samples_as_stored(archive, one_grid):
    gpr.ingest(archive, one_grid.lines)
    line = gpr.lines(archive).iloc[0]
    batch = xr.open_zarr(archive / "lines" / line["batch"], consolidated=False)
    in_file = np.fromfile(one_grid.folder / FIRST, "<u2", offset=1024).reshape(line["traces"], -1)
    stored = batch["amplitude"].isel(line=line["slot"], trace=slice(line["traces"]))
    assert stored.dtype == in_file.dtype
    np.testing.assert_array_equal(stored, in_file)
    assert batch["time"].attrs["units"] == "ns"
    assert gpr.bscan(archive, line["line_id"])["x"][-1] == 1.6


def test_a_second_ingest_writes_nothing(archive, one_grid):
    gpr.ingest(archive, one_grid.lines, one_grid.digs)
    before = files(archive)
    again = gpr.ingest(archive, one_grid.lines, one_grid.digs)
    assert outcomes(again.lines) == {"already stored": 10}
    assert set(again.digs["outcome"]) == {"already stored"}
    assert files(archive) == before


def test_a_corrupt_file_is_listed_and_can_follow_later(archive, one_grid):
    whole = (one_grid.folder / FIRST).read_bytes()
    (one_grid.folder / FIRST).write_bytes(whole[:300])
    (one_grid.folder / "G01/FILE____002.DZT").rename(one_grid.folder / "aside")
    done = gpr.ingest(archive, one_grid.lines)
    assert [refusal.file for refusal in done.refused] == [FIRST, "G01/FILE____002.DZT"]
    assert "no such file" in done.refused[1].cause
    assert len(done.lines) == 8
    (one_grid.folder / FIRST).write_bytes(whole)
    assert outcomes(gpr.ingest(archive, one_grid.lines).lines) == {"already stored": 8, "added": 1}


def test_the_map_does_not_depend_on_when_lines_were_added(tmp_path, one_grid):
    gpr.ingest(tmp_path / "whole", one_grid.lines)
    gpr.ingest(tmp_path / "parts", one_grid.sheet("late.csv", lambda lines: lines[6:]))
    grown = gpr.ingest(tmp_path / "parts", one_grid.sheet("early.csv", lambda lines: lines[5::-1]))
    assert "grown from 4 to 10 lines" in grown.notes[0]
    pd.testing.assert_frame_equal(gpr.locate(tmp_path / "parts").nests, gpr.locate(tmp_path / "whole").nests)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda lines: lines, id="same names and places"),
        pytest.param(lambda lines: lines.assign(**{end: lines[end] + 0.1 for end in ENDS}), id="same names"),
    ],
)
def test_another_survey_is_never_mixed_into_a_stored_grid(archive, one_grid, next_season, tmp_path, change):
    gpr.ingest(archive, one_grid.lines)
    before, other = files(archive), next_season.copy(tmp_path / "other")
    done = gpr.ingest(archive, other.sheet("lines.csv", change), other.digs)
    assert "give a site or a survey" in done.refused[0].cause
    assert done.lines.empty and done.digs.empty
    assert files(archive) == before


def test_one_clash_keeps_out_the_rest_of_an_unknown_survey(archive, one_grid, next_season, tmp_path):
    gpr.ingest(archive, one_grid.sheet("half.csv", lambda lines: lines[:1]))
    other = next_season.copy(tmp_path / "other")
    (other.folder / "G01").rename(other.folder / "renamed")
    sheet = other.sheet("lines.csv", lambda lines: lines.assign(file=lines["file"].str.replace("G01", "renamed")))
    assert gpr.ingest(archive, sheet).lines.empty


def test_two_seasons_live_apart(archive, one_grid, next_season):
    gpr.ingest(archive, one_grid.lines, one_grid.digs)
    done = gpr.ingest(archive, next_season.lines, next_season.digs, survey="2027")
    assert outcomes(done.lines) == {"added": 10}
    assert gpr.grids(archive)[["survey", "lines", "nests_found"]].values.tolist() == [["", 10, 1], ["2027", 10, 1]]
    with pytest.raises(IchnosError, match="2 grids are called G01"):
        gpr.lines(archive, "G01")
    assert set(gpr.lines(archive, "g01", survey="2027")["survey"]) == {"2027"}
    assert set(gpr.lines(archive, "G01 (no site or survey)")["survey"]) == {""}
    assert "2 grids are called" in gpr.ingest(archive, digs=one_grid.digs).refused[0].cause


def test_the_name_alone_serves_where_it_is_unambiguous(archive, one_grid):
    gpr.ingest(archive, one_grid.lines, site="North Beach")
    done = gpr.ingest(archive, one_grid.lines, one_grid.digs)
    assert outcomes(done.lines) == {"already stored": 10}
    assert set(done.digs["site"]) == {"North Beach"}


def test_a_line_walked_again_needs_replace_and_the_old_one_is_kept(archive, one_grid, next_season):
    gpr.ingest(archive, one_grid.lines)
    old = gpr.lines(archive)["line_id"][0]
    shutil.copy(next_season.folder / FIRST, one_grid.folder / FIRST)
    assert [refusal.file for refusal in gpr.ingest(archive, one_grid.lines).refused] == [FIRST]
    assert outcomes(gpr.ingest(archive, one_grid.lines, replace=True).lines) == {"already stored": 9, "replaced": 1}
    lines = gpr.lines(archive)
    assert lines["line_id"][lines["withdrawn"]].tolist() == [old]
    with pytest.raises(IchnosError, match="only one of them can count"):
        gpr.restore(archive, old)
    gpr.withdraw(archive, "G01")
    gpr.restore(archive, "G01")
    assert gpr.lines(archive).equals(lines)


def test_a_withdrawn_grids_digs_never_pass_to_another_survey(archive, one_grid, next_season):
    gpr.ingest(archive, one_grid.lines, one_grid.digs)
    gpr.withdraw(archive, "G01")
    assert gpr.ingest(archive, next_season.lines).lines.empty


def test_a_renamed_grid_takes_its_digs_and_frees_its_name(archive, one_grid, next_season):
    gpr.ingest(archive, one_grid.lines, one_grid.digs)
    gpr.rename(archive, "G01", new_survey="2026")
    assert outcomes(gpr.ingest(archive, one_grid.lines, survey="2026").lines) == {"already stored": 10}
    gpr.ingest(archive, next_season.lines, survey="2027")
    assert gpr.grids(archive)[["survey", "lines", "nests_found"]].values.tolist() == [["2026", 10, 1], ["2027", 10, 0]]
    with pytest.raises(IchnosError, match="already has"):
        gpr.rename(archive, "G01", survey="2027", new_survey="2026")


def test_a_corrected_sheet_counts_but_an_unchanged_one_undoes_nothing(archive, one_grid):
    gpr.ingest(archive, one_grid.lines, one_grid.digs, species="loggerhead")
    moved = one_grid.sheet("moved.csv", lambda lines: lines.replace({"y0_m": {0.4: 0.45}}))
    assert outcomes(gpr.ingest(archive, moved).lines) == {"already stored": 9, "corrected": 1}
    lines, hole = gpr.lines(archive), gpr.digs(archive).query("found == 'nest'")["dig_id"].item()
    assert (lines["y0_m"][1], set(lines["species"])) == (0.45, {"Caretta caretta"})

    gpr.correct(archive, lines["line_id"][0], reverse=True)
    gpr.correct(archive, hole, found="empty")
    gpr.withdraw(archive, lines["line_id"][2])
    assert outcomes(gpr.ingest(archive, moved, one_grid.digs).lines) == {"already stored": 9, "withdrawn": 1}
    assert gpr.lines(archive).loc[0, ENDS].tolist() == [1.6, 0, 0, 0]
    assert set(gpr.digs(archive)["found"]) == {"empty"}


def test_a_sheet_in_the_wrong_units_is_reported(archive, one_grid):
    in_feet = one_grid.sheet("feet.csv", lambda lines: lines.rename(columns=lambda name: name.replace("_m", "_ft")))
    done = gpr.ingest(archive, in_feet)
    assert done.lines["x1_m"][0] == pytest.approx(1.6 * 0.3048)
    assert sum("odometer recorded 1.60 m" in note for note in done.notes) == 10


@pytest.mark.parametrize("spoil", [lambda chunk: chunk.unlink(), lambda chunk: chunk.write_bytes(b"rot")])
def test_damage_stops_one_grid_and_the_original_repairs_it(archive, one_grid, next_season, spoil):
    gpr.ingest(archive, one_grid.lines, site="a")
    gpr.ingest(archive, next_season.lines, site="b")
    spoil(next((archive / "lines" / gpr.lines(archive, site="a")["batch"][0] / "amplitude").glob("c*")))
    search = gpr.locate(archive, method="rules")
    assert search.grids["site"].tolist() == ["b"]
    assert "ingest the original again" in search.refused[0].cause
    assert outcomes(gpr.ingest(archive, one_grid.lines, site="a").lines) == {"repaired": 10}
    assert not gpr.locate(archive, method="rules").refused


def test_copies_never_pass_unnoticed(archive, one_grid):
    twice = one_grid.sheet("twice.csv", lambda lines: pd.concat([lines, lines[:1], lines[1:2].assign(y0_m=1.0)]))
    done = gpr.ingest(archive, twice)
    assert len(done.lines) == 10
    assert "counts once" in done.notes[-1]
    assert "lists it twice" in done.refused[0].cause
    assert "has the same samples" in gpr.ingest(archive, one_grid.sheet("x.csv", lambda s: s.assign(grid="X"))).notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines.assign(**{end: lines[end] * 1000 for end in ENDS}), "the limit is"),
        (lambda lines: lines.assign(x1_m=lines["x0_m"], y1_m=lines["y0_m"]), "only 0.00 m apart"),
        (lambda lines: lines.assign(channel=2), "no channel 2"),
    ],
)
def test_impossible_lines_are_refused(archive, one_grid, change, cause):
    done = gpr.ingest(archive, one_grid.sheet("bad.csv", change))
    assert done.lines.empty
    assert cause in done.refused[0].cause


def test_impossible_digs_are_refused_and_the_rest_kept(archive, one_grid):
    one_grid.digs.write_text("grid,x_m,y_m,found\nG01,1,1,nest\nG01,1,1,empty\nG01,5,1,nest\nG09,1,1,nest\n")
    done = gpr.ingest(archive, one_grid.lines, one_grid.digs)
    assert done.digs["found"].tolist() == ["nest"]
    for refusal, cause in zip(done.refused, ("something else", "outside the grid", "no grid G09"), strict=True):
        assert cause in refusal.cause


def test_a_folder_is_laid_out_like_its_sheet_and_can_be_previewed(archive, one_grid, tmp_path):
    layout, sheet = gpr.Layout(0.4, zigzag=True, cross_lines=5), pd.read_csv(one_grid.lines)
    gpr.preview(one_grid.folder / "G01", tmp_path / "preview", layout=layout)
    assert FIRST in (tmp_path / "preview/layout.html").read_text("utf-8")
    done = gpr.ingest(archive, one_grid.folder / "G01", layout=layout)
    np.testing.assert_allclose(done.lines[ENDS][:5], sheet[ENDS][:5], atol=1e-5)
    assert outcomes(gpr.ingest(archive, tmp_path / "preview/lines.csv").lines) == {"already stored": 10}


def test_a_forgotten_zigzag_is_noticed(archive, tmp_path):
    write_survey(tmp_path, 1)
    for zigzag in (False, True):
        done = gpr.ingest(archive, tmp_path / "G01", layout=gpr.Layout(1, 8, zigzag=zigzag, crossed=True, feet=True))
        assert any("every second line ran the other way" in note for note in done.notes) != zigzag
