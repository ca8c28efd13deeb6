import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest


def read(path):
    return pd.read_csv(path, keep_default_na=False)


def test_a_corrupt_file_is_listed_and_the_rest_finish(cli, archive, survey, tmp_path):
    scans = shutil.copytree(survey.scans, tmp_path / "scans")
    (scans / "card0003.jpg").write_bytes((scans / "card0003.jpg").read_bytes()[:3000])
    ingested = cli("cards", "ingest", archive, scans, "--sheet", survey.sheet)
    assert ingested.status == 3 and "Added 11 cards" in ingested.output and "card0003.jpg: " in ingested.output

    identified = cli("cards", "identify", archive, "--out", tmp_path / "out")
    assert identified.status == 0 and identified.output.splitlines()[0].startswith("ALERT  First detection of rat")
    cards = read(tmp_path / "out" / "cards.csv").set_index("file")
    assert cards.loc["card0003.jpg", ["status", "review"]].tolist() == ["unreadable", True]
    assert len(cards) == 12 and cards["library"].nunique() == 1
    assert set(read(tmp_path / "out" / "prints.csv")["card_id"]) <= set(cards["card_id"])


def test_one_worker_and_two_write_the_same_tables(cli, survey, tmp_path):
    for workers in ("1", "2"):
        archive = tmp_path / f"archive{workers}"
        assert cli("cards", "ingest", archive, survey.scans, "--sheet", survey.sheet, "--workers", workers).status == 0
        assert cli("cards", "identify", archive, "--out", tmp_path / workers, "--workers", workers).status == 0
    for table in ("cards.csv", "prints.csv", "islands.csv"):
        assert (tmp_path / "1" / table).read_bytes() == (tmp_path / "2" / table).read_bytes()


def test_the_sheets_own_columns_and_odd_names_come_out_as_text(cli, archive, scan, sheet, tmp_path):
    rows = sheet("file,island,Weather,status", "a.png,=1+1,wet,dug up")
    cli("cards", "ingest", archive, scan("a.png", 1), "--sheet", rows)
    cli("cards", "identify", archive, "--out", tmp_path / "out")
    card = read(tmp_path / "out" / "cards.csv").iloc[0]
    assert card[["island", "Weather", "status (sheet)"]].tolist() == ["'=1+1", "wet", "dug up"]


def test_names_survive_a_console_that_lacks_their_letters(archive, scan, sheet):
    folder = scan("Line A+B (2024) [old]/Ōkārito_wētā.png", 1).parent
    words = ["cards", "ingest", archive, folder, "--sheet", sheet("file", "Ōkārito_wētā.png", "Tūī.png")]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ran = subprocess.run([sys.executable, "-m", "ichnos", *words], capture_output=True, env=environment)
    assert ran.returncode == 3 and b"Added 1 card" in ran.stdout and b"Traceback" not in ran.stderr


def test_looking_after_an_archive(cli, archive, survey, tmp_path):
    cli("cards", "ingest", archive, survey.scans, "--sheet", survey.sheet)
    cli("cards", "identify", archive, "--out", tmp_path / "out")
    cli("cards", "review", archive, "card0012.jpg", "stoat", "--by", "Aroha")
    cli("cards", "withdraw", archive, "card0001.jpg")
    assert "withdrawn" in cli("cards", "list", archive, "--island", "motu iti").output
    cli("cards", "identify", archive, "--out", tmp_path / "out", "--since", "2026-01-01")
    assert cli("cards", "diff", archive, "--out", tmp_path / "out").output.startswith(
        "NEW  Mustela erminea on Motu Nui"
    )
    assert read(tmp_path / "out" / "changed-cards.csv")["file"].tolist() == ["card0012.jpg", "card0001.jpg"]
    assert "since: 2026-01-01" in cli("runs", archive).output
    assert "Forgot 1 run" in cli("prune", archive, "--keep-last", 1).output
    assert "12 cards, 1 review" in cli("merge", tmp_path / "national", archive).output
    assert cli("verify", archive).status == 0
    next(archive.glob("scans/*/grey/c*")).unlink()
    assert cli("verify", archive).status == 1


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("cards", "identify", "nowhere", "--out", "out"), 1, "There is no archive"),
        (("cards", "identify", "nowhere"), 2, "--out"),
        (("cards", "ingest", "archive", "."), 1, "No scans"),
        (("verify", "nowhere", "--workers", "2", "--scheduler", "tls://127.0.0.1:1"), 2, "--scheduler"),
    ],
)
def test_mistakes_get_a_message(cli, tmp_path, monkeypatch, words, status, message):
    monkeypatch.chdir(tmp_path)
    ran = cli(*words)
    assert ran.status == status and message in ran.output
    assert list(tmp_path.iterdir()) == []


def test_help_imports_nothing_heavy():
    code = "import sys, ichnos.cli.main; print(sorted({'numpy', 'pandas', 'dask', 'flask'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"
