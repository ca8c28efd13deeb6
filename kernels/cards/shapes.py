"""The shape of a foot: where its pads lie, how large they are, and how often they print.

A place is a complex number, in units of the print's width between its outer toes. The central pad is near zero, the
real axis points ahead, and the imaginary axis points to the animal's right. Shapes are stored as right feet.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

SLOTS = 10
TOES = slice(1, 6)
"""Slot 0 is the central pad, and 1 to 5 the toes from left to right; a four-toed foot has no 3.
Slots 6 and 7 are the accessory pads beside the central one, and 8 and 9 the heel pads behind."""
MIRRORED = np.array([0, 5, 4, 3, 2, 1, 7, 6, 9, 8])
"""The slot across the foot from each."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A value for each slot. ``seen`` is the chance that its pad prints.

    ``stretch`` and ``swing`` are the standard deviations of its place along and across the line from the central pad.
    """

    places: np.ndarray
    log_radii: np.ndarray
    stretch: np.ndarray
    swing: np.ndarray
    seen: np.ndarray

    def to_dict(self) -> dict[str, Any]:
        columns = {"ahead": self.places.real, "right": self.places.imag, "log_radii": self.log_radii}
        columns |= {"stretch": self.stretch, "swing": self.swing, "seen": self.seen}
        return {name: np.round(values, 4).tolist() for name, values in columns.items()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Shape":
        places = np.array(data["ahead"]) + 1j * np.array(data["right"])
        return cls(places, *(np.array(data[name]) for name in ("log_radii", "stretch", "swing", "seen")))


@dataclass(frozen=True)
class Genus:
    """What finds one kind of animal's prints. Its species are told apart afterwards.

    ``name`` is what may be claimed from these shapes alone. ``width_mm`` is the typical geometric mean of fore and
    hind widths, ``width_spread`` the standard deviation of its logarithm among animals, and ``hind_ratio`` a hind
    print's width over a fore print's.
    """

    name: str
    fore: Shape
    hind: Shape
    width_mm: float
    width_spread: float
    hind_ratio: float

    def to_dict(self) -> dict[str, Any]:
        sizes = {name: round(float(getattr(self, name)), 4) for name in ("width_mm", "width_spread", "hind_ratio")}
        return {"name": self.name, "fore": self.fore.to_dict(), "hind": self.hind.to_dict(), **sizes}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Genus":
        fore, hind = Shape.from_dict(data["fore"]), Shape.from_dict(data["hind"])
        return cls(data["name"], fore, hind, data["width_mm"], data["width_spread"], data["hind_ratio"])


def genus_of(name: str) -> str:
    return name.split()[0]


def symmetric_shape(
    pad_radius: float,
    toe_radius: float,
    outer_ahead: float,
    inner: complex,
    middle_ahead: float | None,
    accessory: complex,
    accessory_radius: float,
    accessory_seen: float = 0.65,
    heel_seen: float = 0.15,
    lobed: bool = False,
) -> Shape:
    """A foot from a description of its right half, with the wide tolerances that a description deserves.

    In a ``lobed`` foot the accessory pads are lobes of the central one, and where ink parts them is less sure.
    """
    centre = 0.055 if lobed else 0.04
    outer, heel = outer_ahead + 0.5j, -0.42 + 0.1j
    toes = [outer.conjugate(), inner.conjugate(), middle_ahead or 0.5, inner, outer]
    return Shape(
        places=np.array([0, *toes, accessory.conjugate(), accessory, heel.conjugate(), heel], complex),
        log_radii=np.log([pad_radius, *[toe_radius] * 5, *[accessory_radius] * 4]),
        stretch=np.array([centre, *[0.048] * 5, centre, centre, 0.06, 0.06]),
        swing=np.array([centre, 0.085, 0.065, 0.06, 0.065, 0.085, centre, centre, 0.06, 0.06]),
        seen=np.array(
            [0.99, 0.82, 0.88, 0.88 if middle_ahead else 0, 0.88, 0.82, *[accessory_seen] * 2, *[heel_seen] * 2]
        ),
    )
