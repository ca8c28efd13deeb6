"""What every page and action has to hand: the archive, the jobs, and what the request says."""

import dataclasses
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from flask import current_app, request

from ichnos.opening import Where, signature
from ichnos.storage.archive import Archive
from ichnos.storage.errors import InputError
from ichnos.workbench.jobs import Jobs, Outcome, Work
from ichnos.workbench.transfers import Transfers

T = TypeVar("T")
Json = dict[str, Any]

_NAME_HEADER = "X-Ichnos-Name"
_LONGEST_NAME = 100


class Bench:
    def __init__(self, archive: Archive, where: Where) -> None:
        self.archive = archive
        self.jobs = Jobs(where)
        self.transfers = Transfers()
        self._kept: dict[object, Any] = {}

    def keep(self, kind: Callable[[Archive], T]) -> T:
        """This server's one ``kind(archive)``, for whatever must last between requests. Threads share it."""
        if kind not in self._kept:
            self._kept.setdefault(kind, kind(self.archive))
        return cast(T, self._kept[kind])

    def close(self) -> None:
        self.jobs.close()
        self.transfers.close()
        with suppress(OSError):  # an archive may be read-only
            self.archive.compact()  # a day's decisions would slow every later command


def bench() -> Bench:
    return cast(Bench, current_app.extensions["ichnos"])


def start_job(title: str, work: Work) -> Json:
    """The reply that makes a page show the job's progress, then its outcome."""
    return {"job": bench().jobs.start(title, work).number}


def done(outcome: Outcome) -> Json:
    """The reply to a form whose work needed no job."""
    return {"outcome": dataclasses.asdict(outcome)}


def reviewer() -> str:
    """The name that this request's decisions carry."""
    return signature(" ".join(unquote(request.headers.get(_NAME_HEADER, "")).split())[:_LONGEST_NAME])


def text(name: str) -> str:
    """A field of the request's JSON; empty if it is absent."""
    if not isinstance(value := _field(name), str | None):
        raise InputError(f"The {name} must be text.")
    return (value or "").strip()


def flag(name: str) -> bool:
    return _field(name) is True


def optional_number(name: str) -> float | None:
    if (value := _field(name)) in (None, ""):
        return None
    try:
        if math.isfinite(figure := float(value)):
            return figure
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"The {name} must be a number.")


def number(name: str) -> float:
    if (value := optional_number(name)) is None:
        raise InputError(f"Give the {name}.")
    return value


def _field(name: str) -> Any:
    if not isinstance(fields := request.get_json(), dict):
        raise InputError("The request must be a JSON object.")
    return fields.get(name)
