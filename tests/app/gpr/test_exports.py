import json

import pytest
import xarray as xr

from ichnos import gpr
from ichnos.gpr.exports import to_globe
from ichnos.storage.errors import IchnosError


@pytest.mark.parametrize(("format", "opening"), [("netcdf", {}), ("zarr", {"engine": "zarr", "consolidated": False})])
def test_an_exported_map_is_the_one_that_was_searched(undug, tmp_path, format, opening):
    (file,) = gpr.export(undug, tmp_path / "out", format, grids="G01").files
    with xr.open_dataset(file, **opening) as exported:
        xr.testing.assert_identical(exported["likelihood"], gpr.locate(undug, grids="G01").likelihood("G01"))


def test_y_runs_to_the_left_of_x_on_the_globe():
    # At 45° on WGS 84, a degree of latitude is 111,132 m and one of longitude 78,847 m.
    assert to_globe(45, 10, 90, 100, 0) == pytest.approx((10 + 100 / 78_847, 45), abs=2e-8)
    assert to_globe(45, 10, 90, 0, 100) == pytest.approx((10, 45 + 100 / 111_132), abs=2e-8)
    assert to_globe(45, 10, 0, 0, 100) == pytest.approx((10 - 100 / 78_847, 45), abs=2e-8)
    assert to_globe(0, 180, 90, 100, 0)[0] < -179.99


def test_only_geojson_says_where_on_the_globe_a_nest_is(dug, tmp_path):
    with pytest.raises(IchnosError, match="latitude"):
        gpr.export(dug, tmp_path / "spots", "geojson")
    gpr.correct(dug, "G04", origin=(26.987654, -80.123456, 90))
    first = gpr.locate(dug, tmp_path / "out/locate").nests.query("grid == 'G04'").iloc[0]
    gpr.crossval(dug, tmp_path / "out/crossval")
    gpr.train(dug, tmp_path / "out/model.json", method="default")
    gpr.export(dug, tmp_path / "out/maps", "zarr", grids="G04")
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert b"26.9876" not in written and b"80.1234" not in written

    done = gpr.export(dug, tmp_path / "spots", "geojson")
    feature = json.loads(done.files[0].read_text("utf-8"))["features"][0]
    assert len(done.refused) == 4
    expected = to_globe(26.987654, -80.123456, 90, first["x_m"], first["y_m"])
    assert feature["geometry"]["coordinates"] == pytest.approx(expected, abs=2e-8)


def test_a_grids_name_stays_text(one_grid, tmp_path):
    name, archive, out = "=<b>../Ō</b>", tmp_path / "archive", tmp_path / "out"
    gpr.ingest(archive, one_grid.sheet("odd.csv", lambda lines: lines.assign(grid=name)))
    gpr.locate(archive, out, method="rules")
    for page in ("report.html", "dig-sheet.html"):
        assert "=&lt;b&gt;../Ō" in (out / page).read_text("utf-8")
    assert f"'{name}" in (out / "nests.csv").read_text("utf-8")
    assert gpr.export(archive, out, method="rules").files == [out / "likelihood-b-Ō-b.nc"]
