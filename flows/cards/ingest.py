"""From scans and a sheet to cards in the archive."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import batched, tapering
from ichnos.flows.cards import decoding
from ichnos.flows.cards.decoding import PIXEL_FIELDS, Decoded, Job
from ichnos.flows.cards.plan import Plan
from ichnos.flows.cards.register import Intent, Outcome, Register
from ichnos.flows.verify import damaged_batches
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import CARDS
from ichnos.storage.errors import InputError, Refusal
from ichnos.storage.log import Row
from ichnos.storage.scan_batches import batch_key
from ichnos.storage.scans import ScanFile
from ichnos.storage.snapshot import Snapshot

_FILES_A_TASK = 32
_ROWS_AN_ENTRY = 2000
_ENTRIES_A_CHECKPOINT = 2000  # so that the log of a long ingest that is killed is quick to replay
_SECONDS_TO_DECODE, _SECONDS_TO_HASH = 0.05, 0.001
_NAMES_IN_A_NOTE = 10
_PLAUSIBLE_DPI = (10, 12_800)


@dataclass(frozen=True)
class Ingested:
    """Counts of cards, what the user should know, and the inputs that could not be used."""

    added: int
    unchanged: int
    corrected: int
    replaced: int
    repaired: int
    notes: list[str]
    refused: list[Refusal]


def plan_ingest(files: Sequence[ScanFile], sheet: Path | None, dpi: float | None) -> Plan:
    """Check all that can be checked before an archive is touched."""
    if not files:
        raise InputError("No scans were found there. Ichnos reads JPEG, PNG, TIFF, BMP and PDF files.")
    return Plan(files, sheet, None if dpi is None else checked_dpi(dpi))


def checked_dpi(dpi: float) -> float:
    if not _PLAUSIBLE_DPI[0] <= dpi <= _PLAUSIBLE_DPI[1]:
        raise InputError(f"{dpi:g} dpi is no scanner's resolution. Most scans are at 200 to 1200.")
    return dpi


def ingest(archive: Archive, runner: Runner, files: Sequence[ScanFile], plan: Plan, intent: Intent) -> Ingested:
    """Each task's cards are published as it ends, in order, so running this again finishes an ingest that was cut."""
    snapshot = archive.snapshot()
    sources = _fingerprints(runner, files)
    stored = _stored_pages(snapshot, sources)
    batches = sorted({page["batch"] for pages in stored.values() for page in pages})
    damaged = damaged_batches(archive.store, runner, CARDS, batches)
    register = Register(
        snapshot, {file.name: source for file, source in zip(files, sources, strict=True)}, intent, damaged
    )

    known, jobs = [], []
    for number, (file, source) in enumerate(zip(files, sources, strict=True)):
        pages = stored.get(source, [])
        dpi = {page["page"]: (page["dpi_x"], page["dpi_y"]) for page in pages}
        job = Job(number, file.path.absolute(), plan.resolutions(number), dpi)
        if pages and len(pages) == pages[0]["pages"] and not any(page["batch"] in damaged for page in pages):
            known.append(Decoded(number, [_at_resolution(page, job) for page in pages]))
        else:
            jobs.append(job)

    def publish(decoded: Iterable[Decoded]) -> list[Row]:
        arrivals = []
        for number, pages, overruled_dpi in decoded:
            name = files[number].name
            if overruled_dpi:
                remark = f"Read at the dpi you gave, not the {overruled_dpi:.0f} dpi that the file records"
                register.outcome.remarks[remark].append(name)
            for page in pages:
                fields = plan.fields(number, page["page"])
                if fields is None and plan.has_sheet:
                    register.outcome.remarks["Not in the sheet, so given no island by it"].append(name)
                arrivals.append((page | {"file": name, "source": sources[number], "pages": len(pages)}, fields or {}))
        archive.commit("cards ingest", {CARDS: (rows := register.admit(arrivals))})
        return rows

    for some in batched(known, _ROWS_AN_ENTRY):
        publish(some)
    results = runner.map(
        partial(decoding.decode, archive.store),
        tapering(jobs, _FILES_A_TASK),
        label="Reading scans",
        total=len(jobs),
        seconds=len(jobs) * _SECONDS_TO_DECODE,
        crashed=decoding.crashed,
    )
    for entries, decoded in enumerate(results, 1):
        used = {row["batch"] for row in publish(decoded)}
        for batch in {page["batch"] for file in decoded for page in file.pages if "batch" in page} - used:
            archive.store.delete(batch_key(batch))  # it held only copies
        if entries % _ENTRIES_A_CHECKPOINT == 0:
            archive.compact()
    archive.commit("cards ingest", {CARDS: register.tunnels_left_without_scans()})
    for rows in batched(plan.unused_rows(), _ROWS_AN_ENTRY):
        archive.commit("cards ingest", {CARDS: register.admit(rows)})
    archive.compact()
    return _summary(register.outcome, plan.notes)


def _fingerprints(runner: Runner, files: Sequence[ScanFile]) -> list[str]:
    paths = batched((file.path.absolute() for file in files), 8 * _FILES_A_TASK)
    seconds = len(files) * _SECONDS_TO_HASH
    return list(
        chain(*runner.map(decoding.fingerprint, paths, label="Listing scans", total=len(files), seconds=seconds))
    )


def _stored_pages(snapshot: Snapshot, sources: Sequence[str]) -> dict[str, list[Row]]:
    """The pages that the archive has of each of these files."""
    cards = snapshot.frame(CARDS, ["source", "page", "pages", *PIXEL_FIELDS], withdrawn=True)
    cards = cards[cards["source"].isin(sources) & (cards["scan_id"] != "")]
    pages = defaultdict(list)
    for page in cards.sort_values("page").drop_duplicates(["source", "page"]).to_dict("records"):
        pages[page["source"]].append({str(name): value for name, value in page.items()})
    return pages


def _at_resolution(page: Row, job: Job) -> Row:
    return page | dict(zip(("dpi_x", "dpi_y"), job.dpi(page["page"]) or (), strict=True))


def _summary(outcome: Outcome, notes: list[str]) -> Ingested:
    for remark, names in outcome.remarks.items():
        # Scans that the sheet lacks are each a thing to mend, so all are named.
        shown = names if remark.startswith("Not in the sheet") else names[:_NAMES_IN_A_NOTE]
        rest = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
        notes = [*notes, f"{remark}: {', '.join(dict.fromkeys(shown))}{rest}."]
    counts = (outcome.counts[change] for change in ("added", "unchanged", "corrected", "replaced", "repaired"))
    added, unchanged, corrected, replaced, repaired = counts
    return Ingested(added, unchanged, corrected, replaced, repaired, notes, sorted(outcome.refused))
