import unicodedata

import pandas as pd
import pytest

from ichnos.storage.errors import InputError
from ichnos.storage.sheets import one_spelling, rows_of_files

NAME = "Line A+B (2024) [old]/Ōkārito_wētā.png"


def matched(files, names, folder="/field/scans", **columns):
    sheet = pd.DataFrame({"row": range(2, len(files) + 2), "file": files, "page": None, "extra": "", **columns})
    return rows_of_files(sheet.astype({"page": "Int64"}), names, [f"{folder}/{name}" for name in names])


@pytest.mark.parametrize(
    "written",
    [
        NAME,
        unicodedata.normalize("NFD", NAME),
        NAME.upper().replace("/", "\\"),
        "Ōkārito_wētā.png",
        "Ōkārito_wētā",
        f"./{NAME}",
        f"scans/{NAME}",
        f"C:/Users/ranger/scans/{NAME}",
    ],
)
def test_a_row_finds_its_scan(written):
    assert matched(["lost.png", "", written], ["other.png", NAME]) == [{}, {0: 2}]


def test_a_bare_name_that_could_be_two_scans_is_refused():
    with pytest.raises(InputError, match=r"Row 2.*'A/1\.png' or 'B/1\.png'"):
        matched(["1.png"], ["A/1.png", "B/1.png"])


def test_the_whole_name_comes_before_a_looser_one():
    assert matched(["1.png", "A.png"], ["1.png", "B/1.png", "a.png", "A.png"]) == [{0: 0}, {}, {}, {0: 1}]


def test_another_islands_row_is_not_taken():
    assert matched(["A/1.png", "B/1.png", "B/2.png", "D:/B/3.png"], ["1.png", "2.png", "3.png"], "/A") == [
        {0: 0},
        {},
        {},
    ]


def test_pages_have_rows_of_their_own():
    assert matched(["a.pdf"] * 3, ["a.pdf"], page=[2, None, 1]) == [{2: 0, 0: 1, 1: 2}]


def test_two_rows_for_one_card_must_agree():
    assert matched(["a.png", "A.PNG"], ["a.png"], tunnel=["1", "1"]) == [{0: 0}]
    with pytest.raises(InputError, match=r"Rows 2 and 3.*differ in tunnel"):
        matched(["a.png", "a.png"], ["a.png"], tunnel=["1", "2"])


def test_one_spelling_prefers_the_known_and_then_the_careful():
    names = pd.Series(["motu iti ", "MOTU ITI", "Motu  Iti", "Okarito", "Ōkārito", "01", "1", "Motu Nui"])
    assert one_spelling(names).tolist() == ["Motu Iti"] * 3 + ["Ōkārito"] * 2 + ["1", "1", "Motu Nui"]
    assert one_spelling(names[::-1]).sort_index().equals(one_spelling(names))
    assert one_spelling(names, known=["MOTU ITI"])[0] == "MOTU ITI"
