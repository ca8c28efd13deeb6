"""Which of a TIFF's directories are pages, and which of those a broken copy has cut short.

Pillow passes over whatever is missing from a directory. It may then end the file early, or give an earlier page's
pixels for a later one's, and raise nothing.
"""

import io
import struct
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from PIL.ExifTags import Base

from ichnos.storage.scans.pages import LIMITS

_BIG_TIFF = 43
_THUMBNAIL_OR_MASK = 0b101  # Bits of NewSubfileType.
_FIRST_PRIVATE_TAG = 32_768
_MOST_TAGS = 4096  # Far more than TIFF defines.
_VALUE_BYTES = {1: 1, 3: 2, 4: 4, 5: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 16: 8}  # By field type, except text.


class Frame(NamedTuple):
    """A directory, by its place in the file's chain."""

    place: int
    whole: bool = True
    is_page: bool = True


def tiff_pages(file: BinaryIO, ends_in_zeros: bool) -> list[Frame]:
    """The frames that are pages. One that is cut short is listed, so that it is refused and not lost."""
    most = 2 * LIMITS.pages  # Each page may have a thumbnail.
    frames = list(islice(_frames(file, ends_in_zeros), most + 1))
    if len(frames) > most:
        return frames
    return [frame for frame in frames if frame.is_page] or frames[:1]


def _frames(file: BinaryIO, ends_in_zeros: bool) -> Iterator[Frame]:
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    order = "<" if file.read(2) == b"II" else ">"

    def read(layout: str) -> tuple:
        return struct.unpack(order + layout, file.read(struct.calcsize(order + layout)))

    count, pointer, width = ("Q", "Q", 8) if read("H") == (_BIG_TIFF,) else ("H", "L", 4)
    file.seek(width)
    (link,) = read(pointer)
    seen: set[int] = set()
    while link and link not in seen:
        place = len(seen)
        seen.add(link)
        try:
            file.seek(min(link, length))
            entries = [read(f"HH{pointer}{width}s") for _ in range(min(*read(count), _MOST_TAGS))]
            (link,) = read(pointer)
        except struct.error:
            entries = []
        if not entries or (ends_in_zeros and not link and not entries[-1][2]):
            yield Frame(place, whole=False)
            return
        whole = is_page = True
        for tag, kind, values, field in entries:
            size = values * _VALUE_BYTES.get(kind, 0)
            number = int.from_bytes(field[:size], "little" if order == "<" else "big")
            if tag == Base.NewSubfileType:
                is_page = not number & _THUMBNAIL_OR_MASK
            elif size > width and tag < _FIRST_PRIVATE_TAG:  # Text and private tags bear on neither pixels nor scale.
                whole &= number + size <= length  # Values too long for their field lie where it points.
        yield Frame(place, whole, is_page)
