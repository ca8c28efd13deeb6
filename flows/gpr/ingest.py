"""Radar files and digs into the archive: read and store in batches, decide, then publish in one entry."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import CRASHES
from ichnos.flows.gpr.admission import Admission, admit_digs, admit_lines
from ichnos.flows.gpr.geometry import check_grid, check_line
from ichnos.flows.gpr.grids import ends_of, name_of
from ichnos.kernels.gpr.depths import DEPTH_BANDS
from ichnos.kernels.gpr.records import Line
from ichnos.kernels.gpr.zigzag import seems_zigzagged
from ichnos.storage.archive import Archive, Rows
from ichnos.storage.errors import InputError, Refusal
from ichnos.storage.gpr_tables import DIGS, ENDS, GRID_FACTS, LINES
from ichnos.storage.line_batches import batch_key, bscan_id, is_stored, write_lines
from ichnos.storage.log import Row
from ichnos.storage.radar import Channel, line_samples, read_radar
from ichnos.storage.sheets import name_key
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.species import canonical, common_name
from ichnos.storage.store import Store

_BATCH_BYTES = 128 * 2**20
_BYTES_A_SECOND = 100e6
_SECONDS_A_LINE = 0.003
_TRACES_TO_COMPARE = 512


@dataclass(frozen=True)
class Ingest:
    """What became of each line and dig, in the column ``outcome``.

    That is added, replaced, corrected, repaired, already stored, or withdrawn for one that was left so.
    """

    lines: pd.DataFrame
    digs: pd.DataFrame
    refused: list[Refusal]
    notes: list[str]


@dataclass
class _Read:
    lines: list[Row] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    written: set[str] = field(default_factory=set)


def filled_in(rows: Sequence[Row], given: Mapping[str, Any]) -> list[Row]:
    """Rows with every column. What they leave empty is as ``given``, or else unknown."""
    if given.get("channel") is not None and given["channel"] < 1:
        raise InputError("Channels are counted from 1.")
    tidied = {name: " ".join((given.get(name) or "").split()) for name in ("site", "survey")}
    unsaid = {**dict.fromkeys(GRID_FACTS), **tidied, "extra": "", "channel": given.get("channel") or 1}
    unsaid["species"] = turtle(given["species"]) if given.get("species") else ""
    return [unsaid | {name: value for name, value in row.items() if value not in (None, "")} for row in rows]


def turtle(name: str) -> str:
    """The scientific name of a sea turtle, however it is written."""
    if (species := canonical(name)) not in DEPTH_BANDS:
        raise InputError(f"{name!r} is not a sea turtle. Choose from {', '.join(map(common_name, DEPTH_BANDS))}.")
    return species


def ingest(
    archive: Archive, runner: Runner, lines: Sequence[Row], digs: Sequence[Row], *, replace: bool, by: str
) -> Ingest:
    """``lines`` and ``digs`` are a sheet's rows, ``filled_in``."""
    read = _Read()
    batches = list(_batches(_plausible(lines, read.refused), archive.snapshot()))
    seconds = sum(_SECONDS_A_LINE + line["bytes"] / _BYTES_A_SECOND for batch in batches for line in batch)
    for piece in runner.map(
        functools.partial(_store_batch, archive.store),
        batches,
        label="Reading lines",
        total=sum(map(len, batches)),
        seconds=seconds,
        crashed=lambda line: _Read(refused=[Refusal(line["file"], CRASHES)]),
    ):
        read.lines += piece.lines
        read.refused += piece.refused
        read.notes += piece.notes
        read.written |= piece.written

    admission = Admission()

    def decide(snapshot: Snapshot) -> Rows:
        nonlocal admission
        admission, stored = Admission(), snapshot.arrow(LINES).to_pylist()
        holes = snapshot.arrow(DIGS).to_pylist()
        admit_lines(admission, read.lines, stored, holes, replace=replace)
        # A grid of which no file could be read may be another survey's, and so may its digs.
        admission.turned_away |= set(map(name_of, lines)) - set(map(name_of, read.lines))
        after = list({row["line_id"]: row for row in (*stored, *admission.lines)}.values())
        admit_digs(admission, digs, after, holes, by)
        return {LINES: [{name: row[name] for name in LINES.columns} for row in admission.lines], DIGS: admission.digs}

    archive.transact("gpr ingest", decide)
    for unused in read.written - {row["batch"] for row in admission.lines}:
        archive.store.delete(batch_key(unused))
    archive.compact()

    strangers = sorted({line["species"] for line in lines} - {"", *DEPTH_BANDS})
    notes = [f"{species} is not a sea turtle, so every turtle's depth will be searched." for species in strangers]
    return Ingest(
        _outcomes(admission.line_outcomes, ["line_id", "grid_id", "grid", "site", "survey", "file", *ENDS]),
        _outcomes(admission.dig_outcomes, ["dig_id", "grid", "site", "survey", "x_m", "y_m", "found"]),
        read.refused + admission.refused,
        notes + admission.notes + read.notes,
    )


