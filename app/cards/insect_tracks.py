"""Segmenting insect tracks."""

from typing import Unpack

from ichnos.cards.catalogue import Day, Names, selection
from ichnos.flows.cards.insects import InsectTracks, find_insects
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner
from ichnos.storage.results import results_folder
from ichnos.storage.sheets.writing import write_csv


def insects(
    archive: AnyArchive,
    out: AnyPath | None = None,
    *,
    method: str = "default",
    islands: Names = (),
    since: Day = None,
    until: Day = None,
    **where: Unpack[Where],
) -> InsectTracks:
    """Find each card's insect segments. The result's ``segments`` and ``cards`` are pandas tables.

    With ``out``, the tables, a crop of each segment and a report are written to that folder too.
    """
    with open_runner(**where) as runner:
        found = find_insects(open_archive(archive), runner, method, selection(islands, since, until))
    if out is not None:
        _write_results(found, out)
    return found


def _write_results(found: InsectTracks, out: AnyPath) -> None:
    from ichnos.reports.insects import write_insects_report

    segments = found.segments.assign(method=found.method)
    names = zip(segments["card_id"], segments["segment"], strict=True)
    segments["crop"] = [f"crops/{found.method}/{card_id}/{number:03}.png" for card_id, number in names]
    with results_folder(out) as draft:
        for card_id, files in segments.groupby("card_id")["crop"]:
            (draft / files.iloc[0]).parent.mkdir(parents=True)
            for file, crop in zip(files, found.crops(str(card_id)), strict=True):
                (draft / file).write_bytes(crop)
        write_csv(segments, draft / "segments.csv")
        write_csv(found.cards.assign(method=found.method), draft / "insect-cards.csv")
        write_insects_report(found, draft / "report.html")
