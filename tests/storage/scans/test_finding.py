import unicodedata

import pytest

from ichnos.storage.errors import InputError
from ichnos.storage.scans import find_scans


def folder_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def names(*paths):
    return [scan.name for scan in find_scans(paths)]


def test_litter_and_sheets_are_passed_over(tmp_path):
    litter = ["._A01.jpg", "Thumbs.db", ".DS_Store", "~$cards.xlsx", "cards.csv"]
    folder_of(tmp_path, "A01.JPG", "__MACOSX/A01.jpg", ".thumbnails/A01.png", *litter)
    assert names(tmp_path) == ["A01.JPG"]
    assert names(*(tmp_path / name for name in ["A01.JPG", *litter])) == ["A01.JPG"]


def test_a_picture_in_a_format_that_is_not_read_is_still_listed(tmp_path):
    assert names(folder_of(tmp_path, "IMG_1.HEIC")) == ["IMG_1.HEIC"]


def test_names_stay_intact_and_composed(tmp_path):
    name = "Line A+B (2024) [old]/Ōkārito_wētā.png"
    (scan,) = find_scans([folder_of(tmp_path, unicodedata.normalize("NFD", name))])
    assert scan.name == name
    assert scan.path.exists()


def test_one_name_in_two_folders_is_two_scans(tmp_path):
    both = ["IslandA/scan001.png", "IslandB/scan001.png"]
    folder_of(tmp_path, *both)
    assert names(tmp_path) == names(tmp_path / "IslandB", tmp_path / "IslandA") == both


def test_a_file_given_twice_is_listed_once(tmp_path):
    folder_of(tmp_path, "a/1.png")
    assert names(tmp_path / "a/1.png", tmp_path, tmp_path) == ["a/1.png"]


def test_a_path_that_is_not_there_is_named(tmp_path):
    with pytest.raises(InputError, match="scnas"):
        find_scans([tmp_path / "scnas"])
