import pytest

from ichnos.storage.errors import IchnosError
from ichnos.storage.results import result_file, results_folder


def write(folder, **texts):
    with results_folder(folder) as draft:
        for name, text in texts.items():
            (draft / name).write_text(text)


def test_our_own_files_are_replaced(tmp_path):
    write(tmp_path, cards="first")
    write(tmp_path, cards="second")
    assert (tmp_path / "cards").read_text() == "second"


def test_an_edited_file_stops_every_write(tmp_path):
    write(tmp_path, cards="first", islands="first")
    (tmp_path / "islands").write_text("my notes")
    with pytest.raises(IchnosError, match="islands was edited"):
        write(tmp_path, cards="second", islands="second")
    assert [(tmp_path / name).read_text() for name in ("cards", "islands")] == ["first", "my notes"]


def test_a_persons_own_file_is_never_replaced(tmp_path):
    (tmp_path / "cards.csv").write_text("the field sheet")
    with pytest.raises(IchnosError, match="not written by Ichnos"), result_file(tmp_path / "cards.csv") as draft:
        draft.write_text("results")
    assert (tmp_path / "cards.csv").read_text() == "the field sheet"


def test_a_failure_leaves_nothing_half_written(tmp_path):
    with pytest.raises(ZeroDivisionError), results_folder(tmp_path) as draft:
        (draft / "cards").write_text("half")
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == []
