"""A card's picture with its prints marked, and close-ups of a few. ``card_figure.html`` draws them."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ichnos.kernels.cards.records import Print
from ichnos.kernels.units import INCH_MM
from ichnos.reports.charts import COLOURS
from ichnos.reports.pictures import picture_uri
from ichnos.storage.errors import DamageError
from ichnos.storage.species import genus, is_predator

if TYPE_CHECKING:
    import pandas as pd

    from ichnos.flows.cards.identify import Identification

_MOST_RINGS = 200
_CLOSE_UPS = 4
_CLOSE_UP_MM = 40.0  # One size for all, so that a mouse looks small beside a rat. A ferret's print just fits.
_CLOSE_UP_PIXELS = 280
_COLOURS = {
    "Rattus": "#a8321c",
    "Rattus rattus": COLOURS[1],
    "Rattus norvegicus": "#8a4fb0",
    "Rattus exulans": "#c98a00",
    "Mus musculus": COLOURS[0],
    "Mustela": COLOURS[2],
    "Erinaceus europaeus": COLOURS[3],
}


class Ring(NamedTuple):
    """Round one print, in millimetres."""

    print: Print
    x: float
    y: float
    radius: float
    colour: str

    @property
    def toes(self) -> list[tuple[float, float]]:
        return list(zip(self.print.toes_mm[::2], self.print.toes_mm[1::2], strict=True))


class Picture(NamedTuple):
    """Pixels, and the box on the card that they cover, in millimetres."""

    uri: str
    left: float
    top: float
    width: float
    height: float


class CardFigure(NamedTuple):
    whole: Picture
    rings: list[Ring]
    close_ups: list[tuple[Picture, Ring]]
    legend: list[tuple[str, str, int]]


def species_colour(species: str) -> str:
    return _COLOURS.get(species) or _COLOURS.get(genus(species), COLOURS[-1])


def cards_with_figures(found: "Identification", cards: "pd.DataFrame", longest: int) -> list[dict[Any, Any]]:
    """Each row with its ``figure``, which is None for a card that has no pixels. Only these cards' pixels are read."""
    prints, shown = found.prints_of(cards["card_id"]), []
    for card in cards.to_dict("records"):
        try:
            figure = card_figure(*found.picture(card["card_id"]), prints[card["card_id"]], longest)
        except DamageError:
            figure = None
        shown.append(card | {"figure": figure})
    return shown


def card_figure(grey: np.ndarray, dpi: tuple[float, float], prints: Sequence[Print], longest: int) -> CardFigure:
    mm_x, mm_y = INCH_MM / dpi[0], INCH_MM / dpi[1]

    def picture(x0: int, y0: int, x1: int, y1: int, pixels: int) -> Picture:
        x0, y0 = min(max(x0, 0), grey.shape[1] - 1), min(max(y0, 0), grey.shape[0] - 1)
        part = grey[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)]
        box = (x0 * mm_x, y0 * mm_y, part.shape[1] * mm_x, part.shape[0] * mm_y)
        return Picture(picture_uri(part, pixels), *(round(side, 2) for side in box))

    def close_up(ring: Ring) -> Picture:
        left, top = round((ring.x - _CLOSE_UP_MM / 2) / mm_x), round((ring.y - _CLOSE_UP_MM / 2) / mm_y)
        across, down = round(_CLOSE_UP_MM / mm_x), round(_CLOSE_UP_MM / mm_y)
        left, top = max(0, min(left, grey.shape[1] - across)), max(0, min(top, grey.shape[0] - down))
        return picture(left, top, left + across, top + down, _CLOSE_UP_PIXELS)

    rings = [ring_round(each) for each in most_telling(prints)[:_MOST_RINGS]]
    counts = Counter(each.species for each in prints)
    return CardFigure(
        picture(0, 0, grey.shape[1], grey.shape[0], longest),
        rings,
        [(close_up(ring), ring) for ring in rings[:_CLOSE_UPS]],
        [(species, species_colour(species), count) for species, count in counts.most_common()],
    )


def most_telling(prints: Sequence[Print]) -> list[Print]:
    """The surest of each species first, so that one rat among many mice gets a close-up."""
    seen: Counter[str] = Counter()
    ranked = []
    for place, each in enumerate(sorted(prints, key=lambda each: -each.confidence)):
        ranked.append((seen[each.species], not is_predator(each.species), place, each))
        seen[each.species] += 1
    return [each for *_, each in sorted(ranked)]


def ring_round(each: Print) -> Ring:
    points = np.array([each.x_mm, each.y_mm, *each.toes_mm]).reshape(-1, 2)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = max(np.hypot(*(points - centre).T).max(), each.width_mm / 2 if math.isfinite(each.width_mm) else 0)
    x, y = centre.round(1).tolist()
    return Ring(each, x, y, round(float(1.2 * reach + 1), 1), species_colour(each.species))
