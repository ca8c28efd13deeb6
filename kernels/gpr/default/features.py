"""Describe each focus: how sharp, wide, tall, round and strong it is, and which lines and sides agree on it.

Lengths are metres of ground and powers are logarithms of ratios, so the same object reads alike to any radar.
"""

from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.focusing import beam_weights
from ichnos.kernels.gpr.default.lattice import FINE_PER_ROW, SPEEDS_M_PER_NS, Lattice
from ichnos.kernels.gpr.default.search import Search
from ichnos.kernels.gpr.default.tiles import Tile
from ichnos.kernels.gpr.default.whitening import Sections

Features = dict[str, np.ndarray]

FEATURE_COUNT = 109
_SECTORS = 8


@dataclass(frozen=True)
class FeatureSettings:
    rings_m: tuple[float, ...] = (0.0, 0.09, 0.18, 0.32)  # a stone, a clutch, its rim, and the ground around
    levels_m: tuple[float, ...] = (-0.22, -0.14, -0.07, 0.0, 0.07, 0.14, 0.22, 0.32)  # below the focus
    level_width_m: float = 0.03
    level_step_m: float = 0.025
    body_m: float = 0.09  # the Gaussian radius that takes in most of a clutch
    flank_beams: float = 0.45  # an echo from more than this share of the depth aside is on the flank, not the apex
    neighbour_m: float = 0.4


FEATURES = FeatureSettings()
_BELOW_M = np.arange(-0.25, 0.36, FEATURES.level_step_m)


def _bell(values: np.ndarray, centres: np.ndarray | tuple[float, ...] | float, width: np.ndarray | float) -> np.ndarray:
    """Gaussian weights (centre, value) that sum to one for each centre."""
    squares = (np.subtract.outer(centres, values) / width) ** 2
    weights = np.exp(-0.5 * np.minimum(squares - squares.min(axis=-1, keepdims=True), 60))
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)


def _log(power: np.ndarray) -> np.ndarray:
    return np.log(power + 0.05)


def _numbered(name: str, values: np.ndarray) -> Features:
    return {f"{name}_{k}": column for k, column in enumerate(values.reshape(len(values), -1).T)}


def describe(
    found: Search, sections: Sections, geometry: np.ndarray, tile: Tile, lattice: Lattice
) -> tuple[np.ndarray, Features]:
    """Each focus as (x_m, y_m, time_ns of its top, speed_m_per_ns, prominence), and its features by name."""
    speeds, features = _speed_features(found)
    places_m, tops_m, shapes = _shape_features(found, tile, lattice)
    depths_m = found.foci.row * lattice.row_ns * speeds / 2
    band = lattice.band
    features |= shapes | _echo_features(sections, geometry, lattice, places_m, depths_m, speeds)
    apart_m = np.hypot(*(places_m - places_m[:, None]).T)
    prominence = features["prominence"]
    rivals = np.where(
        np.eye(len(speeds), dtype=bool), 0, prominence * np.exp(-0.5 * (apart_m / FEATURES.neighbour_m) ** 2)
    )
    features |= {
        "depth": np.log(depths_m),
        "in_band": (depths_m - band.min_m) / (band.max_m - band.min_m + 0.1),
        "periods": np.log(found.foci.row),
        "rows_left": np.log1p(np.minimum(lattice.rows - found.foci.row, 20)),
        "wavelength": np.log(speeds * lattice.period_ns),
        "rival": rivals.max(axis=1) - prominence,
        "lead": prominence - prominence[:5].mean(),
    }
    times_ns = 2 * np.maximum(depths_m + tops_m, depths_m / 2) / speeds
    return np.column_stack([places_m, times_ns, speeds, found.best[found.foci[1:]]]), features


def _speed_features(found: Search) -> tuple[np.ndarray, Features]:
    """A real object focuses at one speed, the same as its neighbours do."""
    speed, y, x, row = found.foci
    each = np.arange(len(speed))
    rows = np.clip(row[:, None] + np.arange(-1, 2), 0, found.prominence.shape[3] - 1)
    curves = np.maximum(found.prominence[:, y[:, None], x[:, None], rows].max(axis=2).T, 0)
    steps = np.clip(speed[:, None] + np.arange(-3, 4), 0, len(SPEEDS_M_PER_NS) - 1)
    around = np.log1p(curves[each[:, None], steps])
    near = np.exp(6 * (around[:, 2:5] - around[:, 2:5].max(axis=1, keepdims=True)))
    log_speeds = (np.log(SPEEDS_M_PER_NS)[steps[:, 2:5]] * near).sum(axis=1) / near.sum(axis=1)

    votes = np.maximum(curves - np.median(curves, axis=1, keepdims=True) - 3, 0) ** 1.5
    others = (np.hypot(y - y[:, None], x - x[:, None]) > 6) @ votes + 1
    consensus = (others**4 @ np.log(SPEEDS_M_PER_NS)) / (others**4).sum(axis=1)
    return np.exp(log_speeds), {
        "prominence": around[:, 3],
        **_numbered("defocus", np.delete(around, 3, axis=1) - around[:, 3:4]),
        "speed": log_speeds,
        "speed_support": np.log(others[each, speed] / others.max(axis=1)),
        "speed_votes": np.log(others.max(axis=1)),
        "speed_excess": log_speeds - consensus,
        "speed_trust": np.full(len(speed), found.speed_trust),
        "speed_misfit": found.speed_trust * (log_speeds - np.log(found.speed_m_per_ns)),
        "clutter": np.log(found.typical[speed, row]),
        "clutter_spread": np.log(found.spread[speed, row] / found.typical[speed, row]),
    }


