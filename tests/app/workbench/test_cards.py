import io
import re
import subprocess
import sys
import unicodedata
import zipfile

import pandas as pd
import pytest

import ichnos
from ichnos.workbench.cards import results


def queue(client):
    return client.ask("/cards/api/list").json["cards"]


def card(client, card_id):
    return client.ask(f"/cards/api/card/{card_id}").json


def ids_of(archive, survey, species):
    files = survey.cards.loc[survey.cards["species"] == species, "file"]
    return ichnos.cards.list_cards(archive).set_index("file").loc[files, "card_id"].tolist()


def tracked_on(page):
    """{(island, species): (tracked, unresolved, missing, index)}, from the tables of a page."""
    counts = {}
    for island, table in re.findall(r'<section class="island".*?<h3>(.*?)</h3>(.*?)</section>', page, re.DOTALL):
        for species, row in re.findall(r'<i class="latin">(.*?)</i>(.*?)</tr>', table, re.DOTALL):
            counts[island, species] = tuple(float(cell) for cell in re.findall(r'"num">([\d.]+)', row)[:4])
    return counts


def tracked_in(table):
    figures = table.set_index(["island", "species"])[["tracked", "unresolved", "missing", "index_pct"]]
    return {key: tuple(row) for key, row in figures.iterrows()}


def download(client, export):
    return io.BytesIO(client.ask(client.run("/cards/api/export", export=export)["download"]).content)


def test_screen_report_csv_and_workbook_agree_with_the_reviews(serve, identified, survey, tmp_path):
    client = serve(identified).client
    listed = ichnos.cards.list_cards(identified)
    verdicts = ["kiore", "kiore;stoat", "blank", "rat", "unreadable", "blank"]  # line A, then line B
    for card_id, verdict in zip(listed.loc[listed["island"] == "Motu Nui", "card_id"], verdicts, strict=True):
        assert client.post(f"/cards/api/card/{card_id}/verdict", verdict=verdict).status == 200

    screen = tracked_on(client.ask("/cards/").text)
    assert screen["Motu Nui", "Rattus"] == (3, 0, 1, 58.33)  # the mean of 2 in 3 and 1 in 2
    assert screen["Motu Nui", "Rattus exulans"][:3] == (2, 1, 1)
    assert screen["Motu Nui", "Mus musculus"][0] == 0
    assert tracked_on(download(client, "report").read().decode()) == screen
    assert tracked_in(pd.read_excel(download(client, "workbook"), "Islands", engine="openpyxl")) == screen
    with zipfile.ZipFile(download(client, "tables")) as tables:
        assert tracked_in(pd.read_csv(io.BytesIO(tables.read("islands.csv")))) == screen
        assert not [name for name in tables.namelist() if name.startswith(".")]
    assert tracked_in(ichnos.cards.identify(identified, workers=1).islands) == screen


