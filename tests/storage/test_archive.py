import json
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import REVIEWS
from ichnos.storage.errors import DamageError, IchnosError


def note(archive, card, text):
    archive.commit("review", {REVIEWS: [{"card_id": card, "note": text}]})


def notes(archive):
    return [(row["card_id"], row["note"]) for row in archive.snapshot().arrow(REVIEWS).to_pylist()]


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(st.sampled_from(["checkpoint", "look", *"abcde"]), max_size=14))
def test_the_catalogue_behaves_as_a_dict_does(steps):
    with tempfile.TemporaryDirectory() as folder:
        archive, expected = Archive(folder, create=True), {}
        for number, step in enumerate(steps):
            if step == "checkpoint":
                archive.snapshot().write_checkpoint()
            elif step == "look":
                assert notes(archive) == list(expected.items())
            else:
                note(archive, step, expected.setdefault(step, "") + str(number))
                expected[step] += str(number)
        assert notes(archive) == notes(Archive(folder)) == list(expected.items())


def test_racing_writers_lose_nothing(tmp_path):
    def write(writer):
        archive = Archive(tmp_path, create=True)
        for number in range(10):
            note(archive, f"{writer}{number}", "")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    assert len(notes(Archive(tmp_path))) == 40


def test_a_transaction_decides_again_when_another_writer_gets_in_first(tmp_path):
    archive, seen = Archive(tmp_path, create=True), []

    def decide(snapshot):
        seen.append(len(snapshot.frame(REVIEWS)))
        if len(seen) == 1:
            note(Archive(tmp_path), "theirs", "")
        return {REVIEWS: [{"card_id": "ours", "note": f"after {seen[-1]}"}]}

    archive.transact("review", decide)
    assert notes(archive) == [("theirs", ""), ("ours", "after 1")]


def test_a_snapshot_does_not_change(tmp_path):
    archive = Archive(tmp_path, create=True)
    note(archive, "a", "first")
    snapshot = archive.snapshot()
    note(archive, "a", "second")
    archive.snapshot().write_checkpoint()
    assert snapshot.rows(REVIEWS, ["a"])[0]["note"] == "first"
    assert [row["note"] for row in archive.snapshot().history(REVIEWS, ["a"])["a"]] == ["first", "second"]


def test_a_damaged_checkpoint_is_passed_over(tmp_path):
    archive = Archive(tmp_path, create=True)
    note(archive, "a", "kept")
    archive.snapshot().write_checkpoint()
    next(tmp_path.glob("catalogue/*/reviews.parquet")).write_bytes(b"PAR1")
    assert notes(Archive(tmp_path)) == [("a", "kept")]


def test_a_lost_log_entry_is_never_passed_over(tmp_path):
    archive = Archive(tmp_path, create=True)
    for card in "ab":
        note(archive, card, "")
    next(tmp_path.glob("log/*1/*")).unlink()
    with pytest.raises(DamageError, match="000000001"):
        Archive(tmp_path).snapshot()


def test_only_an_archive_opens_as_one(tmp_path):
    with pytest.raises(IchnosError, match="no archive"):
        Archive(tmp_path / "mistyped")
    (tmp_path / "scan.png").touch()
    with pytest.raises(IchnosError, match="other files"):
        Archive(tmp_path, create=True)
    with pytest.raises(IchnosError, match="is a file"):
        Archive(tmp_path / "scan.png", create=True)
    (tmp_path / "zarr.json").write_text(json.dumps({"attributes": {"ichnos_format": 2}}))
    with pytest.raises(IchnosError, match="newer Ichnos"):
        Archive(tmp_path)
