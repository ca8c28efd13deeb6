"""Failures that a user can mend. Each message says what was wrong, where, and what to do."""

from typing import NamedTuple


class IchnosError(Exception):
    """A failure with a message meant for the user, who needs no traceback."""


class InputError(IchnosError):
    """A scan, radar file, sheet, library or model that cannot be used."""


class DamageError(IchnosError):
    """Something stored in the archive is missing or fails its checksum."""


class Refusal(NamedTuple):
    """One input that was left out while the rest went on."""

    file: str
    cause: str
