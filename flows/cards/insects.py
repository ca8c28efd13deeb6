"""From the archive's cards to insect segments and their crops."""

import dataclasses
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import CRASHES, batched
from ichnos.flows.cards.catalogue import Selection, file_and_page, scans_of, select_cards
from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.insects.methods import METHODS
from ichnos.kernels.units import INCH_MM
from ichnos.storage.archive import Archive
from ichnos.storage.errors import DamageError, IchnosError, Refusal
from ichnos.storage.runs import record_run
from ichnos.storage.scan_batches import Scan, read_scan
from ichnos.storage.stages import Stage

BOX = ["x0_mm", "y0_mm", "x1_mm", "y1_mm"]
COARSEST_DPI = 150  # below this, a cockroach's spots are smaller than half a pixel
_MEASURES = ["vigilance_mm", "spots", "noise_spots"]
_CROP_MARGIN_MM = 0.5
_CARDS_A_TASK = 8
_SECONDS_A_CARD, _SECONDS_A_PIXEL = 0.06, 8e-9


class _Found(NamedTuple):
    boxes_mm: np.ndarray = np.empty((0, 4))
    measures: tuple[float, ...] = (np.nan, np.nan, np.nan)
    problem: str = ""


@dataclass(repr=False, eq=False)
class InsectTracks:
    """``cards`` and ``segments`` are the tables that its CSV files hold. Crops and histograms stay in the archive."""

    method: str
    cards: pd.DataFrame
    segments: pd.DataFrame
    refused: list[Refusal]
    stage: Stage
    scans: dict[str, Scan]

    def histogram(self, card_id: str) -> np.ndarray:
        """Pairs of spots by their distance, median-filtered, in bins of ``vigilance.SETTINGS.bin_mm`` from zero."""
        return self._stored(card_id)["histogram"]

    def crops(self, card_id: str) -> list[bytes]:
        """A PNG for each of a card's segments, in order."""
        stored = self._stored(card_id)
        return [crop.tobytes() for crop in np.split(stored["crops"], stored["crop_ends"])[:-1]]

    def picture(self, card_id: str) -> tuple[np.ndarray, tuple[float, float]]:
        return read_scan(self.stage.store, self.scans[card_id]), self.scans[card_id].dpi

    def _stored(self, card_id: str) -> dict[str, np.ndarray]:
        return _load_or_segment(self.stage, self.method, self.scans[card_id])

    def __repr__(self) -> str:
        return (
            f"<InsectTracks: {len(self.segments):,} segments on {len(self.cards):,} cards, by the {self.method} method>"
        )


def find_insects(
    archive: Archive, runner: Runner, method: str = "default", selection: Selection | None = None
) -> InsectTracks:
    """Segment the cards that are not yet segmented. A card that cannot be read has no count, never a zero."""
    if method not in METHODS:
        raise IchnosError(f"There is no method {method!r} for insects. Choose {' or '.join(METHODS)}.")
    snapshot, selection = archive.snapshot(), selection or Selection()
    cards = select_cards(snapshot, selection).set_index("card_id", drop=False).rename_axis(None)
    scans = {scan.card_id: scan._replace(adjustments=()) for scan in scans_of(snapshot, cards)}
    stage = Stage(archive.store, "insects", f"{method} {METHODS[method].version} {_CROP_MARGIN_MM}")

    found: dict[str, _Found] = {}
    for some in runner.map(
        partial(_segment_batch, stage, method),
        batched(scans.values(), _CARDS_A_TASK),
        label="Segmenting insect tracks",
        total=len(scans),
        seconds=sum(_SECONDS_A_CARD + scan.height * scan.width * _SECONDS_A_PIXEL for scan in scans.values()),
        crashed=lambda scan: {scan.card_id: _Found(problem=CRASHES)},
    ):
        found |= some

    refused = [Refusal(file_and_page(dict(cards.loc[at])), each.problem) for at, each in found.items() if each.problem]
    rows = [
        found.get(str(at)) or _Found(problem=problem or "it has no scan") for at, problem in cards["problem"].items()
    ]
    cards = cards[["card_id", "file", "page", "island", "line", "tunnel", "date"]].reset_index(drop=True)
    counts = [len(row.boxes_mm) for row in rows]
    segments = cards.loc[cards.index.repeat(counts), ["card_id", "file", "page"]].reset_index(drop=True)
    segments["segment"] = segments.groupby("card_id").cumcount() + 1
    segments[BOX] = np.concatenate([row.boxes_mm for row in rows]).round(3)
    cards["segments"] = pd.array([None if row.problem else len(row.boxes_mm) for row in rows], "Int64")
    cards[_MEASURES] = np.array([row.measures for row in rows]).round(2)
    cards = cards.astype({"spots": "Int64", "noise_spots": "Int64"}).assign(problem=[row.problem for row in rows])

    settings = {"selection": dataclasses.asdict(selection), "recipe": stage.recipe}
    record_run(
        archive, command="cards insects", method=method, model="", settings=settings, uses=[stage.folder], tables={}
    )
    return InsectTracks(method, cards, segments, sorted(refused), stage, scans)


def _segment_batch(stage: Stage, method: str, scans: Sequence[Scan]) -> dict[str, _Found]:
    found = {}
    for scan in scans:
        try:
            stored = _load_or_segment(stage, method, scan)
            found[scan.card_id] = _Found(stored["boxes_mm"], tuple(stored["measures"].tolist()))
        except (CannotFitError, DamageError) as error:
            found[scan.card_id] = _Found(problem=str(error))
    return found


def _load_or_segment(stage: Stage, method: str, scan: Scan) -> dict[str, np.ndarray]:
    if round(min(scan.dpi)) < COARSEST_DPI:
        raise CannotFitError(f"at {min(scan.dpi):.0f} dpi it cannot show an insect's spots; scan it at 600 or more")
    key = stage.key(scan.input)
    if (stored := stage.load_arrays(key)) is None:
        grey = np.require(read_scan(stage.store, scan), requirements=["C", "W"])
        found = METHODS[method].segment(grey, scan.dpi)
        crops = [_crop(grey, scan.dpi, box) for box in found.boxes_mm]
        stored = {
            "boxes_mm": found.boxes_mm,
            "measures": np.array([getattr(found, name) for name in _MEASURES]),
            "histogram": found.histogram,
            "crops": np.frombuffer(b"".join(crops), np.uint8),
            "crop_ends": np.cumsum([len(crop) for crop in crops], dtype=int),
        }
        stage.save_arrays(key, stored)
    return stored


def _crop(grey: np.ndarray, dpi: tuple[float, float], box_mm: np.ndarray) -> bytes:
    corners_mm = box_mm.reshape(2, 2) + np.array([[-_CROP_MARGIN_MM], [_CROP_MARGIN_MM]])
    (left, top), (right, bottom) = np.rint(corners_mm * dpi / INCH_MM).clip(0).astype(int)
    file = io.BytesIO()
    Image.fromarray(grey[top:bottom, left:right]).save(file, "PNG", dpi=dpi, compress_level=3)
    return file.getvalue()
