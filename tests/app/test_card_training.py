import shutil

import pandas as pd
import pytest

from ichnos import cards
from ichnos.flows.cards.decisions import review_print
from ichnos.flows.cards.libraries import choose_library
from ichnos.simulate.cards import CLEAN, simulate_card
from ichnos.simulate.survey import write_reference
from ichnos.storage.archive import Archive
from ichnos.storage.errors import IchnosError
from ichnos.storage.libraries import read_library

SPECIES = ["Mus musculus", "Rattus norvegicus"]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """Four cards each of two species and of blanks. Cards 1 and 2 are one tunnel's halves; two islands have all."""
    known = write_reference(tmp_path_factory.mktemp("known"), [*SPECIES, "none"], cards_each=4, style=CLEAN)
    places = {"island": ["East", "East", "West", "West"] * 3, "line": "A", "tunnel": [1, *range(1, 12)]}
    known.cards.assign(**places).to_csv(known.sheet, index=False)
    cards.ingest(known.sheet.with_name("archive"), known.scans, sheet=known.sheet, reference=True)
    cards.train(known.sheet.with_name("archive"), known.sheet.with_name("first.json"))
    return known


@pytest.fixture
def trained(reference, archive):
    return shutil.copytree(reference.sheet.with_name("archive"), archive)


def add(archive, species, seeds):
    made = [simulate_card([species], seed, CLEAN) for seed in seeds]
    for seed, card in zip(seeds, made, strict=True):
        card.save(archive.with_name("new") / f"new{seed}.png")
    cards.ingest(archive, archive.with_name("new"))
    return made


def test_one_library_serves_both_methods_and_the_archive_remembers_it(cli, trained, reference, tmp_path):
    ran = cli("cards", "train", trained, "--out", tmp_path / "again.json")
    library = read_library(tmp_path / "again.json")
    assert ran.status == 0
    assert "12 cards of known species" in ran.output
    assert "Rattus norvegicus needs more cards" in ran.output
    assert library == read_library(reference.sheet.with_name("first.json"))

    add(trained, "Rattus norvegicus", [50])
    for method in ("default", "paper"):
        found = cards.identify(trained, method=method)
        assert found.library == library
        assert found.cards.set_index("file").loc["new50.png", "species"] == "Rattus norvegicus"


def test_a_review_outranks_the_sheet_in_training(trained):
    add(trained, "Mustela erminea", [50, 51, 52])
    for seed in (50, 51, 52):
        cards.review(trained, f"new{seed}.png", "stoat")
    cards.review(trained, "known0001.jpg", "unreadable")
    done = cards.train(trained)
    assert done.known == 14
    assert dict(done.separation[["species", "cards"]].to_numpy()) == {
        "Mus musculus": 3,
        "Mustela erminea": 3,
        "Rattus norvegicus": 4,
    }


def test_updating_grows_the_last_library_from_unlabelled_cards(trained):
    before = choose_library(Archive(trained))
    add(trained, "Rattus norvegicus", range(50, 56))
    done = cards.train(trained, update=True)
    assert (done.base, done.known) == (before, 0)
    assert len(done.library.part("paper")["templates"]) > len(before.part("paper")["templates"])
    assert choose_library(Archive(trained)) == done.library


@pytest.mark.parametrize("start", ["first.json", "starter"])
def test_an_archive_with_no_known_card_can_update_a_library_from_elsewhere(cli, reference, archive, tmp_path, start):
    add(archive, "Mus musculus", [50, 51])
    library = start if start == "starter" else reference.sheet.with_name(start)
    ran = cli("cards", "train", archive, "--update", "--library", library, "--out", tmp_path / "new.json")
    assert ran.status == 0
    assert "the sure prints of 2 cards" in ran.output
    assert set(cards.identify(archive).cards["species"]) == {"Mus musculus"}


def test_only_promoted_prints_are_promoted(trained):
    (card,) = add(trained, "Rattus norvegicus", [50])
    first, second, *_ = (each for each in card.prints if each.whole)
    review_print(Archive(trained), "new50.png", first[2:4], first.species, first.foot, "Mere")
    with pytest.raises(IchnosError, match="No print has been promoted"):
        cards.promote(trained)
    review_print(Archive(trained), "new50.png", second[2:4], second.species, second.foot, "Mere", template=True)
    done = cards.promote(trained)
    assert [each["foot"] for each in done.library.part("paper")["templates"] if each["confirmed"]] == [second.foot]
    assert done.library.part("default") != done.base.part("default")
    assert cards.promote(trained).library.part("paper") == done.library.part("paper")


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_without_known_cards_there_is_a_clear_error(cli, archive, tmp_path, command):
    add(archive, "Mus musculus", [1])
    ran = cli("cards", command, archive, "--out", tmp_path / "out")
    assert ran.status == 1
    assert "`species` column" in ran.output


def test_training_never_overwrites_someones_file(trained, tmp_path):
    (tmp_path / "notes.json").write_text("mine")
    with pytest.raises(IchnosError, match="not written by Ichnos"):
        cards.train(trained, tmp_path / "notes.json", update=True)
    assert (tmp_path / "notes.json").read_text() == "mine"


@pytest.mark.parametrize("method", ["default", "paper"])
def test_evaluation_writes_its_tables_and_keeps_a_tunnels_halves_together(cli, trained, tmp_path, method):
    assert cli("cards", "evaluate", trained, "--out", tmp_path / "out", "--method", method, "--folds", 3).status == 0
    table, confusion, held = (
        pd.read_csv(tmp_path / "out" / f"{name}.csv") for name in ("table1", "confusion", "cards")
    )
    assert list(table["species"]) == SPECIES
    assert table["true_positive_pct"].min() > 60
    assert list(confusion.set_index("known_species").sum(axis="columns")) == [4, 4, 4]
    assert held["fold"][0] == held["fold"][1]
    assert "Calibration of prints" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_held_out_island_teaches_nothing_about_itself(trained):
    for name in ("known0007.jpg", "known0008.jpg"):
        cards.review(trained, name, "kiore")
    done = cards.evaluate(trained, method="paper", hold_out="island")
    assert list(done.cards.groupby("island")["fold"].nunique()) == [1, 1]
    assert "Rattus exulans" not in set(done.prints.query("island == 'West'")["species"])
    assert any("Rattus exulans is known from one island only" in note for note in done.notes)


def test_templates_go_out_as_xml_and_come_back(cli, trained, tmp_path):
    before = choose_library(Archive(trained))
    assert cli("cards", "export-templates", trained, "--out", tmp_path / "rats.xml").status == 0
    assert cli("cards", "import-templates", trained, tmp_path / "rats.xml", "--out", tmp_path / "new.json").status == 0
    assert read_library(tmp_path / "new.json") == before
    assert cards.import_templates(trained, tmp_path / "rats.xml", library="starter").part("paper") == before.part(
        "paper"
    )
