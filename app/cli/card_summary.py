"""What ``cards identify`` and ``cards diff`` say on the terminal."""

import pandas as pd

from ichnos.cli.console import say, say_table
from ichnos.flows.cards.diff import NEW_TO_ISLAND, Difference
from ichnos.flows.cards.identify import Identification
from ichnos.storage.runs import STARTER
from ichnos.storage.species import genus
from ichnos.wording import counted

_MOST_ALERTS, _MOST_SURVEYS, _MOST_CHANGES = 20, 12, 25


def say_identification(found: Identification) -> None:
    tally = found.tally
    alerts = tally.alerts[tally.alerts["open"]]
    for alert in alerts.head(_MOST_ALERTS).itertuples():
        checked = "confirmed" if alert.confirmed else f"look at {alert.file}"
        say(f"ALERT  {alert.message} (survey {alert.survey}; {checked})", colour="red", bold=True)
    _say_rest(len(alerts), _MOST_ALERTS, "alert", "alerts.csv")

    library, statuses = found.library, found.cards["status"].value_counts()
    say(
        f"Run {found.run}: {counted(len(found.cards), 'card')}, by the {found.method} method with the library "
        f"'{library.name}' ({library.id}). {found.readings.computed:,} matched now, the rest already stored."
    )
    if library.name == STARTER:
        say("The starter library never names a rat's species. `ichnos cards train` makes one that does.")
    say(", ".join(f"{number:,} {status}" for status, number in statuses.items()) + f"; {len(tally.queue):,} to review.")

    for survey in tally.surveys.sort_values("last_date", kind="stable").tail(_MOST_SURVEYS).sort_index().itertuples():
        days = " to ".join(dict.fromkeys(filter(None, (str(survey.first_date), str(survey.last_date)))))
        size = f"{counted(int(str(survey.tunnels)), 'tunnel')} on {counted(int(str(survey.lines)), 'line')}"
        say(f"\n{survey.island or 'No island given'}, survey {survey.survey} ({days or 'no dates'}; {size})", bold=True)
        rows = found.islands[(found.islands["island"] == survey.island) & (found.islands["survey"] == survey.survey)]
        _say_indices(rows[(rows["tracked"] > 0) | (rows["species"] == "Rattus")])
    say()
    _say_rest(len(tally.surveys), _MOST_SURVEYS, "earlier survey", "islands.csv")


def _say_indices(rows: pd.DataFrame) -> None:
    def index(row: dict) -> str:
        if pd.isna(row["index_pct"]):
            return "unknown"
        if not row["tracked"]:
            return f"0% (at most {row['upper_pct']:.1f}%)"
        return f"{row['index_pct']:.2f}%" + (
            f" (SE {row['index_se_pct']:.2f})" if pd.notna(row["index_se_pct"]) else ""
        )

    say_table(
        ["", "tracked", "unresolved", "missing", "tracking index"],
        (
            [row["common_name"], row["tracked"], row["unresolved"], row["missing"], index(row)]
            for row in rows.to_dict("records")
        ),
    )


def say_difference(difference: Difference) -> None:
    islands, cards = difference.islands, difference.cards
    new = islands[islands["change"] == NEW_TO_ISLAND]
    genera = new["species"].map(genus)
    implied = (genera == new["species"]) & new.assign(species=genera).duplicated(["island", "survey", "species"], False)
    for row in new[~implied].head(_MOST_ALERTS).itertuples():
        say(f"NEW  {row.species} on {row.island or 'no named island'} (survey {row.survey})", colour="red", bold=True)
    before, after = (f"run {run.Index} ({run.method}, library {run.model})" for run in difference.runs.itertuples())
    changed = f"{counted(len(islands), 'tally', 'tallies')} and {counted(len(cards), 'card')}"
    say(f"From {before} to {after}, {changed} changed.", bold=True)
    if len(islands):
        shown = islands.head(_MOST_CHANGES)
        moves = {name: _moves(shown, name) for name in ("tracked", "index_pct")}
        _say_frame(shown[["change", "island", "survey", "species"]].assign(**moves), len(islands), "tally row")
    if len(cards):
        shown = cards.head(_MOST_CHANGES)
        said = {
            f"verdict{side}": shown[f"species{side}"].where(shown[f"species{side}"] != "", shown[f"status{side}"])
            for side in ("_before", "_after")
        }
        verdicts = _moves(pd.DataFrame(said), "verdict")
        reviewed = (shown["final_species_after"] != shown["species_after"]).map({True: "overruled", False: ""})
        columns = shown[["change", "island", "file", "card_id"]].assign(machine=verdicts, person=reviewed)
        _say_frame(columns, len(cards), "card")


def _moves(rows: pd.DataFrame, name: str) -> pd.Series:
    before, after = (rows[f"{name}_{side}"].astype("str").fillna("").replace("", "-") for side in ("before", "after"))
    return before + " -> " + after


def _say_frame(shown: pd.DataFrame, total: int, noun: str) -> None:
    say()
    say_table(list(shown.columns), shown.itertuples(index=False))
    _say_rest(total, len(shown), noun, "the files that --out writes")


def _say_rest(total: int, shown: int, noun: str, where: str) -> None:
    if total > shown:
        say(f"... and {counted(total - shown, noun)} more, in {where}.")
