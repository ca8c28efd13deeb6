import json
import re
import shlex

import pytest
from click.testing import CliRunner

from ichnos.cli.gpr import gpr
from ichnos.cli.gpr_options import METHOD_NAMES
from ichnos.kernels.gpr.methods import METHODS


@pytest.fixture
def run(one_grid, monkeypatch):
    monkeypatch.chdir(one_grid.folder)

    def run(command, status=0):
        result = CliRunner().invoke(gpr, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    return run


def suggestion(said):
    return re.search(r"Next: ichnos gpr (.*)", said)[1]


def test_help_names_every_method():
    assert set(METHOD_NAMES) == set(METHODS)


def test_info(run):
    facts = json.loads(run("info G01/FILE____001.DZT --json"))
    assert (facts["samples"], facts["traces"], facts["channels"], facts["antenna_mhz"]) == (256, 81, 1, 800)
    assert "over 1.60 m" in run("info G01/FILE____001.DZT")


def test_each_command_suggests_one_that_runs(run):
    said = run("ingest archive --lines lines.csv")
    assert "10 lines in 1 grid: 10 added" in said
    said = run(suggestion(said))
    assert "the model starter (" in said and "One more line" in said
    said = run(suggestion(said))
    assert "Recorded a nest on grid G01" in said
    assert "nest already found" in run(suggestion(said))
    said = run("train archive --out model.json --method default")
    assert "Learned from 1 nest" in said
    assert "kept its starter model" in run(suggestion(said))  # one grid has no other to learn from
    assert "likelihood-G01.nc" in run("export archive --out maps")


def test_a_corrupt_file_gives_status_3(run, one_grid):
    (one_grid.folder / "G01/FILE____004.DZT").write_bytes(b"")
    said = run("ingest archive G01 --spacing 0.4 --crossed --zigzag", 3)
    assert "9 added" in said and "G01/FILE____004.DZT: " in said
    assert re.search(r"^ +1 \+-+\+.*\+>$", said, re.MULTILINE)


def test_digs_in_feet_and_at_negative_positions_are_listed_and_mended(run):
    run("ingest archive --lines lines.csv")
    hole = re.search(r"as dig (\w+)", run("dig archive G01 -0.5 2 --feet --found empty --method rules"))[1]
    assert re.search(rf"{hole} +G01 +-0.152 +0.61 +empty", run("digs archive"))
    assert "nest" in run(f"correct archive {hole} --found nest")
    assert "Withdrew 10 lines and 1 dig" in run(f"withdraw archive G01 {hole}")
    assert run("lines archive").count("withdrawn") == 11
    run("restore archive G01")
    assert "1 grid." in run("grids archive")


@pytest.mark.parametrize("words", ["", "G01", "G01 --lines lines.csv", "--lines lines.csv --zigzag"])
def test_wrong_usage_makes_no_archive(run, one_grid, words):
    run(f"ingest archive {words}", 2)
    assert not (one_grid.folder / "archive").exists()
