"""From a sheet's table to the typed columns that a kind of sheet declares."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ichnos.storage.sheets.table import find_table, heading_key, naming, one_heading
from ichnos.storage.sheets.values import Column, Parser


class Field(NamedTuple):
    """A known column.

    ``aliases`` are other headings for it, which yield to its own name. ``units`` are headings under which it comes in
    another unit, each with its own parser.
    """

    name: str
    parser: Parser
    aliases: tuple[str, ...] = ()
    required: bool = False
    may_be_empty: bool = False
    units: Mapping[str, Parser] = {}


def read_fields(path: str | Path, kind: str, fields: Sequence[Field]) -> pd.DataFrame:
    """``row``, then every field whether the sheet has it or not, then ``extra``: the other columns, as JSON.

    The frame's ``attrs["columns"]`` names the fields that the sheet has, and ``attrs["notes"]`` holds remarks.
    """
    by_key = {heading_key(each): field.name for field in fields for each in (*field.aliases, *field.units, field.name)}
    required = [field.name for field in fields if field.required]
    with naming(path):
        cells, delimiter, notes = find_table(Path(path), lambda text: by_key.get(heading_key(text)), required, kind)
        typed, used = {}, {}
        for field in fields:
            heading = one_heading(field.name, [h for h in cells.columns if by_key.get(heading_key(h)) == field.name])
            if heading is None:
                typed[field.name] = field.parser(Column(field.name, pd.Series("", cells.index, "str"), delimiter))
                continue
            used[field.name] = heading
            column = Column(heading, cells[heading], delimiter)
            if field.required and not field.may_be_empty:
                column.require()
            parsers = {heading_key(unit): parser for unit, parser in field.units.items()}
            typed[field.name] = parsers.get(heading_key(heading), field.parser)(column)
    others = cells.drop(columns=list(used.values()))
    if len(others.columns):
        notes.append(f"Columns kept as text, and not used: {', '.join(h.strip() for h in others.columns)}.")
        used["extra"] = ""
    frame = pd.DataFrame({**typed, "extra": _as_json(others)}).reset_index()
    frame.attrs["notes"] = [f"{Path(path).name}: {note}" for note in notes]
    frame.attrs["columns"] = list(used)
    return frame


def _as_json(others: pd.DataFrame) -> pd.Series:
    if others.empty:
        return pd.Series("", others.index, "str")
    encode, headings = json.JSONEncoder(ensure_ascii=False).encode, list(others.columns)
    rows = (
        {heading: cell.strip() for heading, cell in zip(headings, row, strict=True) if cell.strip()}
        for row in others.itertuples(index=False, name=None)
    )
    return pd.Series([encode(row) if row else "" for row in rows], others.index, "str")
