import dataclasses
import shutil

import pandas as pd
import pytest

import ichnos
from ichnos import cards
from ichnos.flows.cards import decisions, marks, readings
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import METHODS
from ichnos.kernels.cards.records import Adjustment, Reading, Verdict
from ichnos.kernels.cards.starter import starter_library
from ichnos.storage.archive import Archive


@pytest.fixture
def surveyed(archive, survey):
    cards.ingest(archive, survey.scans, sheet=survey.sheet)
    return archive


def another_library():
    parts = starter_library().parts
    return Library("another", {**parts, "default": parts["default"] | {"remark": "changed"}})


def test_each_island_gets_its_genus(surveyed, survey):
    found = cards.identify(surveyed)
    expected = survey.cards["species"].replace({"Rattus rattus": "Rattus", "none": ""})
    assert found.cards["species"].tolist() == expected.tolist()
    tracked = found.islands.query("tracked > 0").set_index(["island", "species"])["tracked"].to_dict()
    counts = expected.value_counts()
    assert tracked == {("Motu Iti", "Rattus"): counts["Rattus"], ("Motu Nui", "Mus musculus"): counts["Mus musculus"]}
    first = found.prints["card_id"].iloc[0]
    assert len(found.prints_of([first])[first]) == (found.prints["card_id"] == first).sum()


def test_only_what_is_missing_is_computed(surveyed, scan):
    assert [cards.identify(surveyed).readings.computed for _ in range(2)] == [12, 0]
    cards.ingest(surveyed, scan("new.png", 1))
    assert cards.identify(surveyed).readings.computed == 1
    cards.correct(surveyed, "new.png", island="Motu Roa")
    assert cards.identify(surveyed).readings.computed == 0
    cards.correct(surveyed, "new.png", dpi=600)
    assert cards.identify(surveyed).readings.computed == 1
    decisions.adjust(Archive(surveyed), "new.png", Adjustment(0, 0, 5, 5, 2), "Aroha")
    assert cards.identify(surveyed).readings.computed == 1


def test_a_new_library_reads_no_pixels_and_is_remembered(surveyed, monkeypatch):
    cards.identify(surveyed)
    monkeypatch.delattr(marks, "read_scan")
    assert cards.identify(surveyed, library=another_library()).readings.computed == 12
    assert cards.identify(surveyed).library.name == "another"
    assert cards.identify(surveyed, library="starter").readings.computed == 0
    assert cards.identify(surveyed).library.name == "starter"


def test_results_do_not_depend_on_shelves_or_order(surveyed, survey, tmp_path, monkeypatch):
    whole = cards.identify(surveyed)
    monkeypatch.setattr(readings, "CARDS_A_SHELF", 5)
    for files in (survey.cards["file"][7:], survey.cards["file"][:7]):
        survey.cards.drop(columns="species").loc[files.index].to_csv(tmp_path / "part.csv", index=False)
        cards.ingest(tmp_path / "other", [survey.scans / file for file in files], sheet=tmp_path / "part.csv")
    pieces = cards.identify(tmp_path / "other")
    for table in ("cards", "prints", "islands"):
        one, other = (getattr(found, table).drop(columns="ingest", errors="ignore") for found in (whole, pieces))
        pd.testing.assert_frame_equal(*(rows.sort_values(list(rows), ignore_index=True) for rows in (one, other)))


def test_a_damaged_stage_output_is_computed_again(surveyed):
    before = cards.identify(surveyed).prints
    for output in surveyed.glob("stages/*/*/*/*"):
        output.write_bytes(output.read_bytes()[:-9])
    pd.testing.assert_frame_equal(cards.identify(surveyed).prints, before)


def test_runs_can_be_limited(surveyed):
    assert set(cards.identify(surveyed, islands="motu iti").cards["island"]) == {"Motu Iti"}
    cards.correct(surveyed, "card0001.jpg", date="2027-01-01")
    assert cards.identify(surveyed, since="2026-12-01").cards["file"].tolist() == ["card0001.jpg"]
    assert len(cards.identify(surveyed, until="2026-11-14").cards) == 11
    with pytest.raises(ichnos.IchnosError, match="Motu Iti, Motu Nui"):
        cards.identify(surveyed, islands="Atlantis")


