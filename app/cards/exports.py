"""Exports for other programs, and reviews by an expert elsewhere."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Unpack

import pandas as pd

from ichnos.exports.darwin_core import write_occurrences
from ichnos.exports.histories import write_histories
from ichnos.exports.reviews import TakenReviews, take_review_sheet, write_review_pack
from ichnos.exports.workbook import write_workbook
from ichnos.flows.cards.identify import Identification
from ichnos.flows.cards.last_run import repeat_last_run
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner, signature
from ichnos.storage.errors import IchnosError
from ichnos.storage.results import results_folder

WRITERS: dict[str, Callable[[Identification, Path], None]] = {
    "workbook": write_workbook,
    "darwin-core": write_occurrences,
    "histories": write_histories,
}


def export(
    source: AnyArchive | Identification, out: AnyPath, *, formats: str | Iterable[str] = (), **where: Unpack[Where]
) -> list[Path]:
    """Write the ``"workbook"``, ``"darwin-core"`` and ``"histories"`` formats, or those named, and return the files.

    ``source`` is what `identify` returned; or an archive, for its last run with any cards and reviews added since.
    """
    chosen = [formats] if isinstance(formats, str) else list(dict.fromkeys(formats)) or list(WRITERS)
    if unknown := [name for name in chosen if name not in WRITERS]:
        raise IchnosError(f"There is no format {unknown[0]!r}. Choose from {', '.join(WRITERS)}.")
    found = _identified(source, where)
    with results_folder(out) as draft:
        for name in chosen:
            WRITERS[name](found, draft)
        return sorted(Path(out, file.name) for file in draft.iterdir())


def send_reviews(
    source: AnyArchive | Identification, out: AnyPath, *, most: int = 50, **where: Unpack[Where]
) -> pd.DataFrame:
    """Write the first ``most`` cards of the review queue as a sheet and a page of pictures, and return the sheet."""
    found = _identified(source, where)
    with results_folder(out) as draft:
        return write_review_pack(found, draft, most)


def take_reviews(archive: AnyArchive, sheet: AnyPath, *, by: str | None = None, replace: bool = False) -> TakenReviews:
    """Record the verdicts in a sheet from `send_reviews`. Only with ``replace`` do they overturn earlier reviews."""
    return take_review_sheet(open_archive(archive), Path(sheet), signature(by), replace=replace)


def _identified(source: AnyArchive | Identification, where: Where) -> Identification:
    if isinstance(source, Identification):
        return source
    with open_runner(**where) as runner:
        return repeat_last_run(open_archive(source), runner)
