"""From the archive's cards to island tallies: blobs, prints, card verdicts, people's decisions, tallies."""

import bisect
import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import batched
from ichnos.flows.cards.catalogue import SCAN_COLUMNS, Selection, file_and_page, scans_of, select_cards
from ichnos.flows.cards.decisions import with_print_reviews, with_reviews
from ichnos.flows.cards.libraries import remember_library
from ichnos.flows.cards.marks import marks_stage
from ichnos.flows.cards.readings import Readings, prints_at, prints_in, read_cards, readings_stage, unreadable
from ichnos.flows.cards.tally import Tally, TallyRules, tally
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import METHODS
from ichnos.kernels.cards.records import Print
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import CARDS, SHEET_FIELDS
from ichnos.storage.errors import DamageError, IchnosError, Refusal
from ichnos.storage.runs import record_run
from ichnos.storage.scan_batches import Scan, read_scan
from ichnos.storage.snapshot import Snapshot

COMMAND = "cards identify"
PRINT_COLUMNS = ["card_id", "file", "page", *Print._fields[:-1], "reviewed_species", "reviewed_foot"]
_FROM_CATALOGUE = ["card_id", "file", "page", *SHEET_FIELDS, "ingest", "reference"]
_KEPT = ["card_id", "file", "page", "island", "survey", "status", "species", "review", "final_status", "final_species"]
_PIECES_AT_ONCE = 32


@dataclass(repr=False, eq=False)
class Identification:
    """What a run found. ``cards``, ``prints`` and ``islands`` are the tables that its CSV files hold."""

    snapshot: Snapshot
    selection: Selection
    library: Library
    method: str
    rules: TallyRules
    readings: Readings
    run: int | None = None

    @cached_property
    def tally(self) -> Tally:
        cards = select_cards(self.snapshot, self.selection, [*_FROM_CATALOGUE, "problem"])
        return tally(
            with_reviews(self.snapshot, _with_verdicts(cards, self.readings)),
            self.rules,
            self.library.part(self.method)["species"],
            self.selection.since,
        )

    @property
    def cards(self) -> pd.DataFrame:
        return self.tally.cards

    @property
    def islands(self) -> pd.DataFrame:
        return self.tally.islands

    @cached_property
    def prints(self) -> pd.DataFrame:
        """A row a print. For a very large archive, ``prints_in_pieces`` takes less memory."""
        return pd.concat([*self.prints_in_pieces()] or [pd.DataFrame(columns=PRINT_COLUMNS)], ignore_index=True)

    @cached_property
    def refused(self) -> list[Refusal]:
        """The stored scans that this run could not read. Those refused at ingest are only ``unreadable`` cards."""
        verdicts = self.readings.verdicts
        causes = verdicts.loc[verdicts["status"] == "unreadable", "reason"].to_dict() | self.readings.failures
        rows = self.snapshot.arrow(CARDS).take(np.array(list(causes), int)).to_pylist()
        return sorted(Refusal(file_and_page(row), cause) for row, cause in zip(rows, causes.values(), strict=True))

    def prints_in_pieces(self) -> Iterator[pd.DataFrame]:
        for pieces in batched(self.readings.pieces, _PIECES_AT_ONCE):
            prints = prints_in(self.snapshot.store, pieces)
            first, last = pieces[0].places[0], pieces[-1].places[-1]
            catalogue = self.snapshot.arrow(CARDS).slice(first, last - first + 1)
            cards = catalogue.select(["card_id", "file", "page", "scan_id"]).take(prints.index.to_numpy() - first)
            prints = pd.concat([cards.to_pandas(), prints.reset_index(drop=True)], axis="columns")
            yield with_print_reviews(self.snapshot, prints)[PRINT_COLUMNS]

    def prints_of(self, card_ids: Iterable[str]) -> dict[str, list[Print]]:
        pieces, found = self.readings.pieces, {}
        for card_id in card_ids:
            place = self._place(card_id)
            piece = pieces[bisect.bisect(pieces, place, key=lambda piece: piece.places[0]) - 1] if pieces else None
            found[card_id] = prints_at(self.snapshot.store, piece, place) if piece and place in piece.places else []
        return found

    def scan(self, card_id: str) -> Scan:
        for scan in scans_of(self.snapshot, self.snapshot.arrow(CARDS).slice(self._place(card_id), 1).to_pandas()):
            return scan
        raise DamageError("there is no scan of it")

    def picture(self, card_id: str) -> tuple[np.ndarray, tuple[float, float]]:
        """A card's pixels and their dpi. Raises DamageError if it has none."""
        scan = self.scan(card_id)
        return read_scan(self.snapshot.store, scan), scan.dpi

    def _place(self, card_id: str) -> int:
        if (place := self.snapshot.arrow(CARDS)["card_id"].index(card_id).as_py()) < 0:
            raise IchnosError(f"No card has the id {card_id}.")
        return int(place)

    def __repr__(self) -> str:
        return f"<Identification of {len(self.cards):,} cards by the {self.method} method, with {self.library!r}>"


def identify(
    archive: Archive,
    runner: Runner,
    library: Library,
    method: str = "default",
    selection: Selection | None = None,
    rules: TallyRules | None = None,
    *,
    keep: bool = True,
) -> Identification:
    """Compute only what is not stored. Unless ``keep`` is false, the run is recorded and its library remembered."""
    if method not in METHODS:
        raise IchnosError(f"There is no method {method!r} for cards. Choose {' or '.join(METHODS)}.")
    library.part(method)
    snapshot, selection, rules = archive.snapshot(), selection or Selection(), rules or TallyRules()
    readings = read_cards(snapshot, runner, select_cards(snapshot, selection, SCAN_COLUMNS), method, library)
    found = Identification(snapshot, selection, library, method, rules, readings)
    if keep:
        found.run = _record(archive, found)
    return found


def _with_verdicts(cards: pd.DataFrame, readings: Readings) -> pd.DataFrame:
    verdicts = readings.verdicts
    if not verdicts.index.equals(cards.index):
        causes = cards.loc[cards.index.difference(verdicts.index), "problem"].replace("", "it has not been read yet")
        causes.update(pd.Series(readings.failures, dtype="str"))
        unread = pd.DataFrame(unreadable("")._asdict() | {"species": "", "reason": causes})
        verdicts = pd.concat([verdicts, unread.astype(verdicts.dtypes)]).loc[cards.index]
    return pd.concat([cards[_FROM_CATALOGUE], verdicts], axis="columns")


def _record(archive: Archive, found: Identification) -> int:
    remember_library(archive, found.library)
    settings = {
        "library": found.library.name,
        "selection": dataclasses.asdict(found.selection),
        "rules": dataclasses.asdict(found.rules),
        "recipe": readings_stage(archive.store, found.method, found.library).recipe,
    }
    return record_run(
        archive,
        command=COMMAND,
        method=found.method,
        model=found.library.id,
        settings=settings,
        uses=[marks_stage(archive.store, found.method).folder, *(piece.key for piece in found.readings.pieces)],
        tables={"cards": found.cards[_KEPT], "islands": found.islands},
    )