def _shape_features(found: Search, tile: Tile, lattice: Lattice) -> tuple[np.ndarray, np.ndarray, Features]:
    """The centre of each focus, how far above it its top lies, and the focused power in rings and levels around it."""
    reach = max(round((FEATURES.rings_m[-1] + 0.04) / lattice.cell_m), 2)
    cells = np.arange(-reach, reach + 1)
    dx_m, dy_m = (axis.ravel() * lattice.cell_m for axis in np.meshgrid(cells, cells))
    radii_m = np.hypot(dx_m, dy_m)
    patches = _patches(found, lattice, cells)
    depths_m = found.foci.row * lattice.row_ns * SPEEDS_M_PER_NS[found.foci.speed] / 2
    by_ring = _bell(radii_m, FEATURES.rings_m, max(0.035, lattice.cell_m / 2)) @ patches
    profile = _log(by_ring @ _bell(_BELOW_M, FEATURES.levels_m, FEATURES.level_width_m).T).reshape(len(patches), -1)
    centre = FEATURES.levels_m.index(0.0)

    # No object is much wider than it is deep, so a shallow one is centred on less.
    sizes_m = np.clip(depths_m / 2, lattice.cell_m, max(FEATURES.body_m, lattice.cell_m))[:, None]
    plans = np.maximum((patches @ _bell(_BELOW_M, 0.0, sizes_m)[..., None])[..., 0] - 1, 0) + 1e-6
    core = plans * _bell(radii_m, 0.0, 0.8 * sizes_m)
    shifts_m = core @ np.column_stack([dx_m, dy_m]) / core.sum(axis=1, keepdims=True)
    body = _bell(radii_m, 0.0, max(1.5 * FEATURES.body_m, lattice.cell_m))
    mass, width, *stretch = (body * [np.ones_like(dx_m), radii_m**2, dx_m**2 - dy_m**2, 2 * dx_m * dy_m]) @ plans.T

    upright = (np.maximum(by_ring[:, :2].mean(axis=1) - 1, 0) + 1e-6) * _bell(_BELOW_M, 0.0, 2 * sizes_m)
    upright /= upright.sum(axis=1, keepdims=True)
    middles_m = upright @ _BELOW_M
    tops_m = _BELOW_M[(upright >= upright.max(axis=1, keepdims=True) / 2).argmax(axis=1)]
    return (
        np.column_stack([tile.x_m[found.foci.x], tile.y_m[found.foci.y]]) + shifts_m,
        tops_m,
        {
            "focus": profile[:, centre],
            **_numbered("halo", np.delete(profile, centre, axis=1) - profile[:, centre, None]),
            "mass": _log(mass),
            "width": np.sqrt(width / mass),
            "elongation": np.hypot(*stretch) / width,
            "height": np.sqrt(np.maximum(upright @ _BELOW_M**2 - middles_m**2, 0)),
            "skew": middles_m,
            "brightest": _log(patches[:, radii_m < 2 * max(FEATURES.body_m, lattice.cell_m)].max(axis=(1, 2)))
            - profile[:, centre],
        },
    )


def _patches(found: Search, lattice: Lattice, cells: np.ndarray) -> np.ndarray:
    """The focused power over the clutter's around each focus, as (focus, cell, level), at the same depths for all."""
    patches = []
    for speed, y, x, row in zip(*found.foci, strict=True):
        volume, row_m = found.energy[speed], lattice.row_ns * SPEEDS_M_PER_NS[speed] / 2
        ys, xs = np.clip(y + cells, 0, volume.shape[0] - 1), np.clip(x + cells, 0, volume.shape[1] - 1)
        levels = _bell((np.arange(volume.shape[2]) - row) * row_m, _BELOW_M, max(row_m, FEATURES.level_step_m) / 2)
        patches.append(volume[ys[:, None], xs].reshape(len(cells) ** 2, -1) @ levels.T / found.typical[speed, row])
    return np.array(patches)


