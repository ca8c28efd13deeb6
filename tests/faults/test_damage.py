"""Chunks that go missing or rot."""

import shutil

import pandas as pd
import pytest

import ichnos


def flip_bits(path):
    """Every few hundred bytes, so that each card of a shard is hit."""
    content = bytearray(path.read_bytes())
    content[::500] = bytes(byte ^ 4 for byte in content[::500])
    path.write_bytes(content)


HARMS = {
    "missing": lambda path: path.unlink(),
    "flipped": flip_bits,
    "cut": lambda path: path.write_bytes(path.read_bytes()[:100]),
    "batch gone": lambda path: shutil.rmtree(path.parents[1]),
}


def largest_file(folder):
    return max((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)


@pytest.mark.parametrize("harm", HARMS)
def test_damaged_scans_are_reported_never_blank_and_repaired_by_ingest(harm, identify_job, ingest_job, cli, tmp_path):
    identify_job.prepare(tmp_path)
    HARMS[harm](largest_file(tmp_path / "archive" / "scans"))
    damaged = {refusal.file for refusal in ichnos.verify(tmp_path / "archive").damaged}
    assert damaged

    status, output = cli(*identify_job.words(tmp_path))
    cards = pd.read_csv(tmp_path / "out" / "cards.csv")
    assert status == 3
    assert all(file in output for file in damaged)
    assert set(cards.loc[cards["status"] == "unreadable", "file"]) == damaged

    assert cli(*ingest_job.words(tmp_path)).status == 0
    assert cli("verify", tmp_path / "archive").status == 0
    assert ingest_job.tables(tmp_path) == ingest_job.expected


def test_damaged_lines_are_reported_and_repaired_by_ingest(grids, cli, archive):
    ichnos.gpr.ingest(archive, grids / "lines.csv")
    largest_file(archive / "lines").unlink()
    assert cli("verify", archive).status != 0
    hurt = ichnos.gpr.locate(archive, method="rules")
    assert (len(hurt.refused), hurt.nests["grid"].nunique()) == (1, 3)

    ichnos.gpr.ingest(archive, grids / "lines.csv")
    assert ichnos.verify(archive).damaged == []
    assert ichnos.gpr.locate(archive, method="rules").nests["grid"].nunique() == 4


def test_damaged_stage_outputs_are_computed_again(identify_job, cli, tmp_path):
    identify_job.prepare(tmp_path)
    ichnos.cards.identify(tmp_path / "archive")
    outputs = [path for path in (tmp_path / "archive" / "stages").rglob("*") if path.is_file()]
    assert outputs
    for path in outputs:
        flip_bits(path)
    assert cli(*identify_job.words(tmp_path)).status == 0
    assert identify_job.tables(tmp_path) == identify_job.expected
