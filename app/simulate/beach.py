"""Simulated radar grids over turtle beaches, with their truth: in memory, or as a survey folder of DZT files."""

import csv
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ichnos.kernels.gpr.records import Dig, Line
from ichnos.kernels.units import FOOT_M
from ichnos.simulate import buried
from ichnos.simulate.buried import Buried
from ichnos.simulate.echoes import Beach, Point, Radar

__all__ = ["Beach", "SimulatedGrid", "grid_layout", "random_beach", "simulate_grid", "write_dzt", "write_survey"]

Layout = Sequence[tuple[Point, Point]]

_CLEAR_M = 0.45  # a turtle digs out whatever lay this near her nest
_EDGE_M = 0.25  # a grid is laid round the body pit, so the clutch is not at its very edge


@dataclass(frozen=True)
class SimulatedGrid:
    """A grid's lines and its truth. ``digs`` holds each nest, then empty holes at up to two decoys."""

    lines: tuple[Line, ...]
    nests: tuple[Buried, ...]
    decoys: tuple[Buried, ...]
    digs: tuple[Dig, ...]
    beach: Beach


def grid_layout(
    width_m: float = 8 * FOOT_M,
    height_m: float = 8 * FOOT_M,
    spacing_m: float = FOOT_M,
    *,
    crossed: bool = True,
    zigzag: bool = True,
) -> Layout:
    """The ends of lines along x and, if crossed, along y. The default is the turtle paper's 18 lines."""
    ys, xs = (
        [round(k * spacing_m, 4) for k in range(int(size / spacing_m + 1e-6) + 1)] for size in (height_m, width_m)
    )
    ends = [((0.0, y), (width_m, y)) for y in ys] + [((x, 0.0), (x, height_m)) for x in xs if crossed]
    return [(b, a) if zigzag and k % 2 else (a, b) for k, (a, b) in enumerate(ends)]


