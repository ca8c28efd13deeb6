"""Long work, done in the background while pages show its progress. One job runs at a time."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ichnos.failures import USERS_FAILURES, explain
from ichnos.opening import Where
from ichnos.storage.errors import IchnosError, Refusal

UNEXPECTED = "Something went wrong inside Ichnos. The terminal that runs the workbench has the details."
_SECONDS_TO_STOP = 5


@dataclass(frozen=True)
class Outcome:
    """What to tell the user. ``link`` is a button's words and its address; a ``download`` starts by itself."""

    message: str
    notes: Sequence[str] = ()
    refused: Sequence[Refusal] = ()
    link: tuple[str, str] | None = None
    download: str | None = None
    failed: bool = False


Work = Callable[[Where], Outcome]
"""Given the keywords that say where to run and that report progress. It runs outside any request."""


class _Stopped(IchnosError):
    pass


class Job:
    def __init__(self, number: int, title: str) -> None:
        self.number, self.title = number, title
        self.step = ("", 0, 0)
        self.outcome: Outcome | None = None
        self.stopping = False

    def run(self, work: Work, where: Where) -> None:
        try:
            self.outcome = work({**where, "progress": self._progress})
        except USERS_FAILURES as error:
            self.outcome = Outcome(explain(error), failed=True)
        except Exception:
            logging.getLogger("ichnos").exception("%s failed", self.title)
            self.outcome = Outcome(UNEXPECTED, failed=True)

    def describe(self) -> dict[str, Any]:
        step = dict(zip(("label", "done", "total"), self.step, strict=True))
        return {"number": self.number, "title": self.title, **step, "outcome": self.outcome and asdict(self.outcome)}

    def _progress(self, label: str, done: int, total: int) -> None:
        if self.stopping:
            raise _Stopped("Stopped. The archive is unharmed, and starting again carries on from here.")
        self.step = (label, done, total)


class Jobs:
    def __init__(self, where: Where) -> None:
        self.all: list[Job] = []
        self._where = where
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @property
    def running(self) -> Job | None:
        return next((job for job in self.all[-1:] if job.outcome is None), None)

    def start(self, title: str, work: Work) -> Job:
        with self._lock:
            if running := self.running:
                raise IchnosError(f"{running.title} is still under way. Try again when it has finished.")
            self.all.append(job := Job(len(self.all) + 1, title))
            self._thread = threading.Thread(target=job.run, args=(work, self._where), name=title, daemon=True)
            self._thread.start()
        return job

    def close(self) -> None:
        """Give a running job a moment to stop its workers. Cutting it short harms nothing."""
        if (running := self.running) and self._thread:
            running.stopping = True
            self._thread.join(_SECONDS_TO_STOP)
