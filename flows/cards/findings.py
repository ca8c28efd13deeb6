"""What stands for each card once people have had their say, and what that says of each species."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from ichnos.flows.cards.surveys import number_groups
from ichnos.kernels.cards.tracking_index import CLEAR, MISSING, TRACKED, UNRESOLVED
from ichnos.storage.species import NONE, genus

ALL_RATS = "Rattus"


def final_word(cards: pd.DataFrame) -> dict[str, pd.Series]:
    """A review outranks the sheet's known species, which outranks the machine.

    One exception: a sheet's ``none`` cannot make a zero of a card whose scan is missing or unreadable.
    """
    known, reviewed = cards["known_species"], cards["reviewed_status"] != ""
    blank = (known == NONE) & (cards["status"] != "unreadable")
    named = (known != NONE) & (known != "")
    status = cards["status"].mask(blank, "blank").mask(named, "identified").mask(reviewed, cards["reviewed_status"])
    species = cards["species"].mask(blank, "").mask(named, known).mask(reviewed, cards["reviewed_species"])
    by = pd.array(["machine", "sheet", "review"], dtype="str").take(np.where(reviewed, 2, blank | named))
    return {"final_status": status, "final_species": species, "decided_by": pd.Series(by, cards.index)}


def in_doubt(cards: pd.DataFrame) -> np.ndarray:
    """The cards that the machine doubts, and on which no person has spoken."""
    return (cards["review"] & (cards["decided_by"] == "machine")).to_numpy(copy=True)


def split_species(joined: str) -> tuple[str, ...]:
    return tuple(filter(None, joined.split(";")))


def species_order(names: Iterable[str]) -> list[str]:
    """Rats first, and each genus before its species."""
    return sorted(set(names), key=lambda name: (genus(name) != ALL_RATS, name))


class Findings:
    """Cards' statuses and species. A million cards have few distinct ones, so a question is put once to each."""

    def __init__(self, status: pd.Series, species: pd.Series) -> None:
        self._kind, example = number_groups(pd.factorize(status)[0], pd.factorize(species)[0])
        self._kinds = list(zip(status.iloc[example], map(split_species, species.iloc[example]), strict=True))
        self.species = {name for _, names in self._kinds for name in names}

    def state(self, target: str) -> np.ndarray:
        """Each card's state for a species, or for a genus with all its species together."""

        def state(status: str, names: tuple[str, ...]) -> int:
            if target in names or target in map(genus, names):
                return TRACKED
            if genus(target) in names:
                return UNRESOLVED
            return CLEAR if status == "blank" or (status == "identified" and names) else MISSING

        return np.array([state(*kind) for kind in self._kinds], np.int8)[self._kind]

    def any_species(self, test: Callable[[str], bool]) -> np.ndarray:
        return np.array([any(map(test, names)) for _, names in self._kinds], bool)[self._kind]