def _plausible(lines: Sequence[Row], refused: list[Refusal]) -> list[list[Row]]:
    """The lines of each grid, less those whose geometry is refused before any file is read."""
    grids = defaultdict(list)
    for line in lines:
        try:
            check_line(ends_of(line))
            grids[name_of(line).id].append(line)
        except InputError as error:
            refused.append(Refusal(line["file"], str(error)))
    for grid_id, some in list(grids.items()):
        try:
            check_grid(some)
        except InputError as error:
            refused.append(Refusal(f"grid {some[0]['grid']}", str(error)))
            del grids[grid_id]
    return list(grids.values())


def _batches(grids: list[list[Row]], snapshot: Snapshot) -> Iterator[list[Row]]:
    """A batch holds lines of one grid. Each line carries where its namesake grids keep their B-scans."""
    held: defaultdict[str, defaultdict[str, set[tuple[str, int]]]] = defaultdict(lambda: defaultdict(set))
    for row in snapshot.arrow(LINES).select(["grid", "bscan_id", "batch", "slot"]).to_pylist():
        held[name_key(row["grid"])][row["bscan_id"]].add((row["batch"], row["slot"]))
    for lines in grids:
        batch, filled, places = list[Row](), 0, dict(held[name_key(lines[0]["grid"])])
        for line in lines:
            size = Path(line["path"]).stat().st_size if Path(line["path"]).is_file() else 0
            if batch and filled + size > _BATCH_BYTES:
                yield batch
                batch, filled = [], 0
            batch.append({**line, "bytes": size, "held": places})
            filled += size
        yield batch


def _store_batch(store: Store, lines: Sequence[Row]) -> _Read:
    read, unstored, intact = _Read(), [], functools.cache(functools.partial(is_stored, store))
    walked = []
    for line in lines:
        try:
            radar = read_radar(line["path"])
            channel = radar.line_channel(line["channel"])
        except InputError as error:
            read.refused.append(Refusal(line["file"], str(error)))
            continue
        row = {name: value for name, value in line.items() if name != "held"}
        row |= {"format": radar.format, "window_ns": channel.window_ns, "antenna_mhz": channel.antenna_mhz}
        row |= {"traces": len(channel.stored), "samples": channel.stored.shape[1], "bscan_id": bscan_id(channel.stored)}
        places = sorted(line["held"].get(row["bscan_id"], ()))
        row["damaged"] = {batch for batch, _ in places if not intact(batch)}
        if sound := [place for place in places if intact(place[0])]:
            row["batch"], row["slot"] = sound[0]
        else:
            unstored.append((row, channel))
        read.lines.append(row)
        walked.append(_thinned(row, channel))
        remarks = (*radar.notes, channel.length_note(math.dist(*ends_of(line))))
        read.notes += [f"{line['file']}: {remark}." for remark in remarks if remark]
    for (row, _), place in zip(unstored, write_lines(store, [channel for _, channel in unstored]), strict=True):
        row["batch"], row["slot"] = place
        read.written.add(row["batch"])
    if seems_zigzagged(walked):
        read.notes.append(
            f"In grid {lines[0]['grid']}, the echoes suggest that every second line ran the other way, which spoils "
            "the map. If so, ingest it again with --zigzag changed, or with those lines' ends swapped in the sheet."
        )
    return read


def _thinned(row: Row, channel: Channel) -> Line:
    stored = channel.stored[:: 1 + len(channel.stored) // _TRACES_TO_COMPARE]
    return Line(line_samples(stored, row["format"]), channel.interval_ns, *ends_of(row), channel.antenna_mhz)


def _outcomes(outcomes: list[tuple[Row, str]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame([{**row, "outcome": outcome} for row, outcome in outcomes], columns=[*columns, "outcome"])
