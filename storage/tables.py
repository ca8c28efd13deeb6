"""Every table of the catalogue."""

from ichnos.storage.card_tables import ADJUSTMENTS, CARDS, PRINT_REVIEWS, REVIEWS
from ichnos.storage.gpr_tables import DIGS, LINES
from ichnos.storage.table import WITHDRAWN, Column, Table

RUNS = Table(
    "runs",
    {
        "run_id": Column(str, "names the run"),
        "time": Column(str, "when it ended, in ISO 8601 UTC"),
        "command": Column(str, "such as 'cards identify'"),
        "method": Column(str, "default, or a paper's"),
        "model": Column(str, "the id of its library or model"),
        "settings": Column(str, "its options and its stages' versions, as a JSON object"),
        "version": Column(str, "of Ichnos"),
        "manifest": Column(str, "the key of its list of stage outputs and kept tables"),
        **WITHDRAWN,
    },
)

LAST_USED = Table(
    "last_used",
    {"kind": Column(str, "libraries or models"), "id": Column(str, "the key of its file, or 'starter'")},
)

FIELD_RECORDS = (CARDS, LINES, REVIEWS, PRINT_REVIEWS, ADJUSTMENTS, DIGS)
"""What was collected and decided, as against computed."""

TABLES = {table.name: table for table in (*FIELD_RECORDS, RUNS, LAST_USED)}
