"""What changed between two kept runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ichnos.flows.cards.identify import COMMAND
from ichnos.storage.archive import Archive
from ichnos.storage.errors import IchnosError
from ichnos.storage.runs import list_runs, read_run_table
from ichnos.storage.species import is_predator

_TALLY_KEY = ["island", "survey", "species"]
_TALLY_VALUES = ["cards", "tracked", "unresolved", "missing", "index_pct"]
_VERDICT = ["status", "species", "final_status", "final_species"]
_SIDES = ("_before", "_after")
NEW_TO_ISLAND, NEW_DETECTION, DETECTION_GONE = "new to the island", "new detection", "detection gone"
_ORDER = [NEW_TO_ISLAND, NEW_DETECTION, DETECTION_GONE, "changed", "added", "left out"]


@dataclass(frozen=True)
class Difference:
    """The rows that differ, new detections first. Each has a ``change``, and columns ending _before and _after."""

    runs: pd.DataFrame
    islands: pd.DataFrame
    cards: pd.DataFrame


def diff(archive: Archive, before: int | None = None, after: int | None = None) -> Difference:
    """By default ``after`` is the last run, and ``before`` the one before it."""
    runs = list_runs(archive).query("command == @COMMAND", local_dict={"COMMAND": COMMAND})
    if len(runs) < 2:
        raise IchnosError("A comparison needs two kept runs of `ichnos cards identify`.")
    after = runs.index[-1] if after is None else after
    before = max(runs.index[runs.index < after], default=after) if before is None else before
    if unknown := [run for run in (before, after) if run not in runs.index]:
        raise IchnosError(f"Run {unknown[0]} is no kept run of `cards identify`. `ichnos runs` lists them.")
    runs = runs.loc[[before, after]]

    def tables(name: str) -> list[pd.DataFrame]:
        return [read_run_table(archive.store, {"manifest": manifest}, name) for manifest in runs["manifest"]]

    return Difference(runs, _islands(*tables("islands")), _cards(*tables("cards")))


def _islands(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    rows = _side_by_side(before, after, _TALLY_KEY, _TALLY_VALUES)
    was, now = (rows[f"tracked{side}"].fillna(0) for side in _SIDES)
    rounds = [pd.MultiIndex.from_frame(run[["island", "survey"]]) for run in (rows, before, after)]
    in_before, in_after = rounds[0].isin(rounds[1]), rounds[0].isin(rounds[2])
    ever_before = was.groupby([rows["island"], rows["species"]]).transform("sum") > 0
    rows["change"] = _first_that_holds(
        {
            NEW_TO_ISLAND: (now > 0) & ~ever_before,
            NEW_DETECTION: (now > 0) & (was == 0),
            DETECTION_GONE: (was > 0) & (now == 0) & in_after,
            "added": ~in_before,
            "left out": ~in_after,
        }
    )
    # A species that only one run's library names has rows of zeros in that run alone, which is no change.
    one_sided = rows["cards_before"].isna() | rows["cards_after"].isna()
    rows = rows[_differs(rows, _TALLY_VALUES) & ~(one_sided & (was + now == 0))]
    counts = {f"{name}{side}": "Int64" for name in _TALLY_VALUES[:-1] for side in _SIDES}
    return _ordered(rows.astype(counts), rows["species"].map(is_predator).astype(bool), _TALLY_KEY)


def _cards(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    hashes = [pd.util.hash_pandas_object(run[["card_id", *_VERDICT]], index=False) for run in (before, after)]
    before, after = before[~hashes[0].isin(hashes[1])], after[~hashes[1].isin(hashes[0])]
    names = pd.concat([after, before])[["card_id", "file", "page", "island", "survey"]].drop_duplicates("card_id")
    verdicts = _side_by_side(before, after, ["card_id"], _VERDICT)
    rows = names.merge(verdicts, on="card_id").fillna("")
    pairs = zip(*(rows[f"species{side}"].tolist() for side in _SIDES), strict=True)
    sets = [(set(was.split(";")) - {""}, set(now.split(";")) - {""}) for was, now in pairs]
    gained, lost = (np.array([bool(pair[side] - pair[1 - side]) for pair in sets], bool) for side in (1, 0))
    added, left_out = (rows[f"status{side}"] == "" for side in _SIDES)
    rows["change"] = _first_that_holds(
        {NEW_DETECTION: gained, "added": added, "left out": left_out, DETECTION_GONE: lost}
    )
    predator = pd.Series([any(map(is_predator, now - was)) for was, now in sets], rows.index, bool)
    return _ordered(rows, predator, ["island", "survey", "file", "page"])


def _side_by_side(before: pd.DataFrame, after: pd.DataFrame, key: list[str], values: list[str]) -> pd.DataFrame:
    return before[key + values].merge(after[key + values], how="outer", on=key, suffixes=_SIDES)


def _first_that_holds(changes: dict[str, ArrayLike]) -> np.ndarray:
    return np.select([np.asarray(holds, bool) for holds in changes.values()], np.array(list(changes)), "changed")


def _differs(rows: pd.DataFrame, columns: list[str]) -> pd.Series:
    was, now = (rows[[name + side for name in columns]].fillna(-1).to_numpy(float) for side in _SIDES)
    return pd.Series((was != now).any(axis=1), rows.index)


def _ordered(rows: pd.DataFrame, predator: pd.Series, then: list[str]) -> pd.DataFrame:
    rank = pd.Index(_ORDER).get_indexer(pd.Index(rows["change"])) * 2 + ~predator
    rows = rows.assign(rank=rank).sort_values(["rank", *then], ignore_index=True)
    return rows[["change", *rows.columns.drop(["change", "rank"])]]
