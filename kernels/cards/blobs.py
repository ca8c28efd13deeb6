"""From pixels to ellipses: connected ink, cut into lobes where pads have run together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.cards.binarise import Ink, binarise
from ichnos.kernels.cards.records import Adjustment, Marks
from ichnos.kernels.errors import CannotFitError

BLOB = np.dtype(
    [
        (name, np.float32)
        for name in ("x_mm", "y_mm", "major_mm", "minor_mm", "angle_rad", "area_mm2", "contrast", "region", "stroke")
    ]
)
"""``contrast`` is the share of the paper's light that the ink absorbs. Lobes cut from one patch of ink share a
``region``. ``stroke`` is 1 for all of a region's lines together: writing, a fold, a tail drag or a long toe."""


@dataclass(frozen=True)
class BlobSettings:
    working_dpi: float = 240.0
    """Finer scans are shrunk by a whole factor, to no less than this. A mouse's toe is still five pixels across."""
    least_dpi: float = 70.0
    """Below this a mouse's toe is a single pixel, and a tracked card could pass for blank."""
    least_area_mm2: float = 0.03
    """Smaller specks are paper grain."""
    least_split_mm2: float = 0.7
    """Two of a mouse's pads."""
    ellipse_fill: float = 0.965
    """A region that fills this much of its moments' ellipse is one pad. Two touching discs fill 0.89."""
    longest_pad: float = 3.5
    """Length over width. A smeared toe is shorter, and a stroke longer."""
    least_lobe_mm: float = 0.22
    """The radius of the smallest lobe. Ragged edges make smaller ones."""
    lobe_apart: float = 1.0
    lobe_jut: float = 1.75
    """A lobe's centre and far rim lie at least these many radii from the centre of any wider lobe."""
    stroke_discs: int = 5
    """A line is at least this many discs of one width with no neck between. Three toes in a row are fewer."""
    stroke_spread: float = 0.3
    """Or it is more discs than that whose radii vary by less than this share, as pads' never do."""
    hairline_mm: float = 1.0
    """In a region too long to be a pad, anything narrower than this is line."""
    widest_stroke_mm: float = 3.0
    """A marker pen, or a rat's tail."""
    most_blobs: int = 20_000
    """Ten times what a heavily overprinted card has."""


SETTINGS = BlobSettings()


def find_marks(grey: np.ndarray, dpi: tuple[float, float], adjustments: Sequence[Adjustment] = ()) -> Marks:
    """Measure every blob of ink on a scan. Raises CannotFitError for a scan that could not show a print."""
    from ichnos.kernels.cards.pixel_loops import label_runs, run_moments

    if min(dpi) < SETTINGS.least_dpi:
        raise CannotFitError(f"{min(dpi):g} dpi is too coarse to show toes; scan the card again at 300 dpi")
    card = {"width_mm": grey.shape[1] * 25.4 / dpi[0], "height_mm": grey.shape[0] * 25.4 / dpi[1]}
    if min(card.values()) < 5:
        raise CannotFitError("the scan is under 5 mm across, too small for a print; check its resolution")
    grey, pixel_mm = _working_copy(grey, dpi)
    ink = binarise(grey, pixel_mm, adjustments)

    labels, count = label_runs(ink.runs)
    sums = run_moments(ink.runs, labels, count)
    kept = np.flatnonzero(sums[:, 0] * pixel_mm[0] * pixel_mm[1] >= SETTINGS.least_area_mm2)
    _check_count(len(kept))
    regions = _ellipses(sums[kept], pixel_mm, ink)
    regions["region"] = kept
    regions["stroke"] = regions["major_mm"] > SETTINGS.longest_pad * regions["minor_mm"]

    fill = regions["area_mm2"] / (np.pi / 4 * regions["major_mm"] * regions["minor_mm"])
    merged = np.zeros(count, bool)
    merged[kept] = (regions["area_mm2"] > SETTINGS.least_split_mm2) & (
        (fill < SETTINGS.ellipse_fill) | (regions["stroke"] > 0)
    )
    thin = np.zeros(count, bool)
    thin[kept] = regions["stroke"] > 0
    lobes, lines_only = _lobes(grey, pixel_mm, ink, labels, merged, thin)
    regions["stroke"][np.searchsorted(kept, lines_only)] = 1
    was_cut = np.bincount(lobes["region"].astype(int), minlength=count)[kept] > 0
    blobs = np.concatenate([regions[~was_cut], lobes])
    _check_count(len(blobs))
    return Marks(blobs, card | {"covered": ink.covered, "grain": ink.grain})


def _check_count(blobs: int) -> None:
    if blobs > SETTINGS.most_blobs:
        raise CannotFitError(
            f"the scan has {blobs:,} separate marks, past the limit of {SETTINGS.most_blobs:,}; look at the card itself"
        )


