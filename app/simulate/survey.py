"""Folders of simulated cards, laid out as a ranger would bring them, with the truth beside them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ichnos.simulate.cards import FULL, SPECIES, CardStyle, simulate_card
from ichnos.simulate.trackways import TruePrint

# Invented islands, with each species' chance of tracking a tunnel.
ISLANDS: Mapping[str, Mapping[str, float]] = {
    "Motu Nui": {"Rattus rattus": 0.5, "Mus musculus": 0.25, "Mustela erminea": 0.15},
    "Motu Roa": {"Rattus exulans": 0.45, "Erinaceus europaeus": 0.15},
    "Motu Pōhatu": {"Mus musculus": 0.3, "Rattus norvegicus": 0.1},
}


class SimulatedSurvey(NamedTuple):
    scans: Path
    sheet: Path
    cards: pd.DataFrame  # the sheet's columns, and the true ``species`` joined by ";"
    prints: pd.DataFrame  # ``file``, and the fields of TruePrint


def write_survey(
    folder: Path,
    islands: Mapping[str, Mapping[str, float]] = ISLANDS,
    *,
    lines: int = 2,
    tunnels: int = 5,
    dates: Sequence[str] = ("2026-11-14",),
    seed: int = 0,
    style: CardStyle = FULL,
    suffix: str = ".jpg",
) -> SimulatedSurvey:
    """A card from every tunnel on every date. The sheet says where each came from, and not what walked on it."""
    random = np.random.default_rng([seed, 0])
    rows = [
        {"island": island, "line": chr(ord("A") + line), "tunnel": tunnel + 1, "date": date}
        for date in dates
        for island in islands
        for line in range(lines)
        for tunnel in range(tunnels)
    ]
    visitors = [
        [name for name, chance in islands[str(row["island"])].items() if random.random() < chance] for row in rows
    ]
    return _write(folder, pd.DataFrame(rows), visitors, (seed, 1), style, "card{:04}" + suffix)


def write_reference(
    folder: Path,
    species: Sequence[str] = (*SPECIES, "none"),
    *,
    cards_each: int = 6,
    seed: int = 0,
    style: CardStyle = FULL,
    suffix: str = ".jpg",
) -> SimulatedSurvey:
    """Training cards, two animals to a card, whose sheet gives the species. ``none`` makes blank cards."""
    names = [name for name in species for _ in range(cards_each)]
    visitors = [[] if name == "none" else [name, name] for name in names]
    return _write(folder, pd.DataFrame({"species": names}), visitors, (seed, 2), style, "known{:04}" + suffix)


def _write(
    folder: Path, sheet: pd.DataFrame, visitors: list[list[str]], seed: tuple[int, int], style: CardStyle, name: str
) -> SimulatedSurvey:
    sheet.insert(0, "file", [name.format(number + 1) for number in range(len(sheet))])
    species, prints = [], []
    for number, file in enumerate(sheet["file"]):
        card = simulate_card(visitors[number], (*seed, number), style)
        card.save(folder / "scans" / file)
        species.append(";".join(card.species) or "none")
        prints += [(file, *each) for each in card.prints]
    truth = SimulatedSurvey(
        folder / "scans",
        folder / "cards.csv",
        sheet.assign(species=species),
        pd.DataFrame(prints, columns=["file", *TruePrint._fields]),
    )
    sheet.to_csv(truth.sheet, index=False)
    truth.cards.to_csv(folder / "truth-cards.csv", index=False)
    truth.prints.round(3).to_csv(folder / "truth-prints.csv", index=False)
    return truth
