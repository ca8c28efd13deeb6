"""PDF files, through PDFium.

A page that wraps one scanned picture gives that picture's own pixels. Any other page, such as a scan stored in strips
or layers, is drawn at the resolution of its finest picture.
"""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from ichnos.kernels.cards.ink import ink_grey
from ichnos.storage.errors import InputError
from ichnos.storage.scans.images import decoding
from ichnos.storage.scans.pages import Dpi, Turn, believable_dpi, check_page_count, check_size
from ichnos.storage.scans.tones import to_grey

_POINTS_IN_INCH = 72
_DRAWING_DPI = 300.0  # For a page with no picture in it.
_MOST_OBJECTS = 20_000  # A scan has a few, and its recognised text some hundreds.
_END_WITHIN = 2**20  # Bytes. Some scanners pad their files.
_SLACK = 0.01  # Page sizes are often rounded to whole points.
_SMALLEST_SCAN = 0.25  # Of the largest picture's area. Anything smaller is a logo, and does not set the resolution.
_PDFIUM = threading.Lock()  # PDFium must not run in two threads, even on different files.


class _Picture(NamedTuple):
    """An image object, and the matrix that takes its unit square to the page."""

    image: pdfium.PdfImage
    matrix: pdfium.PdfMatrix

    @property
    def dpi(self) -> Dpi:
        (width, height), m = self.image.get_px_size(), self.matrix
        return width * _POINTS_IN_INCH / math.hypot(m.a, m.b), height * _POINTS_IN_INCH / math.hypot(m.c, m.d)

    @property
    def area(self) -> float:
        return abs(self.matrix.a * self.matrix.d - self.matrix.b * self.matrix.c)


class PdfFile:
    def __init__(self, path: Path) -> None:
        _check_end(path)
        with _calling_pdfium():
            self._pdf = pdfium.PdfDocument(path)
            self._pages = len(self._pdf)
            try:
                check_page_count(self._pages)
            except InputError:
                self._pdf.close()
                raise

    def __len__(self) -> int:
        return self._pages

    def read(self, index: int) -> tuple[np.ndarray, Dpi | None]:
        with _calling_pdfium(), closing(self._pdf[index]) as page:
            objects = list(islice(page.get_objects(), _MOST_OBJECTS + 1))
            if len(objects) > _MOST_OBJECTS:
                raise InputError(f"the page has more than {_MOST_OBJECTS:,} objects, so it is no scan")
            if not objects:  # Damage leaves pages like this, and drawing one would give a blank card.
                raise InputError("the page is empty or damaged; scan it again")
            pictures = [picture for picture in map(_placed, objects) if picture and picture.area > 0]
            for picture in pictures:
                check_size(*picture.image.get_px_size())
            if len(pictures) == 1 and (turn := _turn_if_whole(pictures[0], page)):
                grey = _own_pixels(pictures[0].image)
                if grey is not None:
                    return turn.pixels(grey), turn.dpi(believable_dpi(*pictures[0].dpi))
            return _drawn(page, pictures)

    def close(self) -> None:
        with _PDFIUM:
            self._pdf.close()


def _check_end(path: Path) -> None:
    """Pages added to a PDF may follow its old end. If they are cut short, PDFium opens the file as it was before."""
    with decoding(), path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _END_WITHIN))
        _, end, after = file.read().rpartition(b"%%EOF")
    if not end or b" obj" in after:
        raise InputError("the PDF is cut short or damaged; copy or scan it again")


@contextmanager
def _calling_pdfium() -> Iterator[None]:
    try:
        with _PDFIUM:
            yield
    except (pdfium.PdfiumError, UnicodeDecodeError) as error:
        if getattr(error, "err_code", None) == raw.FPDF_ERR_PASSWORD:
            raise InputError("the PDF needs a password; save it without one") from error
        raise InputError(f"the PDF is cut short or damaged ({error}); copy or scan it again") from error


