"""A run's tables as one Excel workbook. They are the very tables of its CSV files and its report."""

from pathlib import Path

import pandas as pd

from ichnos.flows.cards.identify import Identification
from ichnos.storage.sheets.workbooks import add_table, new_workbook


def write_workbook(found: Identification, folder: Path) -> None:
    tally = found.tally
    about = [
        ("library", f"{found.library.name} ({found.library.id})"),
        ("run", str(found.run or "")),
        ("method", found.method),
        *(("rule", rule) for rule in tally.rules.describe()),
    ]
    with new_workbook(folder / "cards.xlsx") as book:
        add_table(book, "Islands", tally.islands)
        add_table(book, "Alerts", tally.alerts)
        add_table(book, "Cards", tally.cards.drop(columns="ingest").round({"confidence": 3}))
        add_table(book, "Surveys", tally.surveys)
        add_table(book, "About", pd.DataFrame(about, columns=["what", "value"]))
