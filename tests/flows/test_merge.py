import shutil

import pytest

import ichnos
from ichnos import cards, gpr
from ichnos.simulate import beach


@pytest.fixture
def laptop(tmp_path, scan):
    cards.ingest(tmp_path / "laptop", [scan("a.png", 1), scan("b.png", 2)], survey="spring")
    cards.review(tmp_path / "laptop", "a.png", "kiore", by="Aroha")
    return tmp_path / "laptop"


def reviews(archive):
    return cards.list_cards(archive).set_index("file")["reviewed_species"].to_dict()


def test_cards_and_decisions_arrive_once(archive, laptop, scan):
    cards.ingest(archive, scan("national/c.png", 3))
    assert ichnos.merge(archive, laptop).added == {"cards": 2, "reviews": 1}
    again = ichnos.merge(archive, laptop)
    assert not (again.added or again.updated or again.conflicts)
    shutil.rmtree(laptop)
    assert ichnos.verify(archive).damaged == []
    assert reviews(archive) == {"c.png": "", "a.png": "Rattus exulans", "b.png": ""}
    assert cards.open_scan(archive, "b.png").shape == (642, 558)


def test_whichever_side_moved_on_wins(archive, laptop):
    ichnos.merge(archive, laptop)
    cards.review(laptop, "a.png", "ship rat")
    cards.correct(archive, "b.png", island="Motu Iti")
    merged = ichnos.merge(archive, laptop)
    assert (merged.updated, merged.conflicts) == ({"reviews": 1}, [])
    assert reviews(archive)["a.png"] == "Rattus rattus"
    assert cards.list_cards(archive)["island"].tolist() == ["", "Motu Iti"]


def test_a_change_of_mind_back_to_the_first_verdict_arrives(archive, laptop):
    for verdict in ("ship rat", "kiore"):
        ichnos.merge(archive, laptop)
        cards.review(laptop, "a.png", verdict)
    assert ichnos.merge(archive, laptop).conflicts == []
    assert reviews(archive)["a.png"] == "Rattus exulans"


def test_changes_on_both_sides_are_listed_and_left(archive, laptop):
    ichnos.merge(archive, laptop)
    cards.review(laptop, "a.png", "ship rat")
    cards.review(archive, "a.png", "mouse")
    for _ in range(2):
        (conflict,) = ichnos.merge(archive, laptop).conflicts
        assert "a.png" in conflict.file and "'Mus musculus' here and 'Rattus rattus' there" in conflict.cause
    assert reviews(archive)["a.png"] == "Mus musculus"


def test_a_scan_that_both_ingested_is_one_card_whatever_its_id(archive, laptop, scan):
    cards.ingest(archive, scan("national/a.png", 1, dpi=None), survey="spring")
    cards.ingest(archive, scan("national/a.png", 1), survey="spring")
    merged = ichnos.merge(archive, laptop)
    assert (merged.added["cards"], merged.conflicts) == (1, [])
    assert reviews(archive) == {"a.png": "Rattus exulans", "b.png": ""}


def test_damaged_scans_stay_behind_and_are_listed(archive, laptop):
    for shard in laptop.glob("scans/*/grey/c*"):
        shard.unlink()
    assert len(ichnos.merge(archive, laptop).conflicts) == 2
    assert cards.list_cards(archive).empty


def test_another_beachs_grid_of_the_same_name_is_never_mixed_in(archive, tmp_path):
    for seed in (1, 2):
        beach.write_survey(tmp_path / f"beach{seed}", grids=1, seed=seed)
        sheets = (tmp_path / f"beach{seed}" / name for name in ("lines.csv", "digs.csv"))
        gpr.ingest(tmp_path / f"laptop{seed}", *sheets)
    assert ichnos.merge(archive, tmp_path / "laptop1").added["lines"] == 18
    merged = ichnos.merge(archive, tmp_path / "laptop2")
    assert [conflict.file for conflict in merged.conflicts] == ["grid G01"] and not merged.added
    assert len(gpr.digs(archive)) == len(gpr.digs(tmp_path / "laptop1")) > 0
