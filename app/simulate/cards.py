"""Simulated tracking cards, with the truth about every print."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import Image

from ichnos.simulate.anatomy import ANIMALS
from ichnos.simulate.canvas import Canvas, Colour
from ichnos.simulate.trackways import TruePrint, walk

SPECIES = tuple(ANIMALS)
_INK_PAD_SHARE = 0.16  # of the card's length


@dataclass(frozen=True)
class CardStyle:
    """The card, its scan and its blemishes. Chances are per card, but ``missing_toes`` is per toe."""

    size_mm: tuple[float, float] = (99, 296)
    dpi: float = 300
    ink: Colour = (22, 22, 26)
    paper: Colour = (236, 234, 228)
    ink_pad: Literal["middle", "end"] | None = "middle"
    ink_load: tuple[float, float] = (0.65, 1.25)  # an animal's is drawn from this range; above 1.3, pads merge
    missing_toes: float = 0.07
    handwriting: float = 0.8
    stains: float = 0.3
    tail_drags: float = 0.3
    grit_per_dm2: float = 8


FULL = CardStyle()
SMALL = CardStyle(size_mm=(80, 170), dpi=200, ink_pad="end")
CLEAN = CardStyle((80, 170), 200, ink_pad=None, missing_toes=0, handwriting=0, stains=0, tail_drags=0, grit_per_dm2=0)


class Visitor(NamedTuple):
    """An animal of a set ``size`` (1 is its species' mean), or one that leaves only ``most_prints`` whole prints."""

    species: str
    size: float | None = None
    most_prints: int | None = None


class SimulatedCard(NamedTuple):
    pixels: np.ndarray  # uint8 [row, column, RGB]
    dpi: float
    species: tuple[str, ...]
    prints: tuple[TruePrint, ...]

    def save(self, path: Path) -> None:
        save_scan(self.pixels, self.dpi, path)


def save_scan(pixels: np.ndarray, dpi: float, path: Path) -> None:
    """Write an image in the format that its suffix names, with its resolution."""
    path.parent.mkdir(parents=True, exist_ok=True)
    options: dict[str, Any] = {"quality": 90} if path.suffix in (".jpg", ".jpeg") else {"compress_level": 1}
    Image.fromarray(pixels).save(path, dpi=(dpi, dpi), resolution=dpi, **options)


def simulate_card(
    visitors: Sequence[str | Visitor] = (), seed: int | Sequence[int] = 0, style: CardStyle = FULL
) -> SimulatedCard:
    """A card that each visitor crossed once. Name none for a blank card, and many for an overprinted one."""
    random = np.random.default_rng(seed)
    canvas = Canvas(style.size_mm, style.dpi, random)
    spans_mm = _ink_the_pad(canvas, style)
    prints: list[TruePrint] = []
    for visitor in (Visitor(each) if isinstance(each, str) else each for each in visitors):
        prints += walk(
            canvas,
            visitor.species,
            spans_mm[random.integers(len(spans_mm))],
            size=visitor.size,
            ink_load=random.uniform(*style.ink_load),
            missing_toes=style.missing_toes,
            most_prints=visitor.most_prints,
            tail_drag=random.random() < style.tail_drags,
        )
    _blemish(canvas, style)
    species = tuple(sorted({each.species for each in prints}))
    return SimulatedCard(canvas.scan(style.ink, style.paper), style.dpi, species, tuple(prints))


def scatter_grit(canvas: Canvas, per_dm2: float, radius_mm: float) -> None:
    random = canvas.random
    for x_mm, y_mm in random.uniform(0, canvas.size_mm, (random.poisson(per_dm2 * np.prod(canvas.size_mm) / 1e4), 2)):
        radii_mm = radius_mm * random.lognormal(0, 0.45) * random.uniform(0.75, 1.25, 2)
        canvas.dab(x_mm, y_mm, tuple(radii_mm), random.uniform(0, np.pi), random.uniform(0.3, 1))


def _ink_the_pad(canvas: Canvas, style: CardStyle) -> list[tuple[float, float]]:
    """Lay the ink pad, and return the stretches of y that lead away from it."""
    length_mm = style.size_mm[1]
    pad_mm = _INK_PAD_SHARE * length_mm
    if style.ink_pad == "middle":
        canvas.band((length_mm - pad_mm) / 2, (length_mm + pad_mm) / 2)
        return [((length_mm - pad_mm) / 2, 0), ((length_mm + pad_mm) / 2, length_mm)]
    if style.ink_pad == "end":
        canvas.band(length_mm - pad_mm / 2, length_mm + 3)
        return [(length_mm - pad_mm / 2, 0)]
    return [(length_mm, 0), (0, length_mm)]


def _blemish(canvas: Canvas, style: CardStyle) -> None:
    random = canvas.random
    if random.random() < style.handwriting:
        canvas.text(4, 4, "Line ........  Tunnel ........  Date ........", 3.2)
        for x_mm in (11, 33, 51):
            turns = np.linspace(0, 2 * np.pi * random.uniform(1.5, 3), 60)
            loops = np.column_stack(
                [0.45 * turns + np.sin(turns), np.cos(turns) * (2 + np.sin(turns * random.random()))]
            )
            canvas.stroke(loops + np.array([x_mm, random.uniform(4.5, 7)]), 0.4, 0.8)
    if random.random() < style.stains:
        for x_mm, y_mm in random.uniform(0, style.size_mm, (random.integers(1, 4), 2)):
            canvas.stain(x_mm, y_mm, random.uniform(6, 22))
    scatter_grit(canvas, style.grit_per_dm2, 0.2)
