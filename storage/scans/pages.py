"""A page of a scan, and what every format must satisfy to give one."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ichnos.storage.errors import InputError

Dpi = tuple[float, float]


@dataclass(frozen=True)
class ScanLimits:
    pixels: int = 170_000_000  # A whole A4 scanner bed at 1200 dpi has 143 million.
    side: int = 65_535  # 1.4 m at 1200 dpi.
    pages: int = 2_000  # Ten times a large survey fed through in one go.
    lowest_dpi: float = 100  # Software writes 1, 72 or 96 when it does not know, and no toe shows at less.
    highest_dpi: float = 12_800  # The most that flatbed scanners claim.


LIMITS = ScanLimits()


class Page(NamedTuple):
    """``number`` counts from 1. ``grey`` is upright, with ink dark. ``dpi`` is (x, y), or None when not known."""

    number: int
    grey: np.ndarray
    dpi: Dpi | None


class Document(Protocol):
    """An open scan file."""

    def __len__(self) -> int: ...

    def read(self, index: int) -> tuple[np.ndarray, Dpi | None]: ...

    def close(self) -> None: ...


class Turn(NamedTuple):
    """What stands stored pixels upright: swap the axes, then flip."""

    swap: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def pixels(self, grey: np.ndarray) -> np.ndarray:
        turned = (grey.T if self.swap else grey)[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]
        return np.ascontiguousarray(turned)

    def dpi(self, dpi: Dpi | None) -> Dpi | None:
        return (dpi[1], dpi[0]) if dpi and self.swap else dpi


def believable_dpi(x: float, y: float) -> Dpi | None:
    """The resolution in whole dots an inch (formats that store it by the metre give 299.9994), if it can be true."""
    if all(LIMITS.lowest_dpi - 0.5 < value <= LIMITS.highest_dpi for value in (x, y)):
        return float(round(x)), float(round(y))
    return None


def check_size(width: int, height: int) -> None:
    if width * height > LIMITS.pixels or max(width, height) > LIMITS.side:
        raise too_large(f"{width:,} by {height:,} pixels, ")


def too_large(size: str = "") -> InputError:
    return InputError(
        f"the picture is {size}past the limit of {LIMITS.pixels // 10**6} million pixels, or {LIMITS.side:,} "
        "on a side; scan it at a lower resolution"
    )


def check_page_count(count: int) -> None:
    if count > LIMITS.pages:
        raise InputError(f"the file has more than {LIMITS.pages:,} pages; split it")
    if count == 0:
        raise InputError("the file has no pages")
