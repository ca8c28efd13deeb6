"""Templates drawn from field guides' measurements, for use before any card is known."""

from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.library import Part
from ichnos.kernels.cards.paper.templates import Database, FootTemplate, Scoring


class _Shape(NamedTuple):
    """A right foot one unit wide: its toes' bearings and distances, and the diameters of a toe and the central pad."""

    foot: str
    bearings_deg: tuple[float, ...]
    distances: tuple[float, ...]
    toe: float
    pad: float


_RODENT = (
    _Shape("right fore", (-78, -25, 25, 82), (0.51, 0.54, 0.54, 0.51), 0.115, 0.25),
    _Shape("right hind", (-98, -26, 0, 26, 92), (0.49, 0.55, 0.55, 0.55, 0.52), 0.105, 0.23),
)
_MUSTELID = (
    _Shape("right fore", (-70, -33, 0, 31, 65), (0.53, 0.57, 0.59, 0.58, 0.55), 0.14, 0.3),
    _Shape("right hind", (-64, -29, 0, 27, 58), (0.56, 0.62, 0.65, 0.64, 0.59), 0.13, 0.28),
)
_HEDGEHOG = (
    _Shape("right fore", (-85, -32, 0, 32, 80), (0.5, 0.53, 0.55, 0.53, 0.51), 0.17, 0.37),
    _Shape("right hind", (-74, -23, 0, 23, 66), (0.52, 0.67, 0.7, 0.67, 0.55), 0.17, 0.38),
)

# Each name's shapes, with the narrowest and widest fore and hind prints in mm.
_ANIMALS = {
    "Mus musculus": (_RODENT, ((6, 8.5), (7, 10.5))),
    "Rattus": (_RODENT, ((10.5, 22), (13.5, 26))),
    "Mustela": (_MUSTELID, ((12, 35), (13, 38))),
    "Erinaceus europaeus": (_HEDGEHOG, ((23, 32), (20, 28))),
}
_SIZE_STEP = 1.1  # well inside the tolerance of distance
_ANY_WIDTH_MM = (5, 50)


def starter_part() -> Part:
    """Names the mouse, the hedgehog, and the genus of rats and mustelids."""
    templates = [
        template
        for name, (shapes, widths_mm) in _ANIMALS.items()
        for shape, (least_mm, most_mm) in zip(shapes, widths_mm, strict=True)
        for template in _sizes(name, shape, least_mm, most_mm)
    ]
    return Database(tuple(templates), Scoring(threshold=0.52)).to_part()


def seeds(species: str) -> list[FootTemplate]:
    """Rough templates with which to pick out a species' first prints: its genus's, or else every shape and size."""
    for name, (shapes, widths_mm) in _ANIMALS.items():
        if name.split()[0] == species.split()[0]:
            pairs = zip(shapes, widths_mm, strict=True)
            return [each for shape, (least, most) in pairs for each in _sizes(species, shape, 0.8 * least, 1.2 * most)]
    return [each for shape in (*_RODENT, *_MUSTELID, *_HEDGEHOG) for each in _sizes(species, shape, *_ANY_WIDTH_MM)]


def _sizes(species: str, shape: _Shape, least_mm: float, most_mm: float) -> list[FootTemplate]:
    centres = np.append(0, np.array(shape.distances) * np.exp(1j * np.radians(shape.bearings_deg)))
    diameters = [shape.pad, *[shape.toe] * len(shape.distances)]
    ellipses = np.column_stack([centres.real, centres.imag, diameters, diameters, np.zeros(len(centres))])
    count = int(np.ceil(np.log(most_mm / least_mm) / np.log(_SIZE_STEP))) + 1
    return [FootTemplate(species, shape.foot, ellipses).scaled(mm) for mm in np.geomspace(least_mm, most_mm, count)]
