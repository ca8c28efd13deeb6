"""The catalogue's tables of cards, and of what people decided about them."""

from ichnos.storage.table import SIGNED, WITHDRAWN, Column, Table

SHEET_FIELDS = {
    "region": Column(str, "a group of islands"),
    "island": Column(str, "the place that is tallied"),
    "site": Column(str, "a part of the island"),
    "survey": Column(str, "the round, where it was named"),
    "line": Column(str, "the line of tunnels"),
    "tunnel": Column(str, "the tunnel on its line"),
    "date": Column(str, "as YYYY-MM-DD"),
    "nights": Column(float, "how long the card was out"),
    "disturbed": Column(bool, "the tunnel was badly disturbed"),
    "known_species": Column(str, "names joined by ';', or 'none' for a blank card"),
    "latitude": Column(float, "degrees north"),
    "longitude": Column(float, "degrees east"),
    "extra": Column(str, "the sheet's other columns, as a JSON object"),
}

CARDS = Table(
    "cards",
    {
        "card_id": Column(str, "stays the same when the scan is replaced"),
        "file": Column(str, "relative to the ingested folder, with /"),
        "page": Column(int, "from 1"),
        "pages": Column(int, "in the file"),
        "source": Column(str, "digest of the file"),
        "ingest": Column(str, "names the ingest, which is the survey of an undated card"),
        "scan_id": Column(str, "digest of the pixels; empty when there are none"),
        "former_scans": Column(str, "the scan_ids that were replaced, joined by spaces"),
        "batch": Column(str, "the zarr group under scans/"),
        "slot": Column(int, "the index along the batch's card dimension"),
        "height": Column(int, "pixels, without the batch's padding"),
        "width": Column(int, "pixels, without the batch's padding"),
        "dpi_x": Column(float, "pixels an inch, across"),
        "dpi_y": Column(float, "pixels an inch, down"),
        "problem": Column(str, "why there are no pixels"),
        **SHEET_FIELDS,
        "reference": Column(bool, "for training only, so in no tally"),
        **WITHDRAWN,
    },
    arrays="scans",
)

REVIEWS = Table(
    "reviews",
    {
        "card_id": Column(str, "the card"),
        "status": Column(str, "identified, unidentified, blank or unreadable"),
        "species": Column(str, "names joined by ';'"),
        "note": Column(str, "the reviewer's remark"),
        **SIGNED,
    },
)

PRINT_REVIEWS = Table(
    "print_reviews",
    {
        "print_id": Column(str, "digest of the scan and the place"),
        "card_id": Column(str, "the card"),
        "scan_id": Column(str, "the scan that the place is on"),
        "x_mm": Column(float, "the central pad"),
        "y_mm": Column(float, "the central pad"),
        "species": Column(str, "a name, or 'none' for a mark that is no print"),
        "foot": Column(str, "left fore ... right hind"),
        "template": Column(bool, "promoted: training learns from it"),
        **SIGNED,
    },
)

ADJUSTMENTS = Table(
    "adjustments",
    {
        "adjustment_id": Column(str, "digest of the scan and the area"),
        "card_id": Column(str, "the card"),
        "scan_id": Column(str, "the scan that the area is on"),
        "x0_mm": Column(float, "the area's left"),
        "y0_mm": Column(float, "the area's top"),
        "x1_mm": Column(float, "the area's right"),
        "y1_mm": Column(float, "the area's bottom"),
        "sensitivity": Column(float, "above 1 picks up fainter ink"),
        **SIGNED,
    },
)
