"""From a scan file of any format to its pages."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from ichnos.storage.errors import InputError
from ichnos.storage.scans.pages import Document, Page

_PDF_HEADER_WITHIN = 1024  # Readers of PDF allow this much before the header.


def read_pages(path: str | Path, refuse: Callable[[int, str], None] | None = None) -> Iterator[Page]:
    """Each page of a JPEG, PNG, TIFF, BMP or PDF file, whatever its name says, one in memory at a time.

    Raises InputError with the cause. Given ``refuse``, a bad page goes to ``refuse(number, cause)`` instead, and the
    later pages are still read.
    """
    with closing(_open(Path(path))) as document:
        for index in range(len(document)):
            try:
                page = Page(index + 1, *document.read(index))
            except InputError as error:
                if refuse is None:
                    raise InputError(f"page {index + 1}: {error}" if len(document) > 1 else str(error)) from error
                refuse(index + 1, str(error))
            else:
                yield page
                del page


def _open(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            head = file.read(_PDF_HEADER_WITHIN)
    except OSError as error:
        raise InputError(f"the file cannot be opened ({error.strerror})") from error
    if not head:
        raise InputError("the file is empty; copy or scan it again")
    if b"%PDF-" in head:
        from ichnos.storage.scans.pdfs import PdfFile

        return PdfFile(path)
    from ichnos.storage.scans.images import ImageFile

    return ImageFile(path)
