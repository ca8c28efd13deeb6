"""The catalogue's tables of radar lines, and of the holes that people dug."""

from ichnos.storage.table import SIGNED, WITHDRAWN, Column, Table

LINES = Table(
    "lines",
    {
        "line_id": Column(str, "names the line"),
        "batch": Column(str, "the zarr group under lines/"),
        **WITHDRAWN,
    },
    arrays="lines",
)

DIGS = Table("digs", {"dig_id": Column(str, "names the hole"), **SIGNED})
