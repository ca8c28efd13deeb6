"""Lays out a folder of radar files as a grid, in place of a lines sheet."""

import math
import re
import statistics
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

from ichnos.flows.gpr.grids import Ends, Point
from ichnos.kernels.units import FOOT_M
from ichnos.storage.errors import InputError
from ichnos.storage.gpr_tables import ENDS
from ichnos.storage.log import Row
from ichnos.storage.radar import SUFFIXES, find_radar_files, read_radar


@dataclass(frozen=True)
class Layout:
    """How a folder's files were walked, in the order of their numbers. Distances are metres, or with ``feet`` feet.

    The first line starts at ``start`` and runs ``along`` x or y, and each later one lies ``spacing`` farther over.
    With no ``length``, each line is as long as its odometer says. With ``crossed``, the last half of the files (or the
    last ``cross_lines``) start again from ``start`` and run the other way. With ``zigzag``, every second line of each
    set was walked back.
    """

    spacing: float
    length: float | None = None
    along: Literal["x", "y"] = "x"
    zigzag: bool = False
    crossed: bool = False
    cross_lines: int | None = None
    start: Point = (0.0, 0.0)
    feet: bool = False

    def __post_init__(self) -> None:
        if not math.isfinite(self.spacing) or self.spacing == 0:
            raise InputError("The spacing is the distance between neighbouring lines, and cannot be zero.")
        if self.length is not None and not 0 < self.length < math.inf:
            raise InputError("A line's length must be more than zero.")
        if self.along not in ("x", "y"):
            raise InputError("Lines run along x or along y.")

    def ends(self, odometers_m: list[float | None]) -> list[Ends]:
        """Each file's ends, in metres. A file with no odometer reading is as long as its neighbours."""
        unit_m = FOOT_M if self.feet else 1.0
        spacing_m, first = self.spacing * unit_m, len(odometers_m) - self._crossing(len(odometers_m))
        length_m = None if self.length is None else self.length * unit_m
        span_m = None if self.length is None else (first - 1) * abs(spacing_m)
        along = self._parallel(_lengths_m(odometers_m[:first], length_m), spacing_m)
        # Cross lines head for the side on which the first set lies.
        spans_m = [math.copysign(span, spacing_m) for span in _lengths_m(odometers_m[first:], span_m)]
        ends = along + [(a[::-1], b[::-1]) for a, b in self._parallel(spans_m, abs(spacing_m))]

        def placed(point: Point) -> Point:
            x_m, y_m = point if self.along == "x" else point[::-1]
            return round(x_m + self.start[0] * unit_m, 6), round(y_m + self.start[1] * unit_m, 6)

        return [(placed(a), placed(b)) for a, b in ends]

    def _crossing(self, files: int) -> int:
        if self.cross_lines is not None:
            if not 0 <= self.cross_lines < files:
                raise InputError(f"There are {files} files, which cannot include {self.cross_lines} cross lines.")
            return self.cross_lines
        if self.crossed and files % 2:
            raise InputError(f"{files} files make no two equal sets. Say how many are cross lines, with --cross-lines.")
        return files // 2 if self.crossed else 0

    def _parallel(self, lengths_m: list[float], spacing_m: float) -> list[Ends]:
        ends = [((0.0, k * spacing_m), (length_m, k * spacing_m)) for k, length_m in enumerate(lengths_m)]
        return [(b, a) if self.zigzag and k % 2 else (a, b) for k, (a, b) in enumerate(ends)]


def lay_out(folder: Path, layout: Layout) -> tuple[list[Row], list[str]]:
    """The rows of a lines sheet for a folder, and remarks. A file that cannot be read keeps its place."""
    folder = folder.resolve()
    if not (files := find_radar_files(folder)):
        raise InputError(f"{folder} holds no radar files ({', '.join(sorted(SUFFIXES))}). Name one grid's own folder.")
    odometers_m = [None if layout.length else _odometer_m(file) for file in files]
    rows = [
        {"grid": folder.name, "file": f"{folder.name}/{file.name}", "path": str(file)}
        | dict(zip(ENDS, (*start, *end), strict=True))
        for file, (start, end) in zip(files, layout.ends(odometers_m), strict=True)
    ]
    return rows, _gaps(files)


def _odometer_m(file: Path) -> float | None:
    try:
        channel = read_radar(file).line_channel()
    except InputError:
        return None
    return channel.spacing_m and channel.spacing_m * (len(channel.stored) - 1)


def _lengths_m(odometers_m: list[float | None], given_m: float | None) -> list[float]:
    if given_m is not None:
        return [given_m] * len(odometers_m)
    known_m = list(filter(None, odometers_m))
    if odometers_m and not known_m:
        raise InputError("No file says how long its line is, as when recording by time. Give --length.")
    return [odometer_m or statistics.median(known_m) for odometer_m in odometers_m]


def _gaps(files: list[Path]) -> list[str]:
    numbers = [int(runs[-1]) if (runs := re.findall(r"\d+", file.stem)) else None for file in files]
    return [
        f"The numbers jump from {files[k - 1].name} to {files[k].name}, which were laid out side by side. "
        "If a line between them is missing, use a lines sheet."
        for k, (before, after) in enumerate(pairwise(numbers), 1)
        if before is not None and after is not None and after > before + 1
    ]
