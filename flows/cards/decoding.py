"""The tasks of an ingest: naming files by their content, and turning them into stored pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ichnos.flows.batching import CRASHES
from ichnos.flows.cards.marks import find_marks, save_marks
from ichnos.flows.cards.plan import ANY_PAGE
from ichnos.kernels.cards.records import Marks
from ichnos.storage.digests import digest_file
from ichnos.storage.errors import InputError
from ichnos.storage.log import Row
from ichnos.storage.scan_batches import BatchWriter, Scan
from ichnos.storage.scans import read_pages
from ichnos.storage.store import Store

PIXEL_FIELDS = ("scan_id", "batch", "slot", "height", "width", "dpi_x", "dpi_y")
NO_SCALE = "it records no real resolution, and size tells a mouse from a rat; give --dpi, or a dpi column in the sheet"


class Job(NamedTuple):
    """A file to decode. ``given_dpi`` outranks the file's resolution, and ``stored_dpi`` is from an earlier ingest."""

    file: int
    path: Path
    given_dpi: dict[int, float]
    stored_dpi: dict[int, tuple[float, float]]

    def dpi(self, page: int, own: tuple[float, float] | None = None) -> tuple[float, float] | None:
        given = self.given_dpi.get(page, self.given_dpi.get(ANY_PAGE))
        return (given, given) if given else self.stored_dpi.get(page, own)


class Decoded(NamedTuple):
    """A file's pages, each with where its pixels are or a ``problem``. ``overruled_dpi`` is one that a person beat."""

    file: int
    pages: list[Row]
    overruled_dpi: float | None = None


def fingerprint(paths: Sequence[Path]) -> list[str]:
    digests = []
    for path in paths:
        try:
            digests.append(digest_file(path))
        except OSError:  # decoding will name the cause
            digests.append("")
    return digests


def decode(store: Store, jobs: Sequence[Job]) -> list[Decoded]:
    """Store the files' pixels, and their marks too: finding them now spares `identify` from reading any pixel."""
    marks: dict[Scan, Marks | str] = {}
    with BatchWriter(store) as writer:
        decoded = [_decode_file(job, writer, marks) for job in jobs]
    save_marks(store, "default", marks)
    return decoded


def _decode_file(job: Job, writer: BatchWriter, marks: dict[Scan, Marks | str]) -> Decoded:
    pages: list[Row] = []
    overruled = None

    def refuse(page: int, cause: str) -> None:
        pages.append({"page": page, "problem": cause})

    try:
        for page in read_pages(job.path, refuse):
            if (dpi := job.dpi(page.number, page.dpi)) is None:
                refuse(page.number, NO_SCALE)
                continue
            if page.dpi and abs(page.dpi[0] / dpi[0] - 1) > 0.02:
                overruled = page.dpi[0]
            scan = writer.add(page.grey, dpi)
            marks[scan] = find_marks("default", scan, page.grey)
            pages.append({"page": page.number, **{name: getattr(scan, name) for name in PIXEL_FIELDS}})
    except InputError as error:
        refuse(len(pages) + 1, str(error))
    return Decoded(job.file, pages, overruled)


def crashed(job: Job) -> list[Decoded]:
    return [Decoded(job.file, [{"page": 1, "problem": CRASHES}])]
