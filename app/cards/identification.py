"""Identifying cards, and comparing runs."""

import json
from pathlib import Path
from typing import Unpack

import pandas as pd

from ichnos.cards.catalogue import Day, Names, selection
from ichnos.flows.cards import diff as comparing
from ichnos.flows.cards import identify as identifying
from ichnos.flows.cards.identify import PRINT_COLUMNS, Identification
from ichnos.flows.cards.libraries import AnyLibrary, choose_library
from ichnos.flows.cards.tally import TallyRules
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner
from ichnos.storage.results import results_folder
from ichnos.storage.sheets.writing import CsvWriter, write_csv

_ROWS_AT_ONCE = 50_000


def identify(
    archive: AnyArchive,
    out: AnyPath | None = None,
    *,
    library: AnyLibrary = None,
    method: str = "default",
    islands: Names = (),
    since: Day = None,
    until: Day = None,
    rules: TallyRules | None = None,
    **where: Unpack[Where],
) -> Identification:
    """Say which species is on which island. The result's ``cards``, ``prints`` and ``islands`` are pandas tables.

    ``library`` is a file, or ``"starter"``; by default, the one that this archive last used. With ``out``, the tables
    and the report are written to that folder too.
    """
    opened = open_archive(archive)
    with open_runner(**where) as runner:
        found = identifying.identify(
            opened, runner, choose_library(opened, library), method, selection(islands, since, until), rules
        )
    if out is not None:
        write_results(found, out)
    return found


def diff(
    archive: AnyArchive, before: int | None = None, after: int | None = None, *, out: AnyPath | None = None
) -> comparing.Difference:
    """The ``cards`` and ``islands`` rows that changed between two runs, by default the last two."""
    difference = comparing.diff(open_archive(archive), before, after)
    if out is not None:
        with results_folder(out) as draft:
            write_csv(difference.islands, draft / "changed-islands.csv")
            write_csv(difference.cards, draft / "changed-cards.csv")
    return difference


def write_results(found: Identification, out: AnyPath) -> None:
    """Write cards.csv, prints.csv, islands.csv, alerts.csv and report.html."""
    from ichnos.reports.cards import write_cards_report

    provenance = {"method": found.method, "library": found.library.id}
    with results_folder(out) as draft:
        _write_cards(found.cards.assign(**provenance), draft / "cards.csv")
        with CsvWriter(draft / "prints.csv", [*PRINT_COLUMNS, *provenance]) as writer:
            for prints in found.prints_in_pieces():
                writer.write(prints.round(3).assign(**provenance))
        write_csv(found.islands.assign(**provenance), draft / "islands.csv")
        write_csv(found.tally.alerts, draft / "alerts.csv")
        write_cards_report(found, draft / "report.html")


def _write_cards(cards: pd.DataFrame, path: Path) -> None:
    """The sheet's own columns come last, each renamed if its heading is one of ours."""
    ours = [name for name in cards.columns if name not in ("extra", "ingest")]
    headings = dict.fromkeys(heading for extra in cards["extra"].unique() if extra for heading in json.loads(extra))
    theirs = {heading: f"{heading} (sheet)" if heading in ours else heading for heading in headings}
    with CsvWriter(path, [*ours, *theirs.values()]) as writer:
        for start in range(0, len(cards), _ROWS_AT_ONCE):
            some = cards.iloc[start : start + _ROWS_AT_ONCE]
            extras = [json.loads(extra or "{}") for extra in some["extra"].tolist()] if theirs else None
            kept = pd.DataFrame(extras, some.index, list(theirs), "str").rename(columns=theirs)
            writer.write(pd.concat([some[ours].round({"confidence": 3}), kept], axis="columns"))