def random_beach(rng: np.random.Generator) -> Beach:
    """Any beach: dry to wet sand, clean to badly cluttered, any turtle, and antennas of 350 to 1200 MHz."""

    def spread(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    antenna_mhz = float(rng.choice([350, 400, 400, 500, 600, 800, 800, 900, 1200]))
    speed_m_per_ns = rng.uniform(0.055, 0.155)
    depth_m = rng.choice([0.27, 0.37, 0.37, 0.45, 0.68])
    period_ns = 1000 / antenna_mhz
    return Beach(
        antenna_mhz=antenna_mhz,
        window_ns=min(4 * period_ns + 2 * rng.uniform(depth_m + 0.55, 1.6) / speed_m_per_ns, 45 * period_ns),
        trace_spacing_m=float(rng.choice([0.015, 0.02, 0.025])),
        pulse_ratio=rng.uniform(0.7, 1.05),
        pulse_phase=rng.normal(0, 1.2),
        pulse_tail=rng.uniform(0, 0.4),
        beam_power=rng.uniform(0, 4),
        speed_m_per_ns=speed_m_per_ns,
        loss_per_m=spread(0.3, 2.5),
        nest_depth_m=(0.72 * depth_m, 1.28 * depth_m),
        nest_strength=spread(0.45, 1.4),
        decoys_per_m2=spread(0.1, 1.4),
        decoy_strength=spread(0.5, 1.4),
        decoy_depth_m=(0.08, depth_m + rng.uniform(0.2, 0.5)),
        pebbles_per_m2=spread(0.5, 10),
        layers=int(rng.integers(8)),
        layer_strength=spread(0.2, 1.2),
        bedding=spread(0.02, 0.5),
        ringing=spread(0.15, 1.3) * (rng.random() < 0.4),
        roughness=spread(0.01, 0.12),
        noise=spread(0.03, 0.3),
        jitter_ns=period_ns * spread(0.005, 0.04),
        drift_ns=period_ns * spread(0.01, 0.15),
        lag_m=rng.normal(0, 0.015),
        slip_m=spread(0.003, 0.025),
    )


def simulate_grid(
    seed: int | Sequence[int], beach: Beach | None = None, *, nests: int = 1, layout: Layout | None = None
) -> SimulatedGrid:
    """Bury nests and decoys under a layout of lines, and record the lines."""
    rng, beach, layout = np.random.default_rng(seed), beach or Beach(), layout or grid_layout()
    low_m, high_m = np.min(layout, axis=(0, 1)), np.max(layout, axis=(0, 1))
    edge_m = np.minimum(_EDGE_M, (high_m - low_m) / 2)
    area_m2 = float(np.prod(np.maximum(high_m - low_m, 0.5)))

    clutches: list[Buried] = []
    for _ in range(nests):
        places_m = rng.uniform(low_m + edge_m, high_m - edge_m, (50, 2))
        room_m = [min(_gap_m(place_m, clutches), 2 * _CLEAR_M) for place_m in places_m]
        clutches.append(buried.clutch(rng, np.append(places_m[np.argmax(room_m)], rng.uniform(*beach.nest_depth_m))))

    def tops_m(per_m2: float) -> np.ndarray:
        least_m, most_m = np.column_stack([[low_m, high_m], beach.decoy_depth_m])
        return rng.uniform(least_m, most_m, (rng.poisson(per_m2 * area_m2), 3))

    decoys = [
        buried.DECOYS[rng.integers(len(buried.DECOYS))](rng, top_m)
        for top_m in tops_m(beach.decoys_per_m2)
        if _gap_m(top_m, clutches) > _CLEAR_M
    ]
    objects = [(nest, beach.nest_strength * rng.lognormal(0, 0.25)) for nest in clutches]
    objects += [(decoy, beach.decoy_strength * rng.lognormal(0, 0.4)) for decoy in decoys]
    if len(pebbles_m := tops_m(beach.pebbles_per_m2)):
        objects.append((buried.pebbles(rng, pebbles_m), 0.3))

    radar = Radar(rng, beach, objects)
    digs = [Dig(round(thing.x_m, 2), round(thing.y_m, 2), thing.kind == "nest") for thing in clutches + decoys[:2]]
    return SimulatedGrid(
        tuple(radar.record(*ends) for ends in layout), tuple(clutches), tuple(decoys), tuple(digs), beach
    )


def _gap_m(place_m: np.ndarray, things: Sequence[Buried]) -> float:
    return min((float(np.hypot(place_m[0] - t.x_m, place_m[1] - t.y_m)) for t in things), default=np.inf)


def write_survey(
    folder: Path, grids: int = 4, seed: int = 0, beach: Beach | None = None, *, layout: Layout | None = None
) -> dict[str, SimulatedGrid]:
    """Write grids G01, G02, ... as DZT files, with ``lines.csv`` and ``digs.csv``. Every fourth holds no nest."""
    survey = {
        f"G{k:02}": simulate_grid((seed, k), beach, nests=int(k % 4 > 0), layout=layout) for k in range(1, grids + 1)
    }
    lines: list[tuple[object, ...]] = [("grid", "file", "x0_m", "y0_m", "x1_m", "y1_m")]
    digs: list[tuple[object, ...]] = [("grid", "x_m", "y_m", "found")]
    for name, grid in survey.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, line in enumerate(grid.lines, 1):
            file = f"{name}/FILE____{number:03}.DZT"
            write_dzt(folder / file, line)
            lines.append((name, file, *line.start_m, *line.end_m))
        digs += [(name, dig.x_m, dig.y_m, "nest" if dig.nest else "empty") for dig in grid.digs]
    for file, rows in (("lines.csv", lines), ("digs.csv", digs)):
        with (folder / file).open("w", encoding="utf-8", newline="") as sheet:
            csv.writer(sheet).writerows(rows)
    return survey


def write_dzt(path: Path, line: Line) -> None:
    """Write a line as a GSSI radar would: a 1 KiB header, then unsigned 16-bit traces that start with a counter."""
    traces, samples = line.samples.shape
    header = bytearray(1024)
    struct.pack_into("<4H", header, 0, 0x00FF, len(header), samples, 16)
    struct.pack_into("<2f", header, 10, 100, (traces - 1) / np.hypot(*np.subtract(line.end_m, line.start_m)))
    struct.pack_into("<f", header, 26, samples * line.interval_ns)
    struct.pack_into("<H", header, 52, 1)
    struct.pack_into("14s", header, 98, f"{line.antenna_mhz:.0f}MHz".encode() if line.antenna_mhz else b"none")
    stored = (line.samples + 32768).astype("<u2")
    stored[:, 0], stored[:, 1] = np.arange(traces), 0
    path.write_bytes(bytes(header) + stored.tobytes())