def test_withdrawn_cards_come_back_when_restored(surveyed):
    cards.withdraw(surveyed, "card0002.jpg")
    assert "card0002.jpg" not in cards.identify(surveyed).cards["file"].tolist()
    cards.restore(surveyed, "card0002.jpg")
    assert len(cards.identify(surveyed).cards) == 12


def test_a_review_outranks_the_sheet_which_outranks_the_machine(surveyed):
    def last_card():
        return cards.identify(surveyed).cards.iloc[-1]

    machine = last_card()["species"]
    cards.correct(surveyed, "card0012.jpg", species="hedgehog")
    assert last_card()["final_species"] == "Erinaceus europaeus"
    cards.review(surveyed, "card0012.jpg", "stoat", by="Aroha")
    assert last_card()[["species", "final_species", "reviewed_by"]].tolist() == [machine, "Mustela erminea", "Aroha"]
    cards.review(surveyed, "card0012.jpg", None)
    assert last_card()["final_species"] == "Erinaceus europaeus"


def test_undo_puts_back_the_earlier_decision(surveyed):
    opened = Archive(surveyed)
    steps = [
        decisions.review_cards(opened, [decisions.Review("card0001.jpg", name)], "Aroha")
        for name in ("weasel", "blank")
    ]
    for expected in ("Mustela nivalis", ""):
        decisions.undo(opened, steps.pop())
        assert cards.list_cards(surveyed)["reviewed_species"][0] == expected


def test_a_prints_review_follows_it_to_another_library(surveyed):
    one = cards.identify(surveyed).prints.iloc[0]
    decisions.review_print(Archive(surveyed), one.card_id, (one.x_mm + 0.3, one.y_mm), "kiore", "left hind", "Aroha")
    reviewed = cards.identify(surveyed, library=another_library()).prints.query("reviewed_species != ''")
    assert reviewed[["x_mm", "reviewed_species"]].to_numpy().tolist() == [[one.x_mm, "Rattus exulans"]]


def test_diff_puts_a_new_detection_first(surveyed, monkeypatch):
    cards.identify(surveyed)
    cards.identify(surveyed)
    assert cards.diff(surveyed).cards.empty and cards.diff(surveyed).islands.empty

    def misread(some, library):
        verdicts = [reading.verdict for reading in honest.read(some, library)]
        verdicts[-1] = Verdict("identified", ("Rattus",), 1, False, "")
        verdicts[next(n for n, verdict in enumerate(verdicts) if verdict.species)] = Verdict("blank", (), 1, False, "")
        return [Reading(verdict, ()) for verdict in verdicts]

    honest = METHODS["default"]
    monkeypatch.setitem(METHODS, "default", dataclasses.replace(honest, read=misread))
    cards.identify(surveyed, library=another_library())
    difference = cards.diff(surveyed)
    assert difference.islands.loc[0, ["change", "island", "species"]].tolist() == [
        "new to the island",
        "Motu Nui",
        "Rattus",
    ]
    assert difference.cards["change"].tolist() == ["new detection", "detection gone"]
    assert difference.cards["file"][0] == "card0012.jpg"


def test_pruning_spares_what_kept_runs_use(surveyed, monkeypatch):
    cards.identify(surveyed)
    cards.identify(surveyed, library=another_library())
    assert ichnos.prune(surveyed).files == 0
    assert ichnos.prune(surveyed, keep_last=1, dry_run=True).files == 1
    assert ichnos.runs(surveyed).index.tolist() == [1, 2]
    assert ichnos.prune(surveyed, keep_last=1).runs_forgotten == [1]
    monkeypatch.delattr(marks, "read_scan")
    assert cards.identify(surveyed).readings.computed == 0
    assert cards.identify(surveyed, library="starter").readings.computed == 12
    assert ichnos.verify(surveyed).damaged == []


def test_pruning_removes_only_long_abandoned_batches(surveyed, monkeypatch):
    shutil.copytree(next(surveyed.glob("scans/*")), surveyed / "scans" / "abandoned")
    assert ichnos.prune(surveyed).files == 0
    monkeypatch.setattr("ichnos.flows.prune._ABANDONED_AFTER_S", -1)
    assert ichnos.prune(surveyed).files == 3
    assert ichnos.verify(surveyed).damaged == []