def _working_copy(grey: np.ndarray, dpi: tuple[float, float]) -> tuple[np.ndarray, tuple[float, float]]:
    from ichnos.kernels.cards.pixel_loops import shrink

    across, down = (max(1, int(along / SETTINGS.working_dpi)) for along in dpi)
    grey = _read_only(grey)
    if across * down > 1:
        grey = _read_only(shrink(grey, down, across))
    return grey, (25.4 * across / dpi[0], 25.4 * down / dpi[1])


def _read_only(grey: np.ndarray) -> np.ndarray:
    """Decoders give writable and read-only arrays, for which numba would compile every loop twice."""
    view = np.ascontiguousarray(grey).view()
    view.flags.writeable = False
    return view


def _ellipses(sums: np.ndarray, pixel_mm: tuple[float, float], ink: Ink) -> np.ndarray:
    """The ellipses with the same second moments as regions of pixels."""
    x, y, xx, xy, yy, grey = sums[:, 1:].T / sums[:, 0]
    wide, high = pixel_mm
    xx, xy, yy = (xx - x * x + 1 / 12) * wide**2, (xy - x * y) * wide * high, (yy - y * y + 1 / 12) * high**2
    middle, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    x, y = (x + 0.5) * wide, (y + 0.5) * high
    blobs = np.zeros(len(sums), BLOB)
    blobs["x_mm"], blobs["y_mm"] = x, y
    blobs["major_mm"], blobs["minor_mm"] = 4 * np.sqrt(middle + half_gap), 4 * np.sqrt(middle - half_gap)
    blobs["angle_rad"] = np.arctan2(2 * xy, xx - yy) / 2
    blobs["area_mm2"] = sums[:, 0] * wide * high
    cells = np.ravel_multi_index(
        ((y / ink.cell_mm[1]).astype(int), (x / ink.cell_mm[0]).astype(int)), ink.paper.shape, mode="clip"
    )
    blobs["contrast"] = np.clip((1 - grey / np.maximum(ink.paper.ravel()[cells], 1)) / ink.strength, 0.05, 1)
    return blobs


def _lobes(
    grey: np.ndarray, pixel_mm: tuple[float, float], ink: Ink, labels: np.ndarray, merged: np.ndarray, thin: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Cover each merged region with inscribed discs, widest first.

    Returns the lobes of the regions that take several discs, and the regions that are nothing but lines.
    Unlike a watershed, this parts pads that overlap too far to leave a neck. Halving the resolution closes
    the pinholes of dry ink.
    """
    from ichnos.kernels.cards import lobe_loops as loops

    shift = int(max(pixel_mm) < 0.11)
    point_mm = (pixel_mm[0] * 2**shift, pixel_mm[1] * 2**shift)
    stride, aspect = (grey.shape[1] >> shift) + 3, pixel_mm[0] / pixel_mm[1]
    canvas = np.zeros(((grey.shape[0] >> shift) + 3) * stride, np.uint8)
    keys = np.sort(loops.paint(ink.runs, labels, merged, shift, stride, canvas))
    canvas[:] = 0
    loops.chamfer(keys, stride, aspect, canvas)
    centres = np.sort(loops.ridge(keys, stride, canvas, loops.DEPTH_UNITS * SETTINGS.least_lobe_mm / point_mm[1]))
    discs = loops.choose_discs(centres, stride, aspect, canvas, SETTINGS.lobe_apart, SETTINGS.lobe_jut)

    region, radius = discs[:, 0].astype(int), discs[:, 3]
    chained = loops.chain_lengths(discs, stride, aspect, canvas) >= SETTINGS.stroke_discs
    narrow = radius * point_mm[1] < SETTINGS.widest_stroke_mm / 2
    chained &= narrow
    several, in_chains = np.bincount(region)[region], np.bincount(region, chained)[region]
    line_radius = np.bincount(region, chained * radius)[region] / np.maximum(in_chains, 1)
    # The bends and ends of a line are little wider than the rest of it.
    stroke = chained | ((in_chains >= 0.35 * several) & (radius < 1.5 * line_radius))
    spread = np.bincount(region, radius**2)[region] * several / np.bincount(region, radius)[region] ** 2 - 1
    stroke |= (
        (several > SETTINGS.stroke_discs + 1)
        & (spread < np.minimum(0.03 * several, SETTINGS.stroke_spread) ** 2)
        & narrow
    )
    stroke |= thin[region] & (radius * point_mm[1] < SETTINGS.hairline_mm / 2)
    strokes = np.bincount(region, stroke)[region]
    cut = (several > 1) & (strokes < several)
    discs, lines_only, region, stroke = discs[cut], region[strokes == several], region[cut], stroke[cut]

    sums = loops.lobe_moments(keys, discs, stride, aspect, grey, shift)
    lines, starts = np.unique(region[stroke], return_index=True)
    lobes = _ellipses(np.concatenate([sums[~stroke], np.add.reduceat(sums[stroke], starts)]), point_mm, ink)
    lobes["region"] = np.concatenate([region[~stroke], lines])
    lobes["stroke"][len(lobes) - len(lines) :] = 1
    return lobes, lines_only
