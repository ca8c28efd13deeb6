"""One spelling for the names of islands, sites, lines and grids."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

_MACRON = "\u0304"


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, macrons, the style of apostrophes, or a number's zeros.

    >>> name_key("Motu Iti") == name_key(" motu  iti "), name_key("07") == name_key("7")
    (True, True)
    """
    key = " ".join(unicodedata.normalize("NFKD", name).casefold().replace(_MACRON, "").replace("’", "'").split())
    return (key.lstrip("0") or "0") if key.isdigit() else key


def one_spelling(names: pd.Series, known: Iterable[str] = ()) -> pd.Series:
    """Spell alike the names that share a key: as ``known`` does, or else in the most careful way found among them."""
    codes, distinct = pd.factorize(names.fillna(""))
    spellings = [" ".join(unicodedata.normalize("NFC", name).split()) for name in distinct.tolist()]
    best = {name_key(name): name for name in sorted(spellings, key=_care)}
    best |= {name_key(name): name for name in sorted(set(known), key=_care)}
    chosen = pd.array([best[name_key(name)] for name in spellings], dtype="str")
    return pd.Series(chosen.take(np.asarray(codes)), index=names.index, name=names.name)


def _care(name: str) -> tuple[int, bool, int, int, str]:
    """Macrons and mixed case take trouble to type, so they were meant."""
    macrons = unicodedata.normalize("NFD", name).count(_MACRON)
    return macrons, not (name.islower() or name.isupper()), sum(map(str.isupper, name)), -len(name), name
