"""The report of a run over cards. It shows a bounded part of everything, so its size does not grow with the archive."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ichnos.flows.cards.tally import Tally, group_name
from ichnos.reports.card_figures import cards_with_figures, species_colour
from ichnos.reports.island_trends import trend_charts
from ichnos.reports.pages import write_page

if TYPE_CHECKING:
    from ichnos.flows.cards.identify import Identification


@dataclass(frozen=True)
class Shown:
    """How many of each. The tables beside the report hold the rest."""

    alerts: int = 20
    islands_at_a_glance: int = 60
    islands: int = 12
    surveys: int = 12
    pictures: int = 12
    pictures_of_doubts: int = 4  # Kept from the alerts, of which an archive's first survey has many.
    picture_pixels: int = 1300
    rows: int = 40


SHOWN = Shown()


def write_cards_report(found: "Identification", path: str | Path) -> None:
    tally = found.tally
    cards, surveys, alerts = tally.cards, tally.surveys, tally.alerts[tally.alerts["open"]]
    dates = pd.concat([surveys["first_date"], surveys["last_date"]]).loc[lambda dates: dates != ""]
    unread = (cards["final_status"] == "unreadable").to_numpy().nonzero()[0]
    pictured, listed = _queue(found)
    write_page(
        path,
        "cards.html",
        found=found,
        **islands_context(tally),
        dates=sorted({dates.min(), dates.max()}) if len(dates) else [],
        statuses=cards.loc[~cards["reference"], "final_status"].value_counts().to_dict(),
        deciders=cards.loc[~cards["reference"], "decided_by"].value_counts().to_dict(),
        references=int(cards["reference"].sum()),
        alerts=alerts.head(SHOWN.alerts).to_dict("records"),
        alert_count=len(alerts),
        pictured=pictured,
        listed=listed,
        examples=[] if pictured else cards_with_figures(found, _examples(cards), SHOWN.picture_pixels),
        unread=cards.iloc[unread[: SHOWN.rows]].to_dict("records"),
        unread_count=len(unread),
        surveys=surveys.head(SHOWN.rows).to_dict("records"),
    )


def islands_context(tally: Tally, only: str | None = None) -> dict[str, Any]:
    """What ``cards_islands.html`` needs to draw one island, or all of them with those that have alerts first."""
    alerted = tally.alerts.loc[tally.alerts["open"], "island"]
    islands = [only] if only else list(dict.fromkeys([*alerted.unique(), *tally.surveys["island"].unique()]))
    return {
        "tally": tally,
        "colour": species_colour,
        "group_name": group_name,
        "island_count": len(islands),
        "glance": _latest(tally, islands[: SHOWN.islands_at_a_glance]),
        "islands": [_island(tally, name) for name in islands[: SHOWN.islands]],
    }


def _queue(found: "Identification") -> tuple[list[dict[Any, Any]], list[dict[Any, Any]]]:
    """The head of the review queue with pictures, and the next cards without."""
    tally, alerts = found.tally, found.tally.queued_alerts
    doubts = min(SHOWN.pictures_of_doubts, len(tally.queue) - alerts)
    first = range(min(SHOWN.pictures - doubts, len(tally.queue)))
    after = max(alerts, len(first))
    chosen = [*first, *range(after, min(after + doubts, len(tally.queue)))]
    others = [place for place in range(min(len(tally.queue), len(chosen) + SHOWN.rows)) if place not in chosen]
    shown = cards_with_figures(found, tally.queued(chosen), SHOWN.picture_pixels)
    rest = [card for card in shown if not card["figure"]] + tally.queued(others).to_dict("records")
    return [card for card in shown if card["figure"]], rest


def _examples(cards: pd.DataFrame) -> pd.DataFrame:
    """With nothing to review, the surest card of a few species shows what the machine took for prints."""
    named = cards.loc[cards["status"] == "identified", ["confidence", "card_id", "species"]]
    surest = named[named["confidence"] == named.groupby("species")["confidence"].transform("max")]
    return cards.loc[surest.sort_values("card_id").drop_duplicates("species").index[:3]].assign(why="")


def _latest(tally: Tally, islands: list[str]) -> list[list[dict[Any, Any]]]:
    """For each island, the rows of its latest survey."""
    latest = _latest_surveys(tally.surveys[tally.surveys["island"].isin(islands)])
    rows = tally.islands.merge(latest[["island", "survey"]]).to_dict("records")
    return [[row for row in rows if row["island"] == island] for island in islands]


def _latest_surveys(surveys: pd.DataFrame) -> pd.DataFrame:
    """A dated survey is preferred to an undated one, which may be no more than a few stray scans."""
    dated_last = surveys.sort_values("first_date", key=lambda dates: dates != "", kind="stable")
    return dated_last.drop_duplicates("island", keep="last")


def _island(tally: Tally, name: str) -> dict[str, Any]:
    surveys = tally.surveys[tally.surveys["island"] == name]
    latest = _latest_surveys(surveys).to_dict("records")[0]
    rows = tally.islands[tally.islands["island"] == name]
    recent = rows[rows["survey"].isin(surveys["survey"].tail(SHOWN.surveys))]
    return {
        "name": name,
        "survey": latest,
        "survey_count": len(surveys),
        "rows": rows[rows["survey"] == latest["survey"]].to_dict("records"),
        "history": [own.to_dict("records") for _, own in recent.groupby("survey", sort=False)],
        "charts": trend_charts(recent) if len(surveys) > 1 else [],
        "mixed_nights": surveys["most_nights"].max() > surveys["fewest_nights"].min(),
    }
