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
    speck_mm2: float = 0.3
    """Insects' feet leave less than this, and most toes of even a mouse leave more."""
    speck_contrast: float = 0.27
    """Paler specks are the rims of stains and creases."""
    insect_step_mm: float = 8.0
    insect_dots: int = 5
    """Insects are noted when this many specks lie midway between two like ones no more than a step away."""
    group: int = 4
    """So many like blobs close together are a print of some kind; grit falls singly."""
    group_breadth_mm: float = 1.0
    """A group's least standard deviation. Small print and a broken crease are narrower, and a mouse's foot is not."""
    scrawl_mm: float = 4.0
    band_mm: float = 15.0
    """Long-toed feet leave bent strokes at least this long, in many bands along the card. A label takes few."""


SETTINGS = ClutterSettings()


class Scene(NamedTuple):
    """A card's round blobs, as the table that the compiled loops take, turned so that the card's length lies along x.

    ``turn`` takes the table's coordinates back to the scan's. ``points`` are on the scan, and ``written`` counts the
    letters beside each blob. ``scrawls`` counts the bands that hold a bent stroke belonging to no word.
    """

    table: np.ndarray
    turn: complex
    points: np.ndarray
    written: np.ndarray
    scrawls: int


class Leftovers(NamedTuple):
    """``points`` and ``radii_mm`` are those of the unexplained blobs that lie in groups."""

    points: np.ndarray
    radii_mm: np.ndarray
    scrawls: int
    specks: int
    insects: bool


def set_scene(marks: Marks) -> Scene:
    from ichnos.kernels.cards.clutter_loops import letters_beside

    blobs = marks.blobs
    turn = 1j if marks.card["height_mm"] > marks.card["width_mm"] else 1 + 0j
    points = blobs["x_mm"].astype(float) + 1j * blobs["y_mm"]
    turned, strokes = points / turn, blobs["stroke"] > 0
    rows = np.flatnonzero(~strokes)
    rows = rows[np.argsort(turned.real[rows], kind="stable")]
    table = np.zeros((len(rows), 5), np.float32)
    table[:, 0], table[:, 1] = turned.real[rows], turned.imag[rows]
    table[:, 2], table[:, 3] = np.log(blobs["area_mm2"][rows] / np.pi) / 2, np.log(blobs["contrast"][rows])

    bent = np.flatnonzero(strokes & (blobs["minor_mm"] > SETTINGS.letter_mm))
    letters = np.empty((len(bent), 6))
    for column, name in enumerate(("x_mm", "y_mm", "major_mm", "minor_mm", "angle_rad", "contrast")):
        letters[:, column] = blobs[name][bent]
    margin, share = SETTINGS.writing_margin_mm, SETTINGS.writing_contrast
    written = letters_beside(points[rows], blobs["contrast"][rows], letters, margin, share)
    alone = letters_beside(points[bent], blobs["contrast"][bent], letters, margin, share) < 3
    scrawls = turned.real[
        bent[alone & (letters[:, 2] > SETTINGS.scrawl_mm) & (letters[:, 5] > SETTINGS.speck_contrast)]
    ]
    return Scene(table, turn, points[rows], written, len({*(scrawls // SETTINGS.band_mm).tolist()}))


def find_leftovers(scene: Scene, origins: np.ndarray, widths_mm: np.ndarray) -> Leftovers:
    """Sort the ink that lies outside the given prints and away from writing."""
    from ichnos.kernels.cards import clutter_loops as loops

    table = scene.table
    free = loops.outside(scene.points, table, origins, widths_mm) & (scene.written == 0)
    free &= table[:, 3] > np.log(SETTINGS.speck_contrast) - 0.4
    small = table[:, 2] < np.log(SETTINGS.speck_mm2 / np.pi) / 2
    specks = table[free & small & (table[:, 3] > np.log(SETTINGS.speck_contrast))]
    rows = np.flatnonzero(free & ~small)
    rows = rows[loops.grouped(table[rows], SETTINGS.group, SETTINGS.group_breadth_mm)]
    insects = loops.count_in_step(specks, SETTINGS.insect_step_mm) >= SETTINGS.insect_dots
    return Leftovers(scene.points[rows], np.exp(table[rows, 2]), scene.scrawls, len(specks), insects)
