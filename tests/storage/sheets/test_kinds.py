import json
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ichnos.storage.errors import InputError
from ichnos.storage.sheets import read_cards_sheet, read_digs_sheet, read_lines_sheet, rows, table

CLEAN = """file,island,tunnel,date,disturbed,species,dpi,latitude
a.png,Motu Iti,1,2024-04-03,no,Rattus rattus,1200,-36.5
b/c.png,Motu Iti,2,2024-04-13,yes,none,300,-36.125
"""


@pytest.fixture
def csv(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return tmp_path / "sheet.csv"

    return write


@pytest.fixture
def xlsx(tmp_path):
    def write(*rows, then=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        then(book.active)
        book.save(tmp_path / "sheet.xlsx")
        return tmp_path / "sheet.xlsx"

    return write


def assert_clean(cards):
    expected = {
        "file": ["a.png", "b/c.png"],
        "island": ["Motu Iti", "Motu Iti"],
        "tunnel": ["1", "2"],
        "date": [pd.Timestamp(2024, 4, 3), pd.Timestamp(2024, 4, 13)],
        "disturbed": [False, True],
        "known_species": ["Rattus rattus", "none"],
        "dpi": [1200, 300],
        "latitude": [-36.5, -36.125],
    }
    assert cards[list(expected)].to_dict("list") == expected


HABITS = {
    "clean": CLEAN,
    "byte-order mark and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("36.", "36,").replace("1200", "1.200"),
    "tabs": CLEAN.replace(",", "\t"),
    "title and empty rows": "Island survey, April\n\n" + CLEAN.replace("\nb/", "\n,,,\n\nb/") + ",,,,,,,\n",
    "headings": CLEAN.replace("file,island,tunnel", "File name,ISLAND ,Tunnel No"),
    "totals and repeated header": CLEAN + CLEAN.splitlines()[0] + "\nTotal,,3,,,,1500,\n",
    "units and a fence": "```\n" + CLEAN.replace("\na.", "\n,,-,yyyy-mm-dd,y/n,,dpi,deg\na.") + "```\n",
    "spelling": CLEAN.replace("c.png,Motu Iti", "c.png,motu\u00a0iti ").replace("Rattus rattus", "Ship Rat"),
    "backslashes": CLEAN.replace("/", "\\"),
    "day first": CLEAN.replace("2024-04-03", "03/04/2024").replace("2024-04-13", "13/04/2024"),
    "month first": CLEAN.replace("2024-04-03", "4/3/24").replace("2024-04-13", "4/13/24 9:30 AM"),
    "named months": CLEAN.replace("2024-04-03", "3-Apr-24").replace("2024-04-13", '"Sat, April 13th, 2024"'),
    "serial and stamp": CLEAN.replace("2024-04-03", "45385").replace("2024-04-13", "2024-04-13T23:30:00+12:00"),
    "numbers": CLEAN.replace("1200", '"1,200"').replace("300", "300 dpi").replace(",1,2", ",1.0,2"),
    "degrees": CLEAN.replace("-36.5", "36.5° S").replace("-36.125", "S 36°07′30″"),
}


@pytest.mark.parametrize("habit", HABITS)
def test_habits_of_csv_give_the_clean_sheet(csv, habit):
    assert_clean(read_cards_sheet(csv(HABITS[habit])))


def test_a_workbook_with_a_title_merged_cells_and_a_cover_gives_the_clean_sheet(xlsx):
    def arrange(sheet):
        sheet.merge_cells("C4:C5")
        sheet.parent.create_sheet("Cover", 0).append(["Tracking cards"])

    cards = read_cards_sheet(
        xlsx(
            [],
            [None, "April round"],
            [None, *CLEAN.splitlines()[0].split(",")],
            [None, "a.png", "Motu Iti", 1, date(2024, 4, 3), False, "Rat - Ship", 1200, -36.5],
            [None, "b/c.png", None, 2.0, "13 April 2024", True, "blank", "300", "-36,125"],
            then=arrange,
        )
    )
    assert_clean(cards)
    assert cards["row"].tolist() == [4, 5]


def test_other_columns_are_kept_and_absent_ones_are_empty(csv):
    cards = read_cards_sheet(csv('file,Bait,species,island\na.png,"007, ""nuts""",,=1+1\n,,?,<script>\n'))
    assert json.loads(cards["extra"][0]) == {"Bait": '007, "nuts"'}
    assert cards[["file", "island", "known_species", "line"]].to_numpy().tolist() == [
        ["a.png", "=1+1", "", ""],
        ["", "<script>", "", ""],
    ]
    assert cards[["page", "date", "dpi"]].isna().all(axis=None)
    assert cards.attrs["columns"] == ["file", "island", "known_species", "extra"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,date\n\na,03/04/2024", "row 3, column 'date'.*4 March or 3 April"),
        ("file,date\na,13/04/2024\nb,04/14/2024", "row 2.*some with the month first"),
        ("file,date\na,April 2024", "row 2.*not a whole date"),
        ("file,date\na,2024-02-30", "row 2.*not a whole date"),
        ("file,tunnel\na,1\nb,01-Oct", "row 3, column 'tunnel'.*1-10"),
        ("file,line\na,10/01/2024", "row 2.*is a date"),
        ("file,species\na,rat?", "row 2.*certain"),
        ("file,latitude\na,175.2", "row 2.*-90 to 90"),
        ("file,latitude\na,36.5-", "row 2.*not a number"),
        ("file,page\na,1.5", "row 2.*whole number"),
        ("file,disturbed\na,a bit", "row 2.*yes or no"),
        ("file,island\na,#REF!", "row 2.*error"),
        ("file,island\na,Motu\nb,ditto", "row 3.*every row"),
        ("file,island\na,Motu, Iti", "row 2 has more cells"),
        ('file,island\na,"Motu\nb,Nui\n', "line 2.*not closed"),
        ("file,Island,island\na,b,c", "could each be 'island'"),
        ("card,island\na,b", "no column is headed 'file'. Row 1 has 'card', 'island'"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_one_way_names_its_row_and_cause(csv, text, message):
    with pytest.raises(InputError, match=f"^sheet.csv: .*{message}"):
        read_cards_sheet(csv(text))


def test_a_survey_named_by_a_date_survives_a_spreadsheet(csv):
    cards = read_cards_sheet(csv("file,survey\na,14/06/2026\nb,2026-06-14\nc,June 2026\nd,03/04/2026"))
    assert cards["survey"].tolist() == ["2026-06-14", "2026-06-14", "June 2026", "03/04/2026"]


def test_a_row_that_names_a_file_is_no_remark(csv):
    cards = read_cards_sheet(csv("comment,file\nNote: wet,a.png\nNote: all lines run twice,"))
    assert cards["file"].tolist() == ["a.png"]
    assert "Row 3" in cards.attrs["notes"][0]


def test_text_that_is_not_utf8_is_refused_with_the_cure(csv):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read_cards_sheet(csv("file,island\na,Île", "cp1252"))


@pytest.mark.parametrize(
    ("cell", "message"), [(date(2024, 1, 10), "row 2.*1-10"), ("#REF!", "row 2.*error"), ("=A2", "B2 is a formula")]
)
def test_a_workbooks_cells_that_lost_their_meaning_are_named(xlsx, cell, message):
    with pytest.raises(InputError, match=message):
        read_cards_sheet(xlsx(["file", "tunnel"], ["a.png", cell]))


def test_two_likely_worksheets_are_not_chosen_between(xlsx):
    with pytest.raises(InputError, match="'Sheet', 'Nui'"):
        read_cards_sheet(
            xlsx(["file"], ["a.png"], then=lambda sheet: sheet.parent.create_sheet("Nui").append(["file"]))
        )


def test_lines_and_digs_come_back_in_metres(csv, tmp_path):
    (tmp_path / "G1").mkdir()
    (tmp_path / "G1/FILE_1.DZT").touch()
    lines = read_lines_sheet(
        csv("Grid;File;X0 (ft);Y0 (ft);x1_ft;y1_m;Species\nG1;g1\\file_1.dzt;0;-2,5;10 ft;1,219;loggerhead")
    )
    assert lines[["x0_m", "y0_m", "x1_m", "y1_m", "species"]].iloc[0].tolist() == [
        0,
        -0.762,
        3.048,
        1.219,
        "Caretta caretta",
    ]
    assert (tmp_path / "G1/FILE_1.DZT").samefile(lines["path"][0])
    digs = read_digs_sheet(csv("grid,x_ft,y_ft,found\nG1,1,2,Nest\ng1,0,0,no"))
    assert digs[["grid", "y_m", "found"]].to_numpy().tolist() == [["G1", 0.6096, "nest"], ["G1", 0, "empty"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid,x,y,found\nG,1,1,nest", "headed 'x_m' or 'y_m'"),
        ("grid,x_m,y_m,found\nG,4 ft,1,nest", "row 2.*this column's unit"),
        ('grid,x_m,y_m,found\nG,"1,234",1,nest', "row 2.*1.234 or 1234"),
        ("grid,x_m,y_m,found\nG,1,1,", "row 2 has no 'found'"),
    ],
)
def test_a_position_is_never_guessed(csv, text, message):
    with pytest.raises(InputError, match=message):
        read_digs_sheet(csv(text))


def test_limits(csv, xlsx, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="column XFD and row 1,048,576"):
        read_cards_sheet(xlsx(["file"], then=lambda sheet: sheet.cell(1_048_576, 16_384, "stray")))
    with pytest.raises(InputError, match="500 columns"):
        read_cards_sheet(csv("file" + ",x" * 500))
    with pytest.raises(InputError, match="1,000,000 characters"):
        read_cards_sheet(csv("file" + "," * 10**6))
    with pytest.raises(InputError, match=r"row 2.*2,000 characters"):
        read_cards_sheet(csv("file,dpi\na," + "1" * 2001))
    for module in (rows, table):
        monkeypatch.setattr(module, "LIMITS", rows.SheetLimits(rows=3, bytes=2**20))
    with pytest.raises(InputError, match="more than 3 rows"):
        read_cards_sheet(csv("file\n" + "a\n" * 4))
    with zipfile.ZipFile(path := xlsx(["file"]), "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/worksheets/sheet2.xml", bytes(2**20))
    with pytest.raises(InputError, match="more than 1 MB"):
        read_cards_sheet(path)


def test_damaged_sheets_give_a_table_or_a_refusal(csv, xlsx):
    random = np.random.default_rng(0)
    for path in (csv(CLEAN), xlsx(*(line.split(",") for line in CLEAN.splitlines()))):
        whole = np.frombuffer(path.read_bytes(), np.uint8)
        for _ in range(40):
            damaged = whole.copy()
            damaged[random.integers(0, len(whole), 2)] = random.integers(0, 128, 2)
            path.write_bytes(damaged.tobytes())
            try:
                assert len(read_cards_sheet(path)) <= 4
            except InputError as error:
                assert str(error).startswith(path.name)
