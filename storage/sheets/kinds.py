"""The three kinds of sheet: cards, radar lines and digs."""

from pathlib import Path

import pandas as pd

from ichnos.kernels.units import FOOT_M
from ichnos.storage.errors import InputError
from ichnos.storage.sheets.dates import dates, surveys
from ichnos.storage.sheets.fields import Field, read_fields
from ichnos.storage.sheets.matching import find_beside
from ichnos.storage.sheets.values import Column, choice, degrees, file_names, labels, names, numbers
from ichnos.storage.species import NONE, parse_species

_FARTHEST = 1e8  # Leaves room for map coordinates.
_YES, _NO = "yes, y, true, t, 1, 1.0, ✓, ✔", "no, n, false, f, 0, 0.0, none"


def _known_species(column: Column) -> pd.Series:
    def joined(text: str) -> str:
        species = parse_species(text)
        return "" if species is None else ";".join(species) or NONE

    return column.parse(joined, "str", missing="")


def _one_species(column: Column) -> pd.Series:
    def one(text: str) -> str:
        species = parse_species(text) or ("",)
        if len(species) > 1:
            raise InputError("name one species, or leave the cell empty to search every sea turtle's depth")
        return species[0]

    return column.parse(one, "str", missing="")


def _distance(axis: str) -> Field:
    """A position in metres, under a heading that says whether it is in metres or feet."""

    def feet(column: Column) -> pd.Series:
        return (numbers(-_FARTHEST, _FARTHEST, "ft|feet|'")(column) * FOOT_M).round(9)

    return Field(
        f"{axis}_m",
        numbers(-_FARTHEST, _FARTHEST, "m"),
        aliases=(f"{axis} metres", f"{axis} meters"),
        required=True,
        units={f"{axis}_ft": feet, f"{axis} feet": feet},
    )


_FILE = Field("file", file_names, ("filename", "file path", "path", "scan", "scan file", "image", "image file"), True)
_GRID = Field("grid", labels, required=True)
_SITE = Field("site", names)
_SURVEY = Field("survey", surveys)
_POSITION = (
    Field("latitude", degrees(90, "NS"), ("lat", "decimal latitude", "latitude (deg)")),
    Field("longitude", degrees(180, "EW"), ("lon", "long", "lng", "decimal longitude", "longitude (deg)")),
)
_CARDS = (
    _FILE._replace(may_be_empty=True),  # A card that was lost has a row, and no file.
    Field("page", numbers(1, 100_000, whole=True)),
    Field("region", names),
    Field("island", names),
    _SITE,
    _SURVEY,
    Field("line", labels, ("transect", "tunnel line")),
    Field("tunnel", labels, ("station", "tracking tunnel")),
    Field("date", dates, ("survey date", "date collected", "collection date", "date checked", "date (yyyy-mm-dd)")),
    Field("nights", numbers(0, 366, "nights?"), ("nights out", "nights set", "no. of nights", "number of nights")),
    Field(
        "disturbed", choice({True: f"{_YES}, x", False: _NO}, bool, False), ("disturbed (y/n)", "disturbed (yes/no)")
    ),
    Field("known_species", _known_species, ("species",)),
    Field("dpi", numbers(10, 12_800, "dpi|ppi"), ("resolution", "resolution (dpi)", "ppi")),
    *_POSITION,
)
_LINES = (
    _GRID,
    _FILE,
    *map(_distance, ("x0", "y0", "x1", "y1")),
    _SITE,
    _SURVEY,
    Field("channel", numbers(1, 999, whole=True)),
    Field("species", _one_species, ("turtle", "turtle species")),
    *_POSITION,
    Field("bearing", numbers(-360, 360, "°|deg|degrees"), ("bearing (deg)", "bearing (degrees)")),
)
_FOUND = {"nest": f"nest, eggs, clutch, found, {_YES}", "empty": f"empty, nothing, no nest, not found, {_NO}"}
_DIGS = (
    _GRID,
    *map(_distance, ("x", "y")),
    Field("found", choice(_FOUND, "str", ""), ("result",), True),
    _SITE,
    _SURVEY,
)


def read_cards_sheet(path: str | Path) -> pd.DataFrame:
    """A row a card. ``known_species`` is canonical names joined by ``;``, ``none`` for a blank card, or empty."""
    cards = read_fields(path, "cards", _CARDS)
    for name in ("island", "line", "date"):
        empty = cards[name].isna() if name == "date" else cards[name] == ""
        if empty.any() and not empty.all():
            cards.attrs["notes"].append(
                f"{Path(path).name}: '{name}' is empty in {empty.sum():,} of {len(cards):,} rows, first in row "
                f"{cards['row'][empty].iloc[0]}. Nothing is carried down from the row above."
            )
    return cards


def read_lines_sheet(path: str | Path) -> pd.DataFrame:
    """A row a radar line, in metres. ``path`` is where its file is, or would be, from the sheet's folder."""
    lines = read_fields(path, "lines", _LINES)
    found = [str(find_beside(Path(path).absolute().parent, file)) for file in lines["file"]]
    lines.insert(3, "path", pd.Series(found, dtype="str"))
    return lines


def read_digs_sheet(path: str | Path) -> pd.DataFrame:
    """A row a hole, in metres. ``found`` is ``nest`` or ``empty``."""
    return read_fields(path, "digs", _DIGS)
