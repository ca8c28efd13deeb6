"""From a column of text to typed values. Nothing that could mean two things is guessed.

Each parser takes a `Column` and returns a Series. A column's distinct texts are parsed once each.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from ichnos.storage.errors import InputError
from ichnos.storage.sheets.rows import LIMITS
from ichnos.storage.sheets.spelling import one_spelling

_MISSING = frozenset({"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat"})
_SPREADSHEET_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{2,})|Err:\d+")
_DITTO = frozenset({'"', "''", "〃", "”", "“", "ditto", "as above"})
_INVISIBLE = dict.fromkeys(map(ord, "\0\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # How exports keep Excel from dropping a number's zeros.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
_MADE_A_DATE = re.compile(
    rf"(?:19|20)\d\d-\d\d-\d\d([ T].*)?|\d\d?[-. ]+{_MONTH}([- ]\d+)?|{_MONTH}-\d\d|\d\d?([/.])\d\d?\3(?:19|20)\d\d",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_DEGREES = re.compile(r"(\d+)\s*[° ]\s*(\d+(?:[.,]\d+)?)\s*['′’]?\s*(?:(\d+(?:[.,]\d+)?)\s*(?:\"|”|′′|'')?)?")


class Column:
    """One column's cells, tidied. ``delimiter`` is the CSV file's, or empty for a workbook."""

    def __init__(self, heading: str, cells: pd.Series, delimiter: str) -> None:
        self.heading, self.delimiter, self._rows = heading.strip(), delimiter, cells.index
        if (long := cells.str.len() > LIMITS.cell_characters).any():
            raise InputError(
                f"row {long.idxmax()}, column '{self.heading}', has more than {LIMITS.cell_characters:,} characters."
            )
        self._codes, distinct = pd.factorize(cells)
        self.texts = [_tidy(text) for text in distinct.tolist()]

    def parse(self, parser: Callable[[str], object], dtype: Any, *, missing: object = None) -> pd.Series:
        """Apply ``parser`` to each cell that is not empty. Its InputError comes out with the row and the value."""
        values = []
        for code, text in enumerate(self.texts):
            try:
                if text[:1] in "#E" and _SPREADSHEET_ERROR.fullmatch(text):
                    raise InputError("that is a spreadsheet's error, so type the value in")
                if text.lower() in _DITTO:
                    raise InputError("write the value out in every row")
                values.append(parser(text) if text else missing)
            except InputError as error:
                row = self._rows[(self._codes == code).argmax()]
                raise InputError(f"row {row}, column '{self.heading}', has '{text[:80]}': {error}.") from error
        return pd.Series(pd.array(values, dtype=dtype).take(self._codes), index=self._rows, dtype=dtype)

    def require(self) -> None:
        for code, text in enumerate(self.texts):
            if not text:
                raise InputError(
                    f"row {self._rows[(self._codes == code).argmax()]} has no '{self.heading}'. Fill it in."
                )


Parser = Callable[[Column], pd.Series]


def _tidy(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    text = text.strip()
    if text[:1] == "=" and (quoted := _TEXT_FORMULA.fullmatch(text)):
        text = quoted[1]
    return "" if text.lower() in _MISSING else text


def file_names(column: Column) -> pd.Series:
    return column.parse(lambda text: text.replace("\\", "/"), "str", missing="")


def names(column: Column) -> pd.Series:
    return one_spelling(column.parse(str, "str", missing=""))


def labels(column: Column) -> pd.Series:
    """Names such as ``1-10``, which a spreadsheet turns into dates."""

    def label(text: str) -> str:
        if _MADE_A_DATE.fullmatch(text):
            raise InputError(
                "that is a date, which a spreadsheet makes of a label such as 1-10. "
                "Format the column as text, and type the labels again"
            )
        return re.sub(r"^(\d+)\.0$", r"\1", text)  # A column of whole numbers that passed through floats.

    return one_spelling(column.parse(label, "str", missing=""))


def choice(meanings: Mapping[Any, str], dtype: Any, missing: object) -> Parser:
    """``meanings`` gives each value its words, parted by commas. The first is the one that messages suggest."""
    values = {word: value for value, words in meanings.items() for word in words.split(", ")}

    def chosen(text: str) -> object:
        if (word := " ".join(text.casefold().split())) not in values:
            raise InputError("write " + " or ".join(words.split(", ")[0] for words in meanings.values()))
        return values[word]

    return lambda column: column.parse(chosen, dtype, missing=missing)


def numbers(low: float, high: float, unit: str = "", *, whole: bool = False) -> Parser:
    """Numbers from ``low`` to ``high``, which may be followed by what the pattern ``unit`` matches."""

    def parse(column: Column) -> pd.Series:
        def bare(text: str) -> str:
            text = _plain_signs(text)
            return re.sub(rf"\s*(?:{unit})$", "", text, flags=re.IGNORECASE) if unit else text

        marks = _decimal_marks([bare(text) for text in column.texts], column.delimiter)

        def number(text: str) -> float:
            value = _number(bare(text), marks, low, high)
            if not low <= value <= high or (whole and not value.is_integer()):
                raise InputError(f"it must be a {'whole ' * whole}number from {low:,.10g} to {high:,.10g}")
            return value

        return column.parse(number, "Int64" if whole else "float64", missing=None if whole else math.nan)

    return parse


def degrees(most: float, hemispheres: str) -> Parser:
    """Decimal degrees, or degrees, minutes and seconds. ``hemispheres`` is the positive letter, then the negative."""

    def angle(text: str) -> float:
        text = _plain_signs(text.replace("º", "°")).upper()
        letters = [letter for letter in (text[:1], text[-1:]) if letter and letter in hemispheres]
        negative = hemispheres[1] in letters or "-" in text[:2]
        text = text.lstrip(f"{hemispheres}+- ").rstrip(f"{hemispheres}° ")
        if parts := _DEGREES.fullmatch(text):
            whole, minutes, seconds = (float((part or "0").replace(",", ".")) for part in parts.groups())
            value = whole + minutes / 60 + seconds / 3600 if max(minutes, seconds) < 60 else math.inf
        else:
            value = _number(text, {".", ","}, 0, most)
        if value > most:
            raise InputError(f"it must be in degrees, from -{most} to {most}")
        return -value if negative else value

    return lambda column: column.parse(angle, "float64", missing=math.nan)


def _plain_signs(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").lstrip("'")


def _decimal_marks(texts: list[str], delimiter: str) -> set[str]:
    """What the column's unambiguous numbers use; failing that, what goes with the file's delimiter."""
    found = (re.search(r"([.,])\d+$", text) for text in texts if not _EITHER_WAY.fullmatch(text))
    return {mark[1] for mark in found if mark} or ({".", ","} if delimiter == ";" else {"."})


def _number(text: str, decimal_marks: set[str], low: float, high: float) -> float:
    if either := _EITHER_WAY.fullmatch(text):
        small, large = float(text.replace(",", ".")), float(text.replace(either[1], ""))
        if not low <= small <= high:
            return large
        if low <= large <= high and either[1] not in decimal_marks:
            raise InputError(f"that could be {small:g} or {large:g}, so write one of those")
        return small
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text := text.replace(",", ".")):
        raise InputError("that is not a number in this column's unit")
    return float(text)
