"""Aggregation (section III-E): a hyperbolic Gaussian kernel on each B-scan, then a 3-D Gaussian across them."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.paper.survey import Survey


@dataclass(frozen=True)
class Kernels:
    """The parameters of section III-F. These values serve until there are nests to tune them on.

    The hyperbola topped at depth d is the echo of a sphere: z = √((d + radius)² + (x / flatness)²) - radius.
    """

    flatness: float = 1.0  # the true wave speed over the estimated one
    radius_m: float = 0.1  # a clutch
    hyperbola_wavelengths: float = 0.125  # half the distance from a crest to the next trough
    across_m: float = 0.2  # a clutch is heard on lines a foot to either side
    down_m: float = 0.1  # a clutch echoes from its top to its bottom

    def __post_init__(self) -> None:
        if not all(0.01 <= value <= 10 for value in vars(self).values()):
            raise ValueError("a kernel's parameters must lie between 0.01 and 10")


@dataclass(frozen=True)
class Detail:
    cell_m: float  # of the likelihood grid, in all three directions
    max_cells: int  # a large grid gets wider cells
    stride: int  # every so many of a WORM's points vote


@dataclass(frozen=True)
class PoolingSettings:
    map: Detail = Detail(0.05, 6_000_000, 1)
    sketch: Detail = Detail(0.1, 50_000, 3)  # for training, which draws hundreds of maps
    aperture_sine: float = 0.7  # an antenna sees little beyond 45 degrees
    row_sigmas: float = 1.5  # the widest step in depth at which a Gaussian's samples still have a steady sum
    depth_cells: tuple[int, int] = (4, 40)
    max_side_cells: int = 2000


POOLING = PoolingSettings()


class Pool:
    """A grid's geometry, worked out once, for turning weights on its WORMs into likelihood."""

    def __init__(self, survey: Survey, detail: Detail = POOLING.map) -> None:
        self.survey, self.detail = survey, detail
        band, lengths_m = survey.band, survey.lengths_m
        layers = int(np.clip(round((band.max_m - band.min_m) / detail.cell_m) + 1, *POOLING.depth_cells))
        self.depth_m = np.linspace(band.min_m, band.max_m, layers)

        low, high = survey.ends_m.min(axis=(0, 1)), survey.ends_m.max(axis=(0, 1))
        size = np.maximum(high - low, 2 * detail.cell_m)  # a single line still gets a map
        low = (low + high - size) / 2
        self.cell_m = max(
            detail.cell_m, math.sqrt(size.prod() * layers / detail.max_cells), size.max() / POOLING.max_side_cells
        )
        counts = np.maximum(np.round(size / self.cell_m).astype(int), 2) + 1
        self.x_m, self.y_m = (np.linspace(low[axis], low[axis] + size[axis], counts[axis]) for axis in (0, 1))

        # Radar resolves nothing finer than a quarter of a wavelength, so no Gaussian is narrower either.
        self._finest_m = survey.lattice.wavelength_m / 4
        steps = np.maximum(np.round(lengths_m / max(detail.cell_m, self._finest_m)), 1).astype(int)
        self._line_columns, self._column_m = np.concatenate([[0], (steps + 1).cumsum()]), lengths_m / steps
        line = np.repeat(np.arange(len(steps)), steps + 1)
        along_m = (np.arange(len(line)) - self._line_columns[line]) * self._column_m[line]
        self._cells = (survey.places_m(line, along_m) - low) / size * (counts - 1)
        self._column_share = self._column_m[line, None].astype(np.float32)
        self._spreaders: dict[float, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def likelihood(self, weights: np.ndarray, kernels: Kernels) -> np.ndarray:
        """The likelihood grid, as float32 (depth, y, x)."""
        return np.ascontiguousarray(self._pooled(*self._votes(weights, kernels), kernels).transpose(2, 0, 1))

    def heat(self, weights: np.ndarray, kernels: Kernels) -> np.ndarray:
        """The top view: each column's greatest likelihood."""
        return self.likelihood(weights, kernels).max(axis=0)

    def _votes(self, weights: np.ndarray, kernels: Kernels) -> tuple[np.ndarray, np.ndarray]:
        """The hyperbolic kernel's sum at each (column of any line, row), and the rows' depths."""
        from ichnos.kernels.gpr.paper.pooling_loops import vote

        survey, lattice = self.survey, self.survey.lattice
        row_m = POOLING.row_sigmas * kernels.hyperbola_wavelengths * lattice.wavelength_m
        rows_m = np.arange(self.depth_m[0], min(self.depth_m[-1], lattice.deepest_m) + row_m / 2, row_m)
        bells = _bells(kernels.flatness)
        margin = bells.shape[2]
        votes = np.zeros((len(self._cells), len(rows_m) + 2 * margin), np.float32)
        vote(
            survey.points_m, survey.bounds, survey.worm_line, weights.astype(np.float32), self._line_columns,
            self._column_m, float(self.depth_m[0]), row_m, float(kernels.flatness), float(kernels.radius_m),
            POOLING.aperture_sine, bells, self.detail.stride, votes,
        )  # fmt: skip
        return votes[:, margin:-margin], rows_m

    def _pooled(self, votes: np.ndarray, rows_m: np.ndarray, kernels: Kernels) -> np.ndarray:
        """The votes' Gaussian sum about each (y, x, depth), over the density of lines there.

        A plain sum would favour wherever lines crowd or cross. The density is taken halfway to the grid's usual one,
        so that likelihood still falls away from the lines.
        """
        if kernels.across_m not in self._spreaders:
            sigma_m = max(kernels.across_m, self.cell_m, self._finest_m)
            along_y, along_x = _gaussian(self.y_m, self.y_m, sigma_m), _gaussian(self.x_m, self.x_m, sigma_m)
            cover = self._spread(np.ones_like(self._column_share), along_y, along_x)
            usual = np.median(cover[tuple(np.round(self._cells).astype(int).T[::-1])])
            self._spreaders[kernels.across_m] = along_y, along_x, (cover + usual) / 2
        along_y, along_x, cover = self._spreaders[kernels.across_m]
        down = _gaussian(rows_m, self.depth_m, max(kernels.down_m, self._finest_m))
        return self._spread(votes @ down, along_y, along_x) / cover

    def _spread(self, columns: np.ndarray, along_y: np.ndarray, along_x: np.ndarray) -> np.ndarray:
        from ichnos.kernels.gpr.paper.pooling_loops import scatter

        volume = np.zeros((len(self.y_m), len(self.x_m), columns.shape[1]), np.float32)
        scatter(columns * self._column_share, self._cells, volume)
        return along_x @ (along_y @ volume.reshape(len(volume), -1)).reshape(volume.shape)


@functools.lru_cache(maxsize=16)
def _bells(flatness: float, sines: int = 32, fractions: int = 16, length: int = 6) -> np.ndarray:
    """The Gaussian of a point's orthogonal distance from the hyperbolas topped at ``length`` consecutive rows.

    Seen at angle θ, lowering a hyperbola's top by d lowers it by d cos θ at the point, where its slope is
    sin θ / flatness. To first order, the orthogonal distance is that drop over √(1 + slope²).
    """
    sine = (np.arange(sines)[:, None, None] + 0.5) / sines
    rows = np.arange(length) - length / 2 + 1 - (np.arange(fractions)[:, None] + 0.5) / fractions
    sigmas = POOLING.row_sigmas * rows * np.sqrt((1 - sine**2) / (1 + (sine / flatness) ** 2))
    return np.exp(-0.5 * sigmas**2).astype(np.float32)


def _gaussian(from_m: np.ndarray, to_m: np.ndarray, sigma_m: float) -> np.ndarray:
    squares = (np.subtract.outer(from_m, to_m) / sigma_m) ** 2
    return (np.exp(-0.5 * np.minimum(squares, 25)) * (squares < 25)).astype(np.float32)
