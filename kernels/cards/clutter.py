"""Ink that is not a pad or toe: writing, insects' dots, and whatever the prints leave unexplained."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.records import Marks


@dataclass(frozen=True)
class ClutterSettings:
    letter_mm: float = 1.2
    """A stroke's ellipse is this wide only if it bends or branches, as letters do and folds do not."""
    writing_margin_mm: float = 5.0
    writing_contrast: float = 0.8
    """Dots within the margin of letters, and this share as dark as they are, are likely part of the writing."""
    word: int = 3
    """Letters."""
    speck_mm2: float = 0.3
    """Insects' feet leave less than this, and most toes of even a mouse leave more."""
    speck_contrast: float = 0.24
    """Paler specks are the rims of stains and creases."""
    insect_step_mm: float = 8.0
    insect_dots: int = 5
    insect_share: float = 0.08
    """Insects are noted when this many specks, and this share, lie midway between two like ones within a step."""
    insect_foot_mm: float = 1.2
    insect_foot_share: float = 0.35
    """Or, on a card without prints, when this share lie so near another, as the spots of one foot do."""
    print_reach: float = 0.75
    """In widths. Claws, heels and smears lie this near a print's centre."""
    large_pad: float = 0.95
    """Against the prints' central pads. Three such together come from a larger foot."""
    group: int = 4
    """So many like blobs close together are a print of some kind; grit falls singly."""
    group_breadth_mm: float = 1.0
    """A group's least standard deviation. Small print and a broken crease are narrower, and a mouse's foot is not."""
    like_pads: float = 0.8
    like_large_pads: float = 1.1
    """How far a group's log radii may differ. A large foot's flooded sole is three times as wide as its toes."""
    tangle: int = 8
    """A patch of this many lobes may be writing over print. It counts as ink, but not as pads."""
    scrawl_mm: float = 4.0
    band_mm: float = 15.0
    """Long-toed feet leave bent strokes at least this long, in many bands along the card. A label takes few."""


SETTINGS = ClutterSettings()
_STROKE = ("x_mm", "y_mm", "major_mm", "minor_mm", "angle_rad", "contrast", "area_mm2")
_MAJOR, _MINOR, _CONTRAST, _AREA = 2, 3, 5, 6


class Scene(NamedTuple):
    """A card's round blobs, as the table that the compiled loops take, turned so that the card's length lies along x.

    ``turn`` takes the table's coordinates back to the scan's. ``points`` are on the scan, and ``written`` counts the
    letters beside each blob. ``strokes`` are the card's other blobs, and ``alone`` marks the bent ones outside words.
    """

    table: np.ndarray
    turn: complex
    points: np.ndarray
    regions: np.ndarray
    written: np.ndarray
    strokes: np.ndarray
    alone: np.ndarray


class Leftovers(NamedTuple):
    """Counts of what lies outside the prints and away from writing.

    ``pads`` lie in groups, as a foot's do. ``large_pads`` do too, and are larger than the prints' central pads.
    ``scrawls`` counts the bands along the card that hold a bent stroke. ``ink_mm2`` is all the card's ink.
    """

    pads: int
    large_pads: int
    scrawls: int
    specks: int
    ink_mm2: float
    insects: bool


def set_scene(marks: Marks) -> Scene:
    from ichnos.kernels.cards.clutter_loops import letters_beside

    turn = 1j if marks.card["height_mm"] > marks.card["width_mm"] else 1 + 0j
    blobs = marks.blobs
    x, y, contrast, is_stroke = blobs["x_mm"], blobs["y_mm"], blobs["contrast"], blobs["stroke"] > 0
    along, across = (y, -x) if turn == 1j else (x, y)
    rows = np.flatnonzero(~is_stroke)
    rows = rows[np.argsort(along[rows], kind="stable")]
    table = np.zeros((len(rows), 5), np.float32)
    table[:, 0], table[:, 1] = along[rows], across[rows]
    table[:, 2], table[:, 3] = np.log(blobs["area_mm2"][rows] / np.pi) / 2, np.log(contrast[rows])

    strokes = np.column_stack([blobs[name][is_stroke] for name in _STROKE])
    bent = strokes[:, _MINOR] > SETTINGS.letter_mm
    points, shown = x.astype(float) + 1j * y, np.concatenate([rows, np.flatnonzero(is_stroke)])
    margin, share = SETTINGS.writing_margin_mm, SETTINGS.writing_contrast
    written = letters_beside(points[shown], contrast[shown], strokes[bent], margin, share)
    alone = bent & (written[len(rows) :] < SETTINGS.word)
    return Scene(table, turn, points[rows], blobs["region"][rows].astype(int), written[: len(rows)], strokes, alone)


def find_leftovers(scene: Scene, origins: np.ndarray, widths_mm: np.ndarray, pad_radius_mm: float) -> Leftovers:
    """Sort the ink that the given prints do not explain. A smear that runs out from a print is the print's."""
    from ichnos.kernels.cards import clutter_loops as loops

    table, strokes = scene.table, scene.strokes
    outside = loops.outside(scene.points, origins, SETTINGS.print_reach * widths_mm)
    smeared = np.bincount(scene.regions) >= SETTINGS.tangle
    smeared[scene.regions[~outside]] = True
    rows = np.flatnonzero(~smeared[scene.regions] & (scene.written == 0))
    free = table[rows]
    small = free[:, 2] < np.log(SETTINGS.speck_mm2 / np.pi) / 2
    pads, specks = free[~small], free[small & (free[:, 3] > np.log(SETTINGS.speck_contrast))]
    rows = rows[~small & (free[:, 2] > np.log(SETTINGS.large_pad * pad_radius_mm))]
    # A flooded sole is cut into several large lobes, so a patch of ink counts once, as its largest.
    rows = rows[np.argsort(-table[rows, 2], kind="stable")]
    large = table[np.sort(rows[np.unique(scene.regions[rows], return_index=True)[1]])]

    inky = strokes[:, _CONTRAST] > SETTINGS.speck_contrast
    scrawls = strokes[scene.alone & inky & (strokes[:, _MAJOR] > SETTINGS.scrawl_mm), int(scene.turn == 1j)]
    in_step, paired = loops.count_in_step(specks, SETTINGS.insect_step_mm, SETTINGS.insect_foot_mm)
    insects = in_step >= max(SETTINGS.insect_dots, SETTINGS.insect_share * len(specks))
    insects |= not len(origins) and paired >= max(2 * SETTINGS.insect_dots, SETTINGS.insect_foot_share * len(specks))
    return Leftovers(
        pads=loops.count_grouped(pads, SETTINGS.group, SETTINGS.group_breadth_mm, SETTINGS.like_pads),
        large_pads=loops.count_grouped(
            large, SETTINGS.group - 1, SETTINGS.group_breadth_mm / 2, SETTINGS.like_large_pads
        ),
        scrawls=len({*(scrawls // SETTINGS.band_mm).tolist()}),
        specks=len(specks),
        ink_mm2=float(np.pi * np.exp(2 * table[:, 2]).sum() + strokes[:, _AREA].sum()),
        insects=insects,
    )
