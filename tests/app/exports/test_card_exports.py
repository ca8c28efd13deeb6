"""One small archive, from scans to every file that is made of it."""

import html
import re
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import ichnos
from ichnos.cli.main import ichnos as command
from ichnos.exports.darwin_core import occurrences
from ichnos.flows.cards.tally import tally
from ichnos.storage.errors import IchnosError
from ichnos.storage.sheets import read_table

SHIP = "Rattus rattus"
SHEET = """file,island,line,tunnel,date,species,latitude,longitude
1a.png,=1+1,A,1,2025-02-01,ship rat,-36.5,175.25
1b.png,=1+1,A,1,2025-02-01,ship rat,-36.5,175.25
2.png,=1+1,A,2,2025-02-02,none,,
3.png,=1+1,B,1,2025-02-02,rat,,
4.png,=1+1,A,01,2026-02-01,none,,
5.png,=1+1,A,2,2026-02-01,none,,
lost.png,<script>,A,1,2026-02-01,,,
torn.png,<script>,A,2,2026-02-01,,,
6.png,<script>,A,3,2026-02-01,none,,
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    (root / "scans").mkdir()
    for seed, name in enumerate(["1a", "1b", "2", "3", "4", "5", "6"]):
        paper = np.random.default_rng(seed).integers(232, 238, (600, 400), np.uint8)
        Image.fromarray(paper).save(root / f"scans/{name}.png", dpi=(200, 200))
    (root / "scans/torn.png").write_text("no picture", encoding="utf-8")
    (root / "cards.csv").write_text(SHEET, encoding="utf-8")
    ichnos.cards.ingest(root / "archive", root / "scans", sheet=root / "cards.csv", workers=1)
    ichnos.cards.identify(root / "archive", root / "out", workers=1)
    ichnos.cards.export(root / "archive", root / "out", workers=1)
    return root


@pytest.fixture
def archive(made, tmp_path):
    return shutil.copytree(made / "archive", tmp_path / "archive")


def run(*words):
    return CliRunner().invoke(command, ["cards", *map(str, words)], catch_exceptions=False)


def test_report_csv_and_workbook_give_the_same_counts(made):
    counts = ["island", "survey", "species", "cards", "tracked", "unresolved", "missing"]
    written = read_table(made / "out/islands.csv", counts)[counts]
    workbook = pd.read_excel(made / "out/cards.xlsx", "Islands", dtype=str, engine="openpyxl")[counts]
    assert written.to_numpy().tolist() == workbook.to_numpy().tolist()
    assert ["=1+1", "2025-02-01", SHIP, "3", "1", "1", "0"] in written.to_numpy().tolist()
    assert len(pd.read_excel(made / "out/cards.xlsx", "Cards", engine="openpyxl")) == 9

    page = (made / "out/report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())
    assert "<script> Survey: 2026-02-01. 3 tunnels on 1 line." in text
    assert "All rats Rattus 0 0 2 0.00% – 95.00%" in text
    assert "2025-02-01 3 75.0% ± 25.0 (2) 50.0% (1)" in text
    assert "lost.png" in text[text.index("could not be read") :]


def test_occurrences_count_a_tunnel_once_and_claim_absence_only_where_all_was_read(made):
    records = read_table(made / "out/occurrences.csv", ["occurrenceID"])
    assert records["occurrenceID"].is_unique
    rats = records[records["scientificName"].str.startswith("Rattus")]
    assert rats[["scientificName", "taxonRank", "occurrenceStatus", "eventDate"]].to_numpy().tolist() == [
        ["Rattus", "genus", "present", "2025-02-02"],
        ["Rattus", "genus", "absent", "2026-02-01"],
        [SHIP, "species", "present", "2025-02-01"],
        [SHIP, "species", "absent", "2026-02-01"],
    ]
    assert rats[["decimalLatitude", "identificationVerificationStatus"]].iloc[2].tolist() == ["-36.5", "verified"]
    assert set(records["island"]) == {"=1+1"}
    assert "2025-02-01/2025-02-02" in set(records["eventDate"])


@pytest.mark.parametrize(
    ("said", "absent"),
    [
        ({"known_species": "", "species": "Mus musculus", "review": False}, True),
        ({"known_species": "", "species": "Mus musculus", "review": True}, False),
        ({"known_species": "", "species": "Mus musculus", "review": True, "reviewed_status": "blank"}, True),
        ({"known_species": "none", "species": "Rattus", "review": False}, False),
    ],
    ids=["a sure mouse", "a doubtful mouse", "a doubt that was settled", "a rat that the sheet overlooks"],
)
def test_no_absence_is_claimed_while_a_card_is_in_doubt(archive, said, absent):
    cards = ichnos.cards.identify(archive, workers=1).cards.copy()
    cards.loc[cards["file"] == "5.png", ["status", *said]] = ["identified", *said.values()]
    records = pd.concat(occurrences(tally(cards), "the machine"))
    assert ("=1+1:2026-02-01:Rattus" in set(records["occurrenceID"])) == absent


def test_histories_follow_a_tunnel_and_leave_the_unknown_empty(made):
    histories = read_table(made / "out/histories.csv", ["species"])
    assert histories[histories["species"] == SHIP].drop(columns=["species", "site"]).to_numpy().tolist() == [
        ["<script>", "A", "1", "", ""],
        ["<script>", "A", "2", "", ""],
        ["<script>", "A", "3", "0", ""],
        ["=1+1", "A", "1", "1", "0"],
        ["=1+1", "A", "2", "0", "0"],
        ["=1+1", "B", "1", "", ""],
    ]
    assert read_table(made / "out/visits.csv", ["visit"])["visit"].tolist() == ["1", "1", "2"]


def test_an_export_keeps_to_the_last_runs_islands_and_spares_an_edited_file(archive, tmp_path):
    ichnos.cards.identify(archive, islands=["<script>"], workers=1)
    assert run("export", archive, "--out", tmp_path, "--format", "histories").exit_code == 0
    assert set(read_table(tmp_path / "visits.csv", ["visit"])["island"]) == {"<script>"}
    (tmp_path / "visits.csv").write_text("mine", encoding="utf-8")
    with pytest.raises(IchnosError, match="was edited"):
        ichnos.cards.export(archive, tmp_path)


def filled_in(path, **by_file):
    book = openpyxl.load_workbook(path)
    for _, file, _, *cells in book["Reviews"].iter_rows(min_row=2):
        for cell, value in zip(cells, by_file.get(file.value.removesuffix(".png"), ()), strict=False):
            cell.value = value
    book.save(path)
    return path


def test_reviews_go_out_and_come_back(archive, tmp_path):
    assert run("send-reviews", archive, "--out", tmp_path).exit_code == 0
    assert "torn.png" in (tmp_path / "pictures.html").read_text(encoding="utf-8")
    sheet = filled_in(tmp_path / "reviews.xlsx", torn=("kiore", "Hēmi"), lost=("rat or stoat",))

    taken = run("take-reviews", archive, sheet)
    assert taken.exit_code == 3
    assert re.search(r"Recorded 1 review.*reviews.xlsx, row \d.*certain", taken.output, re.DOTALL)
    found = ichnos.cards.identify(archive, workers=1)
    torn = found.cards.set_index("file").loc["torn.png"]
    assert torn[["final_species", "reviewed_by"]].tolist() == ["Rattus exulans", "Hēmi"]
    assert ichnos.cards.take_reviews(archive, sheet)[:2] == (0, 1)


def test_a_returning_sheet_does_not_overturn_a_later_review_unasked(archive, tmp_path):
    ichnos.cards.send_reviews(archive, tmp_path, workers=1)
    sheet = filled_in(tmp_path / "reviews.xlsx", torn=("blank",))
    ichnos.cards.review(archive, "torn.png", "stoat", by="Mere")
    (refusal,) = ichnos.cards.take_reviews(archive, sheet).refused
    assert "Mere has reviewed this card as Mustela erminea" in refusal.cause
    assert ichnos.cards.take_reviews(archive, sheet, replace=True).recorded == 1
