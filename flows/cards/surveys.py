"""Which survey, line and tunnel each card belongs to."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from ichnos.storage.ordering import in_counting_order
from ichnos.storage.sheets import name_key, one_spelling


class Layout(NamedTuple):
    """Tunnels, lines and surveys, numbered from 0. An island's surveys are numbered together, earliest first.

    ``tunnel`` has a value for each card that is tallied, ``line`` and ``disturbed`` for each tunnel, and ``survey``
    for each line.
    """

    tunnel: np.ndarray
    line: np.ndarray
    disturbed: np.ndarray
    survey: np.ndarray

    @property
    def survey_of_cards(self) -> np.ndarray:
        return self.survey[self.line[self.tunnel]]

    def highest(self, of_cards: np.ndarray) -> np.ndarray:
        """For each tunnel, the highest of its cards' values."""
        of_tunnels = np.zeros(len(self.line), of_cards.dtype)
        np.maximum.at(of_tunnels, self.tunnel, of_cards)
        return of_tunnels


def island_names(cards: pd.DataFrame) -> pd.Series:
    """One spelling for each island. Islands of one name in several regions are told apart by the region's."""
    island, region = one_spelling(cards["island"]), one_spelling(cards["region"])
    pairs = pd.DataFrame({"island": island, "region": region})[(region != "") & (island != "")].drop_duplicates()
    namesakes = pairs.loc[pairs["island"].duplicated(), "island"]
    if namesakes.empty:
        return island
    return island.mask(island.isin(namesakes) & (region != ""), island + " (" + region + ")")


def survey_names(cards: pd.DataFrame, island: pd.Series, within_days: int) -> pd.Series:
    """The survey as named; or else the first date of the island's round; or else, with no date, the ingest."""
    named = one_spelling(cards["survey"])
    dates = cards["date"].where((named == "") & ~cards["reference"], "")
    visit, example = number_groups(sorted_codes(island), sorted_codes(dates))
    starts, last_island, start, end = [], None, "", ""
    for this_island, day in zip(island.iloc[example].tolist(), dates.iloc[example].tolist(), strict=True):
        if this_island != last_island or day > end:
            last_island, start = this_island, day
            end = day and (date.fromisoformat(day) + timedelta(within_days)).isoformat()
        starts.append(start)
    rounds = pd.Series(pd.array(starts, dtype="str").take(visit), cards.index)
    return named.mask(named == "", rounds.mask((rounds == "") & ~cards["reference"], cards["ingest"]))


def lay_out(cards: pd.DataFrame) -> tuple[Layout, pd.DataFrame]:
    """The layout of cards whose ``island`` and ``survey`` are settled, and a table with a row for each survey.

    A card with no ``tunnel`` is a tunnel of its own, and the cards with no ``line`` form one line.
    """
    group, example = number_groups(sorted_codes(cards["island"]), sorted_codes(cards["survey"]))
    surveys = _describe(cards, group, example)
    survey = np.argsort(surveys.index.to_numpy())[group]
    line, line_example = number_groups(survey, label_codes(cards["site"]), label_codes(cards["line"]))
    alone = np.where(cards["tunnel"] == "", np.arange(1, len(cards) + 1), 0)
    tunnel, tunnel_example = number_groups(line, label_codes(cards["tunnel"]), alone)
    disturbed = np.bincount(tunnel, cards["disturbed"].to_numpy()) > 0
    layout = Layout(tunnel, line[tunnel_example], disturbed, survey[line_example])
    counts = {
        "lines": np.bincount(layout.survey),
        "tunnels": np.bincount(layout.survey[layout.line]),
        "scans": np.bincount(survey),
    }
    return layout, surveys.reset_index(drop=True).assign(**counts)


def number_groups(*codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct combinations of codes, in sorted order; and give the position of one row in each."""
    group = codes[0].astype(np.int64)
    for code in codes[1:]:
        group, _ = pd.factorize(group * (int(code.max(initial=0)) + 1) + code, sort=True)
    example = np.zeros(group.max(initial=-1) + 1, np.int64)
    example[group] = np.arange(len(group))
    return group, example


def sorted_codes(names: pd.Series) -> np.ndarray:
    return pd.factorize(names, sort=True)[0]


def label_codes(labels: pd.Series) -> np.ndarray:
    """Equal for labels that are spelt alike, such as ``a`` and ``A``, or ``01`` and ``1``."""
    codes, distinct = pd.factorize(labels)
    return sorted_codes(pd.Series([name_key(label) for label in distinct.tolist()], dtype="str"))[codes]


def _describe(cards: pd.DataFrame, group: np.ndarray, example: np.ndarray) -> pd.DataFrame:
    """Indexed by group, and sorted by island, then by date. Undated surveys come last, by name."""
    codes, days = pd.factorize(cards["date"], sort=True)
    dated = pd.Series(np.where(cards["date"] == "", np.nan, codes)).groupby(group)
    names = pd.array([*days.tolist(), ""], dtype="str")
    nights = cards["nights"].groupby(group)
    surveys = pd.DataFrame(
        {
            "island": cards["island"].array.take(example),
            "survey": cards["survey"].array.take(example),
            "first_date": names.take(dated.min().fillna(len(days)).to_numpy().astype(np.int64)),
            "last_date": names.take(dated.max().fillna(len(days)).to_numpy().astype(np.int64)),
            "fewest_nights": nights.min(),
            "most_nights": nights.max(),
        }
    )
    keys = pd.DataFrame(
        {
            "island": surveys["island"],
            "undated": surveys["first_date"] == "",
            "date": surveys["first_date"],
            "name": surveys["survey"].map(in_counting_order),
        }
    )
    return surveys.loc[keys.sort_values(list(keys.columns), kind="stable").index]
