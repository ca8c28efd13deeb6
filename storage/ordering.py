"""The order in which people number their files, grids and surveys."""

import re


def in_counting_order(name: str) -> str:
    """A sort key that puts G2 before G10, in either case."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
