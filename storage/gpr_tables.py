"""The catalogue's tables of radar lines, and of the holes that people dug."""

from ichnos.storage.table import SIGNED, WITHDRAWN, Column, Table

ENDS = {
    "x0_m": Column(float, "where the first trace was recorded"),
    "y0_m": Column(float, "y runs to the left of x"),
    "x1_m": Column(float, "where the last trace was recorded"),
    "y1_m": Column(float, "y runs to the left of x"),
}

GRID_FACTS = {
    "species": Column(str, "the turtle, which sets the depths to search"),
    "latitude": Column(float, "of the grid's origin, degrees north"),
    "longitude": Column(float, "of the grid's origin, degrees east"),
    "bearing": Column(float, "of the grid's x axis, degrees clockwise from true north"),
}
"""True of a whole grid, though a sheet may give them on only one of its lines."""

LINES = Table(
    "lines",
    {
        "line_id": Column(str, "stays the same when the line is corrected"),
        "grid_id": Column(str, "digest of the site, the survey and the grid's name"),
        "site": Column(str, "the beach"),
        "survey": Column(str, "the season or visit"),
        "grid": Column(str, "the grid's name"),
        "file": Column(str, "as the sheet gave it, with /"),
        "channel": Column(int, "from 1"),
        **ENDS,
        **GRID_FACTS,
        "extra": Column(str, "the sheet's other columns, as a JSON object"),
        "listed": Column(str, "digest of what the sheet last said, so that an unchanged sheet undoes no correction"),
        "bscan_id": Column(str, "digest of the samples"),
        "batch": Column(str, "the zarr group under lines/"),
        "slot": Column(int, "the index along the batch's line dimension"),
        "format": Column(str, "the instrument's file format"),
        "traces": Column(int, "without the batch's padding"),
        "samples": Column(int, "in a trace"),
        "window_ns": Column(float, "the length of a trace"),
        "antenna_mhz": Column(float, "from the file's header"),
        "time": Column(str, "when it was last withdrawn, in ISO 8601 UTC"),
        **WITHDRAWN,
    },
    arrays="lines",
)

DIGS = Table(
    "digs",
    {
        "dig_id": Column(str, "digest of the grid and the place, to the millimetre"),
        "grid_id": Column(str, "the grid"),
        "x_m": Column(float, "from the grid's origin"),
        "y_m": Column(float, "from the grid's origin"),
        "found": Column(str, "nest or empty"),
        "listed": Column(str, "what a sheet last said was found, so that an unchanged sheet undoes no correction"),
        "extra": Column(str, "the sheet's other columns, as a JSON object"),
        **SIGNED,
    },
)
