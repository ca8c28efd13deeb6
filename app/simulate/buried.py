"""What lies in a simulated beach: clutches and decoys, each a cloud of small spheres."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Buried:
    """An object and its truth. ``depth_m`` is to its top. Eggs, wetter than sand, echo with a negative sign."""

    kind: str
    x_m: float
    y_m: float
    depth_m: float
    centres_m: np.ndarray  # (sphere, 3): x, y and depth
    radii_m: np.ndarray
    echoes: np.ndarray  # signed, relative to each other
    detours_m: np.ndarray  # the extra path that stands for a slow passage through the object


def _cloud(
    kind: str,
    top_m: np.ndarray,
    offsets_m: np.ndarray,
    radii_m: np.ndarray | float,
    echoes: np.ndarray,
    detours_m: np.ndarray | float = 0.0,
) -> Buried:
    count = len(offsets_m)
    x_m, y_m, depth_m = map(float, top_m)
    return Buried(
        kind,
        x_m,
        y_m,
        depth_m,
        top_m + offsets_m,
        np.broadcast_to(radii_m, count),
        echoes,
        np.broadcast_to(detours_m, count),
    )


def _in_ball(rng: np.random.Generator, count: int) -> np.ndarray:
    directions = rng.normal(size=(count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * rng.random((count, 1)) ** (1 / 3)


def clutch(rng: np.random.Generator, top_m: np.ndarray) -> Buried:
    """Some 100 eggs in a round chamber. Upper eggs shade and delay lower ones, and the roof may hold an air gap."""
    radius_m = rng.uniform(0.09, 0.16)
    half_height_m = radius_m * rng.uniform(0.7, 1.15)
    eggs = _in_ball(rng, int(rng.integers(60, 130))) * (radius_m, radius_m, half_height_m)
    cover_m = eggs[:, 2] + half_height_m * np.sqrt(1 - (eggs[:, :2] ** 2).sum(axis=1) / radius_m**2)
    echoes = -np.exp(-cover_m / rng.uniform(0.08, 0.6))
    roof = np.linalg.norm(echoes) * rng.choice([-1, -1, 0, 1]) * rng.uniform(0.1, 0.8)
    return _cloud(
        "nest",
        top_m,
        np.vstack([eggs + np.array([0, 0, half_height_m]), [0, 0, radius_m]]),
        np.append(np.zeros(len(eggs)), radius_m),
        np.append(echoes, roof),
        np.append(cover_m * rng.uniform(0, 0.6), 0),
    )


def stone(rng: np.random.Generator, top_m: np.ndarray) -> Buried:
    """A stone, a bottle or an air pocket: an echo from the top, and a weaker one from the bottom."""
    radius_m = rng.uniform(0.01, 0.08)
    echoes = rng.choice([-1, 1]) * np.array([1, -rng.uniform(0, 0.5) * rng.integers(2)])
    return _cloud("stone", top_m, np.array([[0, 0, radius_m]] * 2), radius_m, echoes, np.array([0, 2 * radius_m]))


def shells(rng: np.random.Generator, top_m: np.ndarray) -> Buried:
    """A flat lens of shells."""
    half_size_m = np.array([rng.uniform(0.04, 0.22), rng.uniform(0.04, 0.22), rng.uniform(0.008, 0.04)])
    count = int(rng.integers(6, 40))
    offsets_m = (_in_ball(rng, count) + np.array([0, 0, 1])) * half_size_m
    return _cloud("shells", top_m, offsets_m, 0.0, rng.normal(rng.choice([-1, 0, 1]), 0.7, count))


def _rod(kind: str, rng: np.random.Generator, top_m: np.ndarray, along_m: np.ndarray, dip: float, sign: int) -> Buried:
    heading = rng.uniform(0, 2 * np.pi)
    direction = np.array([np.cos(heading) * np.cos(dip), np.sin(heading) * np.cos(dip), np.sin(dip)])
    return _cloud(kind, top_m, along_m[:, None] * direction, 0.0, sign * rng.normal(1, 0.15, len(along_m)))


def burrow(rng: np.random.Generator, top_m: np.ndarray) -> Buried:
    """A crab's sloping, air-filled burrow."""
    return _rod("burrow", rng, top_m, np.arange(0, rng.uniform(0.2, 0.6), 0.015), rng.uniform(0.3, 1.4), 1)


def root(rng: np.random.Generator, top_m: np.ndarray) -> Buried:
    """A root or a piece of driftwood, lying nearly level."""
    half_m = rng.uniform(0.15, 0.7)
    return _rod("root", rng, top_m, np.arange(-half_m, half_m, 0.02), rng.uniform(0, 0.15), -1)


def pebbles(rng: np.random.Generator, places_m: np.ndarray) -> Buried:
    """Small things strewn through the sand, taken as one object."""
    echoes = np.append(1, rng.normal(0, 0.6, len(places_m) - 1))
    return _cloud("pebbles", places_m[0], places_m - places_m[0], 0.0, echoes)


DECOYS = (stone, stone, stone, shells, shells, burrow, root)
