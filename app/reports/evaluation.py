"""The report of a cross-validation on cards."""

from pathlib import Path

import pandas as pd

from ichnos.flows.cards.evaluate import Evaluation
from ichnos.reports.charts import Series, line_chart
from ichnos.reports.pages import number, write_page

_MOST_WRONG_CARDS = 50
_TABLE_ONE = {
    "cards": "Cards",
    "prints": "Prints found",
    "true_positive_pct": "True positive (sensitivity)",
    "true_negative_pct": "True negative (specificity)",
    "false_positive_pct": "False positive (α)",
    "false_negative_pct": "False negative (β)",
    "not_detected_pct": "Did not detect print",
    "identified_pct": "Cards identified",
    "unidentified_pct": "Cards unidentified",
}


def table_one_rows(table: pd.DataFrame) -> list[list[str]]:
    """As the paper lays it out: a row a measure, and a column a species."""
    return [
        [heading, *(number(value, 1, "%") if name.endswith("pct") else number(value) for value in table[name])]
        for name, heading in _TABLE_ONE.items()
    ]


def write_evaluation_report(done: Evaluation, path: Path) -> None:
    wrong = done.cards[~done.cards["right"]].sort_values("review", kind="stable")
    write_page(
        path,
        "evaluation.html",
        done=done,
        table_one=table_one_rows(done.table1),
        calibration={level: _calibration_chart(str(level), bins) for level, bins in done.calibration.groupby("level")},
        wrong=wrong.head(_MOST_WRONG_CARDS).to_dict("records"),
        wrong_total=len(wrong),
    )


def _calibration_chart(level: str, bins: pd.DataFrame) -> str:
    x, y, low, high = (list(100 * bins[name]) for name in ("confidence", "right", "low", "high"))
    return line_chart(
        [
            Series("perfect", [0, 100], [0, 100], colour="#999999", dashed=True, dots=False),
            Series(level, x, y, low, high, "#0072b2", tips=[f"{total:,} {level}" for total in bins["total"]]),
        ],
        title=f"Calibration of {level}",
        x_title="Stated confidence, %",
        y_title="Share that was right",
        x_range=(0, 100),
        y_range=(0, 100),
        y_unit="%",
    )
