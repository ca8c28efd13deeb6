"""Search a tile at every wave speed for places where the echoes come to a focus."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ichnos.kernels.gpr.default.focusing import Focuser
from ichnos.kernels.gpr.default.lattice import ROWS_PER_PERIOD, SPEEDS_M_PER_NS, Lattice
from ichnos.kernels.gpr.default.smoothing import gaussian, smooth
from ichnos.kernels.gpr.default.tiles import Tile, outside_m


@dataclass(frozen=True)
class SearchSettings:
    pool_m: float = 0.05  # eggs focus as a cloud of specks, so power is pooled over about half a clutch's radius
    pool_periods: float = 0.7
    outside_cells: float = 1.0  # how far outside the lines' outline a focus may lie
    above_band: float = 0.9  # of the band's top: a depth from a coarse speed is no better
    doubt_rows: int = 2  # two thirds of a period: time zero and the pulse's length leave a top this uncertain
    below_band_m: float = 0.12  # a clutch focuses at its middle, and the band is for its top
    sure_peaks: tuple[float, float] = (1.1, 1.6)  # sharpness over the end speeds': from chance to beyond doubt
    speed_spread: float = 0.22  # in logarithms: a large object seems faster, and the ground is not uniform
    other_speeds: float = 0.25  # the weight left to speeds far from a sure one
    clutter_cells: int = 400  # enough for a row's median and spread
    stray_cells: int = 3  # how far a wrong speed moves an object's blur
    stray_ratio: float = 1.3  # an object this much clearer outside the band lies there
    least_foci: int = 40
    foci_per_m2: float = 6.0


SEARCH = SearchSettings()


class Foci(NamedTuple):
    """Indices into a search's volumes, most prominent first."""

    speed: np.ndarray
    y: np.ndarray
    x: np.ndarray
    row: np.ndarray


@dataclass(frozen=True)
class Search:
    """Volumes are (y, x, row), one for each speed. Faster speeds reach the band's bottom in fewer rows."""

    energy: list[np.ndarray]
    prominence: np.ndarray  # (speed, y, x, row): pooled power above the clutter's, in units of the clutter's spread
    typical: np.ndarray  # (speed, row): the clutter's pooled power
    spread: np.ndarray  # (speed, row)
    best: np.ndarray  # the greatest prominence at any speed that puts the cell in the band
    foci: Foci
    speed_m_per_ns: float  # at which the ground as a whole is sharpest
    speed_trust: float  # from 0 to 1


