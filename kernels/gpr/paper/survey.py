"""A grid reduced to its WORMs: the evidence that the paper's three methods share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.paper.lattice import Lattice
from ichnos.kernels.gpr.paper.speed import choose_lattice
from ichnos.kernels.gpr.paper.worms import DEPTH_FEATURES, Feature, Worms, extract_worms
from ichnos.kernels.gpr.records import DepthBand, Evidence, Line

PIXELS_PER_POINT = 5
"""A WORM is smooth over a quarter of a wavelength, so the mean of that many pixels votes for them all."""


@dataclass(frozen=True)
class Survey:
    """WORM ``k`` lies on line ``worm_line[k]``, and passes through ``points_m[bounds[k] : bounds[k + 1]]``."""

    scale: np.ndarray  # the lattice's period, speed and reach
    band_m: np.ndarray
    ends_m: np.ndarray  # (line, start or end, x or y)
    worm_line: np.ndarray
    features: np.ndarray  # (worm, Feature), with depths in metres, which carry over to other antennas
    bounds: np.ndarray
    points_m: np.ndarray  # (point, along the line or depth)

    @property
    def lattice(self) -> Lattice:
        return Lattice(*self.scale.tolist())

    @property
    def band(self) -> DepthBand:
        return DepthBand(*self.band_m.tolist())

    @property
    def lengths_m(self) -> np.ndarray:
        return np.linalg.norm(self.ends_m[:, 1] - self.ends_m[:, 0], axis=1)

    def places_m(self, line: np.ndarray, along_m: np.ndarray) -> np.ndarray:
        """The (x, y) of distances along lines."""
        start, end = self.ends_m[line, 0], self.ends_m[line, 1]
        return start + (end - start) * (along_m / self.lengths_m[line])[:, None]

    def centres_m(self) -> np.ndarray:
        """The (x, y) of each WORM's middle."""
        along_m = self.points_m[:, 0]
        return self.places_m(self.worm_line, (along_m[self.bounds[:-1]] + along_m[self.bounds[1:] - 1]) / 2)

    def around(self, place_m: np.ndarray, reach_m: float) -> "Survey":
        """The parts of the lines within ``reach_m`` of a place, and the WORMs whose middles lie on them."""
        lengths_m = self.lengths_m
        to_place = place_m - self.ends_m[:, 0]
        nearest_m = (to_place * (self.ends_m[:, 1] - self.ends_m[:, 0])).sum(axis=1) / lengths_m
        half_m = np.sqrt(np.maximum(reach_m**2 - (to_place**2).sum(axis=1) + nearest_m**2, 0))
        from_m, to_m = (np.clip(nearest_m + side * half_m, 0, lengths_m) for side in (-1, 1))
        crosses = to_m - from_m > self.lattice.pixel_m
        lines = np.flatnonzero(crosses)
        kept = crosses[self.worm_line] & (np.linalg.norm(self.centres_m() - place_m, axis=1) < reach_m)
        counts = np.diff(self.bounds)
        points_m = self.points_m[np.repeat(kept, counts)]
        points_m[:, 0] -= np.repeat(from_m[self.worm_line[kept]], counts[kept])
        return replace(
            self,
            ends_m=np.stack([self.places_m(lines, along_m[lines]) for along_m in (from_m, to_m)], axis=1),
            worm_line=np.searchsorted(lines, self.worm_line[kept]).astype(np.int32),
            features=self.features[kept],
            bounds=np.concatenate([[0], counts[kept]]).cumsum().astype(np.int32),
            points_m=points_m,
        )

    def evidence(self) -> Evidence:
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "ends_m": self.ends_m.reshape(-1, 4)
        }

    @classmethod
    def of(cls, evidence: Evidence) -> "Survey":
        # Copies in one layout, whatever the store returned, so that the loops compile once.
        arrays = {field.name: np.array(evidence[field.name], order="C") for field in fields(cls)}
        return cls(**arrays | {"ends_m": arrays["ends_m"].reshape(-1, 2, 2)})


def extract(lines: Sequence[Line], band: DepthBand) -> Evidence:
    """The WORMs of every line, to the depth at which an echo from the band can still arrive."""
    lines = in_order(lines)
    lattice = choose_lattice(lines, band)
    features, counts, points_m = [], [], []
    for line in lines:
        bscan = lattice.bscan(line)
        worms = extract_worms(bscan)
        trace_m = math.dist(line.start_m, line.end_m) / (len(bscan) - 1)
        count, points = _thinned(worms)
        features.append(features_in_metres(worms, lattice))
        counts.append(count)
        points_m.append((points * (trace_m, lattice.pixel_m)).astype(np.float32))
    return Survey(
        scale=np.array([lattice.period_ns, lattice.speed_m_per_ns, lattice.reach_m]),
        band_m=np.array(band, float),
        ends_m=np.array([(line.start_m, line.end_m) for line in lines], float),
        worm_line=np.repeat(np.arange(len(lines), dtype=np.int32), [len(count) for count in counts]),
        features=np.concatenate(features),
        bounds=np.concatenate([[0], *counts]).cumsum().astype(np.int32),
        points_m=np.concatenate(points_m),
    ).evidence()


def in_order(lines: Sequence[Line]) -> list[Line]:
    """The lines sorted by position, so that the order in which they were listed changes nothing."""
    if not lines or any(line.start_m == line.end_m or len(line.samples) < 2 for line in lines):
        raise CannotFitError("a grid needs at least one line, and each line two traces and two different ends")
    return sorted(lines, key=lambda line: (line.start_m, line.end_m, line.samples[0].tobytes()))


def features_in_metres(worms: Worms, lattice: Lattice) -> np.ndarray:
    features = worms.features.copy()
    features[:, DEPTH_FEATURES] *= lattice.pixel_m
    return features


def _thinned(worms: Worms) -> tuple[np.ndarray, np.ndarray]:
    """The number of points in each WORM, and their (trace, row)."""
    worm, trace = worms.pixels()
    pixels = worms.features[:, Feature.PIXELS].astype(np.intp)
    counts = (pixels + PIXELS_PER_POINT // 2) // PIXELS_PER_POINT
    point = (counts.cumsum() - counts)[worm] + (trace - worms.first_trace[worm]) * counts[worm] // pixels[worm]
    sums = np.stack([np.bincount(point, trace), np.bincount(point, worms.rows)], axis=1)
    return counts, sums / np.bincount(point)[:, None]
