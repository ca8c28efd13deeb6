"""One animal's walk from the ink, and the prints it leaves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ichnos.simulate.anatomy import ANIMALS, Animal, Foot
from ichnos.simulate.canvas import Canvas

_SIZE_SD = 0.07  # among individuals, so that neighbouring rat species overlap
_FADE_MM = 320  # the walk over which a foot's ink falls to 1/e


class TruePrint(NamedTuple):
    """A print as it was drawn. ``whole`` is false where the card's edge or the ink pad cuts it."""

    species: str
    foot: str
    x_mm: float
    y_mm: float
    heading_rad: float
    width_mm: float
    toes: int
    whole: bool


class _Footfall(NamedTuple):
    hind: bool
    side: int  # 1 is the animal's right
    place_mm: np.ndarray
    heading_rad: float
    walked_mm: float


def walk(
    canvas: Canvas,
    species: str,
    span_mm: tuple[float, float],
    *,
    size: float | None,
    ink_load: float,
    missing_toes: float,
    most_prints: int | None,
    tail_drag: bool,
) -> list[TruePrint]:
    """Walk an individual from y = ``span_mm[0]`` to ``span_mm[1]``, and return the prints whose pads fell there."""
    random, animal = canvas.random, ANIMALS[species]
    size = size or float(np.exp(np.clip(random.normal(0, _SIZE_SD), -2 * _SIZE_SD, 2 * _SIZE_SD)))
    toes = [foot.toes() + random.normal(0, 0.008, foot.toes().shape) for foot in (animal.fore, animal.hind)]
    path = _path(random, canvas.size_mm[0], span_mm, size * (animal.straddle_mm + animal.hind.width_mm) / 2)
    if tail_drag and animal.drags_tail:
        start = random.integers(len(path) // 2)
        canvas.stroke(path[start : start + len(path) // 2], 0.04 * size * animal.hind.width_mm, 0.4, broken=0.9)

    low, high = np.array([0, min(span_mm)]), np.array([canvas.size_mm[0], max(span_mm)])
    prints: list[TruePrint] = []
    for fall in _footfalls(random, animal, size, path):
        foot = animal.hind if fall.hind else animal.fore
        width_mm = size * foot.width_mm * random.normal(1, 0.025)
        margin_mm = float(np.minimum(fall.place_mm - low, high - fall.place_mm).min())
        whole = margin_mm > 0.7 * width_mm
        if margin_mm < 0 or (most_prints is not None and (not whole or len(prints) >= most_prints)):
            continue
        load = ink_load * np.exp(-fall.walked_mm / _FADE_MM) * random.uniform(0.85, 1.15)
        kept = toes[fall.hind][random.random(len(toes[fall.hind])) >= missing_toes / min(load + 0.3, 1.3)]
        _press(canvas, foot, kept, fall, width_mm, load, animal.furry)
        name = f"{'right' if fall.side > 0 else 'left'} {'hind' if fall.hind else 'fore'}"
        x_mm, y_mm = fall.place_mm.tolist()
        prints.append(TruePrint(species, name, x_mm, y_mm, fall.heading_rad, width_mm, len(kept), whole))
    return prints


def _path(random: np.random.Generator, width_mm: float, span_mm: tuple[float, float], half_mm: float) -> np.ndarray:
    """The body's (x, y) at each millimetre, weaving as far as the tunnel's walls allow."""
    y = np.linspace(*span_mm, round(abs(span_mm[1] - span_mm[0])) + 2)
    room_mm = max(width_mm / 2 - half_mm - 3, 0)
    weave = np.sin(y / random.uniform(35, 70) + random.uniform(0, 2 * np.pi))
    return np.column_stack([width_mm / 2 + room_mm * random.uniform(-0.7, 0.7) + min(0.3 * room_mm, 8) * weave, y])


def _footfalls(random: np.random.Generator, animal: Animal, size: float, path: np.ndarray) -> Iterator[_Footfall]:
    """Sides alternate, and each hind foot lands behind and outside the fore print of its side."""
    step_mm = size * animal.stride_mm * random.uniform(0.9, 1.1) / 2
    direction = np.gradient(path, axis=0)
    side = int(random.choice([-1, 1]))
    for fore_mm in np.arange(random.uniform(0.3, 0.7) * step_mm, len(path) + step_mm, step_mm):
        side = -side
        for hind in (True, False):
            walked_mm = fore_mm - hind * 1.15 * size * animal.hind.width_mm + random.normal(0, 0.04 * step_mm)
            if 0 <= (index := round(walked_mm)) < len(path):
                heading = np.arctan2(direction[index, 1], direction[index, 0])
                out_mm = side * size * animal.straddle_mm * random.normal(0.5 if hind else 0.33, 0.04)
                place_mm = path[index] + out_mm * np.array([-np.sin(heading), np.cos(heading)])
                turned_out = side * (0.2 if hind else 0.05) + random.normal(0, 0.12)
                yield _Footfall(hind, side, place_mm, float(heading + turned_out), walked_mm)


def _press(
    canvas: Canvas, foot: Foot, toes: np.ndarray, fall: _Footfall, width_mm: float, load: float, furry: bool
) -> None:
    """Draw one print. A wet foot leaves darker, fatter marks, whose pads run together."""
    random = canvas.random
    ahead = np.array([np.cos(fall.heading_rad), np.sin(fall.heading_rad)])
    axes_mm = width_mm * np.array([fall.side * np.array([-ahead[1], ahead[0]]), ahead])
    darkness, spread = min(0.25 + 0.55 * load, 0.95), 0.72 + 0.42 * load

    def dab(place: np.ndarray, radius: float, stretch: float, angle_rad: float) -> None:
        x_mm, y_mm = fall.place_mm + place @ axes_mm
        radius_mm = radius * width_mm * spread * random.lognormal(0, 0.09)
        radii_mm = (radius_mm * stretch, radius_mm / stretch)
        canvas.dab(x_mm, y_mm, radii_mm, angle_rad, darkness * random.uniform(0.88, 1.05))

    for *lobe, radius in foot.lobes:
        dab(np.array(lobe), radius, 1.05, fall.heading_rad)
    for *pad, radius in foot.pads:
        if random.random() < load + 0.6 + 1.5 * pad[1]:  # the heel touches least
            dab(pad + random.normal(0, 0.012, 2), radius, 1.1, fall.heading_rad)
    for toe in toes * [random.normal(1, 0.025), 1] + random.normal(0, 0.014, toes.shape):
        x, y = toe @ axes_mm
        dab(toe, foot.toe_radius, 1.13, np.arctan2(y, x))
        if random.random() < 0.2 * load:
            dab(1.22 * toe, 0.012, 1.5, np.arctan2(y, x))  # a claw
    for hair in random.normal([0, 0.2], 0.22, (random.poisson(6 * load) if furry else 0, 2)):
        dab(hair, 0.013, 1.8, random.uniform(0, np.pi))