def _echo_features(
    sections: Sections,
    geometry: np.ndarray,
    lattice: Lattice,
    places_m: np.ndarray,
    depths_m: np.ndarray,
    speeds: np.ndarray,
) -> Features:
    """Sum the traces along each focus's hyperboloid: by compass sector, by apex and flank, and by line.

    An object echoes to every side and every line. A bed echoes to one side, a root to two, and a glitch to one line.
    """
    from ichnos.kernels.gpr.default.focusing_loops import sum_groups

    line = np.repeat(np.arange(len(geometry)), sections.counts)
    number = np.concatenate([np.arange(count) for count in sections.counts])
    traces = sections.firsts[line] + number
    trace_x_m, trace_y_m = (geometry[line, :2] + geometry[line, 2:4] * (number * sections.steps_m[line])[:, None]).T

    signals = sections.sharp.T.copy(), sections.plain.T.copy()
    groups_count = _SECTORS + 2 + len(geometry)
    sums = np.zeros((2, len(speeds), groups_count, len(_BELOW_M)), np.complex64)
    powers: np.ndarray = np.zeros((2, len(speeds), len(_BELOW_M)), np.float32)
    covers, totals = np.zeros((len(speeds), groups_count)), np.zeros(len(speeds))
    nearest_m = np.zeros(len(speeds))
    for k, ((x_m, y_m), depth_m, speed) in enumerate(zip(places_m, depths_m, speeds, strict=True)):
        dx_m, dy_m = trace_x_m - x_m, trace_y_m - y_m
        aside_m = np.sqrt(dx_m**2 + dy_m**2)
        weights = beam_weights(aside_m, depth_m, speed * lattice.period_ns)
        near, nearest_m[k] = np.flatnonzero(weights), aside_m.min()
        weights, aside_m = weights[near], aside_m[near]
        sector = np.rint(np.arctan2(dy_m[near], dx_m[near]) * _SECTORS / (2 * np.pi)).astype(np.intp) % _SECTORS
        groups = np.array([sector, _SECTORS + (aside_m > FEATURES.flank_beams * depth_m), _SECTORS + 2 + line[near]])
        covers[k], totals[k] = np.bincount(groups.ravel(), np.tile(weights**2, 3), groups_count), weights.sum()
        per_m = 2 * FINE_PER_ROW / (speed * lattice.row_ns)
        for kind, signal in enumerate(signals):
            sum_groups(
                signal,
                traces[near],
                groups,
                weights,
                aside_m * per_m,
                (depth_m + _BELOW_M) * per_m,
                sums[kind, k],
                powers[kind, k],
            )

    body, levels = _bell(_BELOW_M, 0.0, FEATURES.body_m), _bell(_BELOW_M, FEATURES.levels_m, FEATURES.level_width_m)
    sharp, plain = np.abs(sums) ** 2 @ body / (covers + 0.3)
    sectors, lines = _log(sharp[:, :_SECTORS]), sharp[:, _SECTORS + 2 :] * covers[:, _SECTORS + 2 :]
    stacks = sums[:, :, :_SECTORS].sum(axis=2) / (totals[:, None] + 1)
    coherent, powers = np.abs(stacks) ** 2, powers / (totals[:, None] + 1)
    strength = np.log(coherent[1] @ body + 1e-3)
    phase = np.exp(1j * np.angle(stacks[1][np.arange(len(speeds)), (coherent[1] * body).argmax(axis=1)]))
    opposite = np.minimum(sectors[:, : _SECTORS // 2], sectors[:, _SECTORS // 2 :])
    seen = covers[:, :_SECTORS] / (covers[:, :_SECTORS].sum(axis=1, keepdims=True) + 1e-6)
    return {
        **_numbered("sector", np.sort(sectors, axis=1)[:, [0, 2, 4, 6, 7]]),
        **_numbered("both_sides", np.sort(opposite, axis=1)),
        **_numbered("sector_cover", np.sort(seen, axis=1)[:, [0, 3, 7]]),
        **_numbered(
            "apex_flank", _log(np.hstack([sharp[:, _SECTORS : _SECTORS + 2], plain[:, _SECTORS : _SECTORS + 2]]))
        ),
        **_numbered("coherent", np.log(coherent[1] @ levels.T + 1e-3) - strength[:, None]),
        **_numbered("scattered", _log(powers[1] @ levels.T)),
        **_numbered("sharp_scattered", _log(powers[0] @ levels.T)),
        "strength": strength,
        "semblance": strength - _log(powers[1] @ body),
        "sharp_semblance": np.log(coherent[0] @ body + 1e-3) - _log(powers[0] @ body),
        "phase_cos": phase.real,
        "phase_sin": phase.imag,
        "one_line": lines.max(axis=1) / (lines.sum(axis=1) + 1e-6),
        "one_line_cover": covers[:, _SECTORS + 2 :].max(axis=1) / (covers[:, _SECTORS + 2 :].sum(axis=1) + 1e-6),
        "cover": np.log1p(totals),
        "off_line": nearest_m / depths_m,
    }