def test_killing_the_server_loses_no_acknowledged_decision(identified, connect, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    card_ids = ichnos.cards.list_cards(identified)["card_id"].tolist()
    command = [sys.executable, "-m", "ichnos", "serve", str(identified), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = connect(next(int(at[1]) for line in server.stdout if (at := re.search(r":(\d+)/\?token", line))))
            for card_id in card_ids:
                assert client.post(f"/cards/api/card/{card_id}/verdict", verdict="weasel").status == 200
        finally:
            server.kill()
    reviewed = ichnos.cards.list_cards(identified)
    assert set(zip(reviewed["reviewed_species"], reviewed["reviewed_by"], strict=True)) == {("Mustela nivalis", "Hēmi")}
    assert pd.to_datetime(reviewed["reviewed_at"]).notna().all()


def test_a_corrected_print_reaches_its_card_and_the_tally_and_is_undone_with_them(serve, identified, survey):
    client, card_id = serve(identified).client, ids_of(identified, survey, "Mus musculus")[0]
    before, tally = card(client, card_id), tracked_on(client.ask("/cards/").text)
    place = {axis: before["scan"]["prints"][0][axis] for axis in "xy"}
    undo = client.post(f"/cards/api/card/{card_id}/print", species="ship rat", foot="left hind", **place).json

    after = card(client, card_id)
    assert after["verdict"] == "Mus musculus;Rattus rattus"
    assert (after["scan"]["prints"][0]["species"], after["review"]["by"]) == ("Rattus rattus", "Hēmi")
    page = client.ask("/cards/").text
    assert tracked_on(page)["Motu Nui", "Rattus rattus"][0] == 1
    assert "First detection of ship rat on Motu Nui" in page

    assert client.post("/cards/api/undo", **undo).status == 200
    assert (card(client, card_id), tracked_on(client.ask("/cards/").text)) == (before, tally)


def test_undo_never_overturns_a_later_decision(serve, identified):
    client = serve(identified).client
    card_id = queue(client)[0]
    undo = client.post(f"/cards/api/card/{card_id}/verdict", verdict="blank").json
    ichnos.cards.review(identified, card_id, "stoat", by="Mere")
    assert "decided differently since" in client.post("/cards/api/undo", **undo).json["error"]
    assert card(client, card_id)["verdict"] == "Mustela erminea"


def test_what_a_command_changes_meanwhile_shows_up(serve, identified, survey, scan):
    client = serve(identified).client
    assert queue(client) == (found := ichnos.cards.identify(identified)).cards["card_id"][found.tally.queue].tolist()
    ichnos.cards.withdraw(identified, first := queue(client)[0])
    assert first not in queue(client)
    ichnos.cards.ingest(identified, scan("latecomer.png", 1), survey="Spring", workers=1)
    found = client.ask("/cards/find?words=LATE+spring").text
    assert "latecomer.png" in found and "card0001" not in found


def test_much_new_work_waits_for_a_run_with_a_progress_bar(serve, identified, scan, monkeypatch):
    monkeypatch.setattr(results, "CARDS_A_SHELF", 0)
    monkeypatch.setattr(results, "_SECONDS_A_PAGE_MAY_WAIT", 0)
    client = serve(identified).client
    ichnos.cards.ingest(identified, scan("latecomer.png", 1), workers=1)
    assert "13 cards to identify" in client.ask("/cards/").text
    assert client.run("/cards/api/run")["message"].startswith("Identified 13 cards")
    assert "Motu Iti" in client.ask("/cards/").text


def test_files_as_people_have_them_fare_as_on_the_command_line(serve, archive, scan, tmp_path):
    macron = unicodedata.normalize("NFD", "Ōkārito_wētā.png")
    names = ["IslandA/scan001.png", "IslandB/scan001.png", f"Line A+B (2024) [old]/{macron}", "no row.png"]
    folder = [scan(f"season/{name}", seed) for seed, name in enumerate(names)][-1].parent
    scan("season/no dpi.png", 9, dpi=None)
    for name in ("._A01.jpg", "Thumbs.db", ".DS_Store", "~$cards.xlsx", "text.jpg"):
        (folder / name).write_text("litter")
    rows = ["File;ISLAND ", *(f"{name};<script>" for name in names[:2]), "Ōkārito_wētā.png;=1+1", "lost.png;=1+1"]
    (sheet := tmp_path / "cards.csv").write_text("\n".join(rows), encoding="utf-8-sig")
    files = {f"scans/{path.relative_to(tmp_path).as_posix()}": path for path in folder.rglob("*") if path.is_file()}
    files = {name: path.read_bytes() for name, path in (files | {"sheet/cards.csv": sheet}).items()}

    client = serve(archive).client
    outcome = client.run("/cards/api/add", upload=client.upload(files))
    expected = ichnos.cards.ingest(tmp_path / "by command", folder, sheet=sheet, workers=1)
    assert outcome["message"] == "Added 4 cards."
    assert (outcome["notes"], outcome["refused"]) == (expected.notes, [list(each) for each in expected.refused])
    assert {"no dpi.png", "text.jpg"} <= {file for file, _ in outcome["refused"]}
    ours, theirs = (ichnos.cards.list_cards(each)[["file", "island"]] for each in (archive, tmp_path / "by command"))
    assert ours.equals(theirs) and "Line A+B (2024) [old]/Ōkārito_wētā.png" in ours["file"].tolist()

    again = client.run("/cards/api/add", upload=client.upload(files), dpi="300")
    assert again["message"].startswith("Added 1 card; 4 already there")
    client.run("/cards/api/run")
    for path in ("/cards/", "/cards/find"):
        assert "&lt;script&gt;" in (page := client.ask(path).text) and "<script>" not in page
    assert all(card(client, card_id)["name"] for card_id in ichnos.cards.list_cards(archive)["card_id"])


def test_a_bad_sheet_is_named_as_its_owner_knows_it(serve, archive, scan):
    client = serve(archive).client
    files = {"scans/a.png": scan("a.png", 1).read_bytes(), "sheet/May.csv": b"file,date\na.png,03/04/2024"}
    outcome = client.run("/cards/api/add", upload=client.upload(files))
    assert outcome["failed"] and outcome["message"].startswith("May.csv") and "row 2" in outcome["message"]


def test_bad_requests_get_messages_and_change_nothing(serve, identified):
    client = serve(identified).client
    version, card_id = client.ask("/api/state").json["version"], queue(client)[0]
    for path, fields, words in (
        (f"card/{card_id}/verdict", {"verdict": "rat?"}, "must be certain"),
        (f"card/{card_id}/verdict", {"verdict": 7}, "must be text"),
        ("card/nobody/verdict", {"verdict": "rat"}, "No card has"),
        (f"card/{card_id}/print", {"species": "rat", "foot": "left fore", "x": "NaN", "y": 1}, "must be a number"),
        (f"card/{card_id}/area", {}, "Give the"),
        ("run", {"library": "../elsewhere.json"}, "Choose a library"),
        ("export", {"export": "poem"}, "no export"),
    ):
        reply = client.post(f"/cards/api/{path}", **fields)
        assert reply.status == 400 and words in reply.json["error"]
    assert client.ask("/api/state").json["version"] == version


@pytest.mark.parametrize("page", ["", "review", "find", "export"])
def test_an_empty_archive_leads_to_adding_scans(serve, archive, page):
    assert serve(archive).client.ask(f"/cards/{page}").headers["Location"] == "/cards/add"


def test_an_experts_sheet_goes_out_and_comes_back(serve, identified):
    client = serve(identified).client
    with zipfile.ZipFile(download(client, "reviews")) as pack:
        (name,) = (name for name in pack.namelist() if name.endswith(".xlsx"))
        sheet = pd.read_excel(io.BytesIO(pack.read(name)), engine="openpyxl").head(1).assign(verdict="ferret")
    upload = client.upload({"sheet/back.csv": sheet.to_csv(index=False).encode()})
    assert client.run("/cards/api/take-reviews", upload=upload)["message"] == "Recorded 1 review."
    assert card(client, sheet["card_id"][0])["verdict"] == "Mustela furo"
