"""JPEG, PNG, TIFF and BMP files, through Pillow."""

import io
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import IFD, Base

from ichnos.storage.errors import InputError
from ichnos.storage.scans.pages import Dpi, Turn, believable_dpi, check_page_count, check_size, too_large
from ichnos.storage.scans.tiff_pages import Frame, tiff_pages
from ichnos.storage.scans.tones import to_grey

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF")
_ORIENTATIONS = {
    2: Turn(flip_x=True),
    3: Turn(flip_x=True, flip_y=True),
    4: Turn(flip_y=True),
    5: Turn(swap=True),
    6: Turn(swap=True, flip_x=True),
    7: Turn(swap=True, flip_x=True, flip_y=True),
    8: Turn(swap=True, flip_y=True),
}
_INCHES_IN_UNIT = {2: 1.0, 3: 1 / 2.54}
_START_OF_SCAN, _END_OF_IMAGE, _PADDING = b"\xff\xda", b"\xff\xd9", bytes(16)


class ImageFile:
    """Only a TIFF has pages: the further frames of a JPEG or PNG are previews or animation."""

    def __init__(self, path: Path) -> None:
        with ExitStack() as opened, decoding():
            # Given a name, Pillow maps an uncompressed file into memory, and one cut short can then kill the process.
            file = opened.enter_context(path.open("rb"))
            self._image = Image.open(file, formats=_FORMATS)
            self._frames = [Frame(0)]
            if self._image.format == "TIFF":
                self._frames = tiff_pages(file, _ends_in_zeros(file))
            elif self._image.format == "JPEG":
                _check_jpeg_end(file)
            check_page_count(len(self._frames))
            self._opened = opened.pop_all()

    def __len__(self) -> int:
        return len(self._frames)

    def read(self, index: int) -> tuple[np.ndarray, Dpi | None]:
        image, frame = self._image, self._frames[index]
        if not frame.whole:
            raise InputError("the picture is cut short; copy or scan it again")
        with decoding():
            image.seek(frame.place)
            check_size(*image.size)
            turn = _ORIENTATIONS.get(image.getexif().get(Base.Orientation, 1), Turn())
            dpi = turn.dpi(stated_dpi(image))
            if image.format == "TIFF":  # Pillow turns a TIFF's pixels as it loads them, but not its resolution.
                turn = Turn()
            return turn.pixels(to_grey(image, release=len(self) == 1)), dpi

    def close(self) -> None:
        self._image.close()
        self._opened.close()


@contextmanager
def decoding() -> Iterator[None]:
    """Turn Pillow's failures into causes. On damaged bytes its plugins raise nearly every kind of exception."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")  # About size, which is checked here, or odd metadata.
            yield
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise too_large() from error
    except UnidentifiedImageError as error:
        raise InputError(
            "this is not a JPEG, PNG, TIFF, BMP or PDF picture, or its header is damaged; save or scan it again"
        ) from error
    except Exception as error:
        raise InputError(f"the picture is cut short or damaged ({error}); copy or scan it again") from error


def stated_dpi(image: Image.Image) -> Dpi | None:
    """The stored pixels' resolution. A camera writes 180, 300 or 350 whatever its distance, so it is not believed."""
    exif = image.getexif()
    if {Base.FocalLength, Base.FNumber} <= exif.get_ifd(IFD.Exif).keys():
        return None
    stated = [image.info.get("dpi", (0, 0))]
    if inches := _INCHES_IN_UNIT.get(exif.get(Base.ResolutionUnit, 2)):
        tagged = [float(exif.get(tag, 0)) / inches for tag in (Base.XResolution, Base.YResolution)]
        # With no JFIF unit Pillow copies EXIF's x resolution to y; and in a TIFF it keeps an earlier page's.
        stated = stated if image.info.get("jfif_unit") or image.format in ("PNG", "BMP") else []
        stated.append(tagged)
    elif image.format == "TIFF":
        return None
    return next(filter(None, (believable_dpi(float(x), float(y)) for x, y in stated)), None)


def _ends_in_zeros(file: BinaryIO) -> bool:
    """A copy that broke off can leave a file of full length that does."""
    file.seek(-len(_PADDING), io.SEEK_END)
    return file.read() == _PADDING


def _check_jpeg_end(file: BinaryIO) -> None:
    """Zeros in place of a picture's end are decoded by libjpeg as more picture."""
    if _ends_in_zeros(file):
        file.seek(0)
        data = file.read()
        if data.rfind(_END_OF_IMAGE) < data.rfind(_START_OF_SCAN):
            raise InputError("the picture is cut short: its file ends in zeros; copy or scan it again")