def search(focusers: list[Focuser], geometry: np.ndarray, tile: Tile, ends_m: np.ndarray, lattice: Lattice) -> Search:
    places_m, shape = tile.places_m, (len(tile.y_m), len(tile.x_m))
    surveyed = outside_m(places_m, ends_m) <= SEARCH.outside_cells * lattice.cell_m
    sample = np.flatnonzero(surveyed) if surveyed.any() else np.arange(len(places_m))
    sample = sample[:: len(sample) // SEARCH.clutter_cells | 1]

    energy = [focuser.energy(geometry, places_m).reshape(*shape, -1) for focuser in focusers]
    prominence = np.zeros((len(energy), *shape, lattice.rows), np.float32)
    typical, spread = np.ones((2, len(energy), lattice.rows), np.float32)
    for k, volume in enumerate(energy):
        rows, pooled = slice(volume.shape[2]), _pooled(volume, lattice)
        typical[k, rows], spread[k, rows] = _clutter(pooled.reshape(len(places_m), -1)[sample])
        pooled -= typical[k, rows]
        np.divide(pooled, spread[k, rows], out=prominence[k, ..., rows])

    bands = [_band_rows(lattice, speed) for speed in SPEEDS_M_PER_NS]
    ground_speed, trust = _sharpest_speed(energy, typical, bands)
    nearness = np.exp(-0.5 * (np.log(SPEEDS_M_PER_NS / ground_speed) / SEARCH.speed_spread) ** 2)
    belief = (1 - trust * (1 - SEARCH.other_speeds) * (1 - nearness)).astype(np.float32)
    weights, best = np.zeros(typical.shape, np.float32), np.zeros(prominence.shape[1:], np.float32)
    for k, band in enumerate(bands):
        weights[k, band] = belief[k]
        np.maximum(best, prominence[k] * weights[k], out=best)

    own = surveyed & (np.abs(places_m - places_m.clip(tile.low_m, tile.high_m)) <= lattice.cell_m).all(axis=1)
    most = max(SEARCH.least_foci, round(SEARCH.foci_per_m2 * np.prod(tile.high_m - tile.low_m)))
    y, x, row = _highest_peaks(best, own.reshape(shape), most)
    foci = Foci((prominence[:, y, x, row] * weights[:, row]).argmax(axis=0), y, x, row)
    kept = ~_strays(foci, prominence, belief, lattice)
    return Search(energy, prominence, typical, spread, best, Foci(*np.array(foci)[:, kept]), ground_speed, trust)


def _highest_peaks(volume: np.ndarray, allowed: np.ndarray, most: int) -> np.ndarray:
    from ichnos.kernels.gpr.default.focusing_loops import mark_peaks

    peaks = np.zeros(volume.shape, np.bool_)
    mark_peaks(volume, peaks)
    indices = np.nonzero(peaks & allowed[..., None])
    return np.array(indices)[:, np.argsort(-volume[indices], kind="stable")[:most]]


def _strays(foci: Foci, prominence: np.ndarray, belief: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Which foci are the blur of an object outside the band, which a wrong speed has carried into it."""
    # In wavelengths, which is how far time zero and the pulse's length leave a depth in doubt.
    wavelengths_m = SPEEDS_M_PER_NS[:, None] * lattice.period_ns
    depths = np.arange(lattice.rows) / (2 * ROWS_PER_PERIOD)
    top_m, bottom_m = _band_limits_m(lattice)
    outside = (depths < top_m / wavelengths_m - 0.5) | (depths > bottom_m / wavelengths_m + 0.5)
    strays = np.zeros(len(foci.row), bool)
    for k, (_, *cell) in enumerate(zip(*foci, strict=True)):
        ys, xs, rows = (slice(max(index - SEARCH.stray_cells, 0), index + SEARCH.stray_cells + 1) for index in cell)
        near = prominence[:, ys, xs, rows].max(axis=(1, 2)) * belief[:, None]
        strays[k] = (near * outside[:, rows]).max() > SEARCH.stray_ratio * (near * ~outside[:, rows]).max()
    return strays


def _sharpest_speed(energy: list[np.ndarray], typical: np.ndarray, bands: list[slice]) -> tuple[float, float]:
    """The speed that gathers the power into fewest cells, and how far to trust it.

    Glitches are sharp at any speed, and sharpest at the fastest, so only a peak between the two ends counts.
    """
    sharpness = np.empty(len(energy))
    for k, (volume, band) in enumerate(zip(energy, bands, strict=True)):
        rows = slice(min(band.start, ROWS_PER_PERIOD * 2), volume.shape[2])  # objects outside the band tell it too
        power = (volume[..., rows] / typical[k, rows]).ravel()
        sharpness[k] = np.sqrt((power**2 @ power / len(power) + 1e-9) / (power.mean() ** 3 + 1e-9))
    weights = (sharpness - sharpness.min()) ** 4 + 1e-12
    speed = np.exp(np.average(np.log(SPEEDS_M_PER_NS), weights=weights))
    return float(speed), float(np.interp(sharpness.max() / sharpness[[0, -1]].max(), SEARCH.sure_peaks, (0, 1)))


def _pooled(volume: np.ndarray, lattice: Lattice) -> np.ndarray:
    cells = max(SEARCH.pool_m / lattice.cell_m, 0.7)
    volume = smooth(volume, cells, SEARCH.pool_periods * ROWS_PER_PERIOD)
    return (gaussian(len(volume), cells) @ volume.reshape(len(volume), -1)).reshape(volume.shape)


def _clutter(pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's median and upper spread, drawn towards the whole volume's, since a row may be full of objects."""
    ordered = np.sort(pooled, axis=0)
    median, high = (ordered[int(share * len(ordered))] for share in (0.5, 0.85))
    rows = gaussian(len(median), ROWS_PER_PERIOD)
    typical, spread = rows @ median + 1e-3, rows @ (high - median) + 1e-3
    return np.sqrt(typical * np.median(typical)), np.maximum(spread, np.median(spread))


def _band_limits_m(lattice: Lattice) -> tuple[float, float]:
    return SEARCH.above_band * lattice.band.min_m, lattice.band.max_m + SEARCH.below_band_m


def _band_rows(lattice: Lattice, speed_m_per_ns: float) -> slice:
    depths_m = lattice.depths_m(speed_m_per_ns)
    top, bottom = np.searchsorted(depths_m, _band_limits_m(lattice)).tolist()
    return slice(max(top - SEARCH.doubt_rows, 1), min(max(bottom, top + 1, 2), len(depths_m)))
