import csv

import numpy as np
import openpyxl
import pandas as pd

from ichnos.storage.sheets import read_cards_sheet, read_table, workbooks
from ichnos.storage.sheets.writing import CsvWriter, write_csv

FORMULAS = ["=1+1", "+1", "-A1", "@SUM(A1)", " =1", "\t=1"]
TEXTS = [*FORMULAS, "'=1+1", "''-", "'tis", "<script>", 'a, "b"\nc', "Ōkārito", "007", "NA", "Total", "# 1", "-", ""]


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_text_is_never_a_formula_and_reads_back_as_it_was(tmp_path):
    write_csv(pd.DataFrame({"card_id": "c1", "=island": TEXTS}), tmp_path / "a.csv")
    assert not any(row[1].lstrip().startswith(("=", "+", "-", "@")) for row in cells(tmp_path / "a.csv"))
    assert read_table(tmp_path / "a.csv", ["card_id"])["=island"].tolist() == TEXTS


def test_a_result_serves_as_a_cards_sheet(tmp_path):
    write_csv(
        pd.DataFrame({"file": ["-1.png"], "island": "=1+1", "species": "mouse", "known_species": ""}),
        tmp_path / "a.csv",
    )
    cards = read_cards_sheet(tmp_path / "a.csv")
    assert cards[["file", "island", "known_species"]].iloc[0].tolist() == ["-1.png", "=1+1", ""]


def test_values_are_written_as_excel_and_r_read_them(tmp_path):
    frame = pd.DataFrame(
        {
            "review": [True, False],
            "x_m": [-0.1 - 0.2, np.nan],
            "confidence": np.float32([0.9, -1e-9]),
            "page": pd.array([1, None], "Int64"),
            "date": pd.to_datetime(["2024-04-03", None]),
            "status": pd.Categorical(["=a", "blank"]),
        }
    )
    with CsvWriter(tmp_path / "a.csv", list(frame)) as writer:
        for piece in (frame[:1], frame[:0], frame.iloc[1:, ::-1]):
            writer.write(piece)
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfreview,")
    assert cells(tmp_path / "a.csv")[1:] == [
        ["true", "-0.3", "0.9", "1", "2024-04-03", "'=a"],
        ["false", "", "0", "", "", "blank"],
    ]


def test_a_workbook_keeps_text_as_text_and_runs_on_to_another_worksheet(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "_MOST_ROWS", 2)
    frame = pd.DataFrame({"island": ["=1+1", "1-10", "<r>x</r>"], "index": [1.5, np.nan, 0], "review": True})
    with workbooks.new_workbook(tmp_path / "a.xlsx") as book:
        workbooks.add_table(book, "Cards", frame)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert list(book["Cards"].values)[1:] == [("=1+1", 1.5, True), ("1-10", None, True)]
    assert book["Cards"]["A2"].data_type == "s"
    assert list(book["Cards 2"].values) == [("island", "index", "review"), ("<r>x</r>", 0, True)]
