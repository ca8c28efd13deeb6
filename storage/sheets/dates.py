"""Dates as people and spreadsheets write them. Day and month are told apart by the column, and never guessed."""

import re
from contextlib import suppress
from datetime import date, timedelta

import pandas as pd

from ichnos.storage.errors import InputError
from ichnos.storage.sheets.spelling import one_spelling
from ichnos.storage.sheets.values import Column

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_TIME = re.compile(r"(?:t|,?\s+)\d\d?:\d\d.*$")
_NOISE = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")
_EXCEL_EPOCH = date(1899, 12, 30)
_YEARS = range(1950, 2100)  # Anything else is a slip.
_ADVICE = "write dates as 2024-04-03 (year, month, day)"


def dates(column: Column) -> pd.Series:
    meanings = {text: _meanings(text) for text in column.texts if text}
    orders = {order for found in meanings.values() if len(found) == 1 for order in found} - {"plain"}

    def day(text: str) -> date:
        found = meanings[text]
        if not found:
            raise InputError(f"that is not a whole date; {_ADVICE}")
        if len(orders) > 1 and "plain" not in found:
            raise InputError(f"the column has some dates with the day first and some with the month first; {_ADVICE}")
        if len(possible := {found[order] for order in (orders & found.keys()) or found}) > 1:
            either = " or ".join(f"{each.day} {_MONTHS[each.month - 1].title()}" for each in sorted(possible))
            raise InputError(f"that could be {either}, and nothing in the column tells day from month; {_ADVICE}")
        return possible.pop()

    return column.parse(day, "datetime64[s]")


def surveys(column: Column) -> pd.Series:
    """Names. One that can only be one date is written as ISO, since spreadsheets rewrite dates as they please."""

    def name(text: str) -> str:
        days = set(_meanings(text).values()) if re.search(r"\b\d{4}\b", text) and ":" not in text else set()
        return days.pop().isoformat() if len(days) == 1 else text

    return one_spelling(column.parse(name, "str", missing=""))


def _meanings(text: str) -> dict[str, date]:
    """Each date that the text could be, by the order that it would then be in."""
    parts = re.findall(r"[0-9]+|[^\W\d_]+", _NOISE.sub("", _TIME.sub("", text.casefold()[:80])))
    if serial := re.fullmatch(r"([2-6]\d{4})([.,]\d+)?", text):  # A date cell that has lost its format.
        return {"plain": _EXCEL_EPOCH + timedelta(int(serial[1]))}
    if re.fullmatch(r"\d{8}", text):
        parts = [text[:4], text[4:6], text[6:]]
    if len(parts) != 3:
        return {}
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        orders = {"plain": (first, second, third)}
    elif second.isalpha():
        orders = {"plain": (third, second, first)}
    elif first.isalpha():
        orders = {"plain": (third, first, second)}
    else:
        orders = {"day first": (third, second, first), "month first": (third, first, second)}
    found = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError, OverflowError):
            found[order] = date(_year(year), _month(month), int(day))
    return found


def _year(text: str) -> int:
    year = int(text) if len(text) != 2 else int(text) + (2000 if int(text) < 69 else 1900)  # As POSIX pivots.
    if year not in _YEARS:
        raise ValueError(text)
    return year


def _month(text: str) -> int:
    named = [number for number, name in enumerate(_MONTHS, 1) if len(text) >= 3 and name.startswith(text)]
    return named[0] if named else int(text)
