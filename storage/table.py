"""How a table of the catalogue is declared."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from ichnos.storage.log import Row

_ARROW_TYPES = {str: pa.large_string(), int: pa.int32(), float: pa.float64(), bool: pa.bool_()}


class Column(NamedTuple):
    """An unknown value is empty text, 0 or false; an unknown float is None in a row and NaN in a frame."""

    kind: type
    meaning: str


@dataclass(frozen=True, eq=False)
class Table:
    """Rows are named by the first column. None is ever deleted: it is withdrawn, and can be restored.

    ``arrays`` is the archive's folder of zarr batches that the ``batch`` column points into, if there is one.
    """

    name: str
    columns: Mapping[str, Column]
    arrays: str = ""

    @property
    def key(self) -> str:
        return next(iter(self.columns))

    @functools.cached_property
    def schema(self) -> pa.Schema:
        return pa.schema({name: _ARROW_TYPES[column.kind] for name, column in self.columns.items()})

    def row(self, values: Mapping[Any, Any]) -> Row:
        """A whole row of plain values, from some or all of its columns."""
        if unknown := values.keys() - self.columns.keys():
            raise KeyError(f"the table {self.name} has no column {sorted(unknown)}")
        return {name: _plain(column.kind, values.get(name)) for name, column in self.columns.items()}

    def to_arrow(self, rows: Sequence[Row]) -> pa.Table:
        return pa.Table.from_pylist(rows, self.schema)


WITHDRAWN = {"withdrawn": Column(bool, "left out of every result until restored")}
SIGNED = {"by": Column(str, "who decided"), "time": Column(str, "when, in ISO 8601 UTC")} | WITHDRAWN
"""The closing columns of a table of people's decisions."""


def _plain(kind: type, value: Any) -> Any:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None if kind is float else kind()
    return kind(value)