def _placed(thing: pdfium.PdfObject) -> _Picture | None:
    if not isinstance(thing, pdfium.PdfImage):
        return None
    matrix, form = thing.get_matrix(), thing.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    return _Picture(thing, matrix)


def _turn_if_whole(picture: _Picture, page: pdfium.PdfPage) -> Turn | None:
    """How the page shows the picture; None if it shows it aslant or cropped."""
    left, bottom, right, top = page.get_bbox()
    x0, y0, x1, y1 = picture.matrix.on_rect(0, 0, 1, 1)
    if max(left - x0, x1 - right) > _SLACK * (right - left) or max(bottom - y0, y1 - top) > _SLACK * (top - bottom):
        return None
    # Where the picture's rows and columns point on the screen, as x + iy with y down. Pages turn clockwise.
    m, rotation = picture.matrix, 1j ** (page.get_rotation() // 90)
    along_row, down_column = complex(m.a, -m.b) * rotation, complex(-m.c, m.d) * rotation
    swap = abs(along_row.imag) > abs(along_row.real)
    across, down = (down_column, along_row) if swap else (along_row, down_column)
    if abs(across.imag) > _SLACK * abs(across) or abs(down.real) > _SLACK * abs(down):
        return None
    return Turn(swap, flip_x=across.real < 0, flip_y=down.imag < 0)


def _own_pixels(image: pdfium.PdfImage) -> np.ndarray | None:
    """None for a stencil, which has no colours until it is drawn."""
    if image.get_filters(skip_simple=True) == ["DCTDecode"]:
        # Pillow is quicker, and notices a JPEG that is cut short, where PDFium leaves the rest white.
        with decoding(), Image.open(io.BytesIO(image.get_data(decode_simple=True)), formats=["JPEG"]) as jpeg:
            check_size(*jpeg.size)
            if jpeg.mode != "CMYK":  # Whether CMYK is inverted is told by the PDF, not by the JPEG.
                return to_grey(jpeg, release=True)
            jpeg.load()
    metadata = image.get_metadata()
    if metadata.colorspace == raw.FPDF_COLORSPACE_UNKNOWN:
        return None
    if not image.get_filters(skip_simple=True) and _is_short(image, metadata):
        raise InputError("the picture in the PDF is cut short or damaged; copy or scan it again")
    return _grey(image.get_bitmap())


def _is_short(image: pdfium.PdfImage, metadata: raw.FPDF_IMAGEOBJ_METADATA) -> bool:
    """PDFium pads missing pixels, and says nothing. It reports its bitmap's depth, and the stored one may be less."""
    stored = raw.FPDFImageObj_GetImageDataDecoded(image, None, 0)
    depths = [bits for bits in (1, 2, 3, 4, 6, 8, 12) if bits < metadata.bits_per_pixel] + [metadata.bits_per_pixel]
    whole = [math.ceil(metadata.width * bits / 8) * metadata.height for bits in depths]
    return stored < whole[-1] and stored not in whole


def _drawn(page: pdfium.PdfPage, pictures: list[_Picture]) -> tuple[np.ndarray, Dpi | None]:
    largest = max((picture.area for picture in pictures), default=0)
    scans = [picture for picture in pictures if picture.area >= _SMALLEST_SCAN * largest]
    dpi = max(1, round(max((max(picture.dpi) for picture in scans), default=_DRAWING_DPI)))
    scale = dpi / _POINTS_IN_INCH
    check_size(*(math.ceil(side * scale) for side in page.get_size()))
    return _grey(page.render(scale=scale, draw_annots=False, may_draw_forms=False)), believable_dpi(dpi, dpi)


def _grey(bitmap: pdfium.PdfBitmap) -> np.ndarray:
    """A copy, since the bitmap's memory is PDFium's."""
    pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width, -1)
    return pixels[..., 0].copy() if bitmap.n_channels == 1 else ink_grey(np.ascontiguousarray(pixels[..., 2::-1]))
