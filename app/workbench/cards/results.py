"""The results on screen: the last run, brought up to date with the archive, exactly as its exports are."""

import dataclasses
import threading
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ichnos.cluster.compute import Compute
from ichnos.cluster.runner import Runner
from ichnos.flows.cards.identify import Identification
from ichnos.flows.cards.last_run import repeat_last_run
from ichnos.flows.cards.readings import CARDS_A_SHELF
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import ADJUSTMENTS, CARDS
from ichnos.storage.errors import DamageError, IchnosError
from ichnos.storage.log import Row
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.tables import LAST_USED, RUNS
from ichnos.workbench.bench import bench

_READ_BY_A_RUN = (CARDS, ADJUSTMENTS, RUNS, LAST_USED)
_SECONDS_A_PAGE_MAY_WAIT = 3.0


class NeedsRun(IchnosError):
    """There are no results that are true of the archive as it stands."""


class _Impatient(Runner):
    """Reads a few new or adjusted cards while a page waits. More is a job, with a progress bar."""

    def map(self, *work: Any, total: int, seconds: float, **rest: Any) -> Iterator[Any]:
        if total > CARDS_A_SHELF and seconds > _SECONDS_A_PAGE_MAY_WAIT:
            raise NeedsRun("Many cards have been added or changed since the last run.")
        return super().map(*work, total=total, seconds=0, **rest)


class Results:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._lock = threading.Lock()
        self._found: Identification | None = None
        self._inputs: list[pa.Table] = []

    def current(self) -> Identification:
        with self._lock:
            snapshot = self._archive.snapshot()
            if self._found and self._found.snapshot is snapshot:
                return self._found
            if self._found and self._reads_the_same(snapshot):
                found = dataclasses.replace(self._found, snapshot=snapshot)
            else:
                self._found = None
                found = self._repeat()
                self._inputs = [found.snapshot.arrow(table) for table in _READ_BY_A_RUN]
            found.tally  # noqa: B018  (worked out before any other thread is given it)
            self._found = found
            return found

    def recent(self) -> Identification:
        """Without waiting for a new tally, so the very latest reviews may be missing from it."""
        found = self._found
        return found if found and self._reads_the_same(self._archive.snapshot()) else self.current()

    def _reads_the_same(self, snapshot: Snapshot) -> bool:
        """A snapshot hands on the very tables that have not changed."""
        return all(snapshot.arrow(table) is was for table, was in zip(_READ_BY_A_RUN, self._inputs, strict=True))

    def _repeat(self) -> Identification:
        try:
            with _Impatient(Compute(workers=1)) as runner:
                return repeat_last_run(self._archive, runner)
        except DamageError:
            raise
        except IchnosError as error:
            # What follows the first sentence is advice for the command line.
            raise NeedsRun(str(error).partition(". ")[0].removesuffix(".") + ".") from error


def results(*, recent: bool = False) -> Identification:
    kept = bench().keep(Results)
    return kept.recent() if recent else kept.current()


def card_in(found: Identification, card_id: str) -> Row:
    """A card's row of the tally, with its ``scan_id``."""
    rows = found.cards[found.cards["card_id"] == card_id].to_dict("records")
    if not rows:
        raise IchnosError(f"These results have no card {card_id}. It may have been withdrawn.")
    (stored,) = found.snapshot.rows(CARDS, [card_id])
    return stored | {str(name): value for name, value in rows[0].items()}
