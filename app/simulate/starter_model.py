"""Rebuild the starter model from the simulator alone: ``python -m ichnos.simulate.starter_model FILE``."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from ichnos.cluster.compute import Compute
from ichnos.cluster.progress import progress_bars
from ichnos.cluster.runner import Runner
from ichnos.flows.batching import batched
from ichnos.kernels.gpr.default.method import DEFAULT
from ichnos.kernels.gpr.default.training import label_foci, train_network
from ichnos.kernels.gpr.depths import ANY_TURTLE, DEPTH_BANDS
from ichnos.kernels.gpr.methods import METHODS
from ichnos.kernels.gpr.records import DepthBand, Example, Parameters
from ichnos.simulate.beach import Beach, SimulatedGrid, grid_layout, random_beach, simulate_grid
from ichnos.storage.models import Model

Recipe = Callable[[tuple[int, int]], tuple[SimulatedGrid, DepthBand]]

TRAINING_STREAM = 0  # the first word of every seed here; tests and measurements use others
_BATCH = 25
_SECONDS_PER_GRID = 0.2
_PAPER_GRIDS = 26  # as many as the turtle paper had


def random_grid(seed: tuple[int, int]) -> tuple[SimulatedGrid, DepthBand]:
    """A grid on any beach, walked in any usual way, and a depth band that its surveyor might give."""
    rng = np.random.default_rng([*seed, 1])
    beach = random_beach(rng)
    spacing_m = rng.choice([0.2, 0.25, 0.3, 0.3, 0.3, 0.4, 0.4, 0.5])
    side_m = spacing_m * round(2.2 / spacing_m)
    style = rng.choice(["crossed", "parallel", "single"], p=[0.78, 0.17, 0.05])
    layout = grid_layout(
        side_m, side_m * (style != "single"), spacing_m, crossed=style == "crossed", zigzag=rng.random() < 0.6
    )
    grid = simulate_grid(seed, beach, nests=rng.choice(3, p=[0.27, 0.68, 0.05]), layout=layout)
    low_m, high_m = beach.nest_depth_m
    fitting = [band for band in DEPTH_BANDS.values() if band.min_m <= low_m and high_m <= band.max_m]
    bands = [
        ANY_TURTLE,
        fitting[rng.integers(len(fitting))],
        DepthBand(low_m * rng.uniform(0.2, 1), high_m * rng.uniform(1, 2)),
    ]
    return grid, bands[rng.choice(3, p=[0.6, 0.25, 0.15])]


def shallow_grid(seed: tuple[int, int]) -> tuple[SimulatedGrid, DepthBand]:
    """A line or two over crowded, shallow objects and no nest: the test pit on which people first try a radar."""
    rng = np.random.default_rng([*seed, 1])
    beach, deepest_m = random_beach(rng), rng.uniform(0.08, 0.3)
    antenna_mhz = rng.uniform(800, 2000)
    faster = beach.antenna_mhz / antenna_mhz
    beach = replace(
        beach,
        antenna_mhz=antenna_mhz,
        window_ns=4000 / antenna_mhz + 2 * (deepest_m + rng.uniform(0.1, 0.4)) / beach.speed_m_per_ns,
        trace_spacing_m=0.01,
        decoys_per_m2=rng.uniform(2, 10),
        decoy_depth_m=(deepest_m / 2.5, deepest_m),
        decoy_strength=rng.uniform(1, 4),
        jitter_ns=beach.jitter_ns * faster,
        drift_ns=beach.drift_ns * faster,
    )
    layout = grid_layout(2.5, rng.choice([0, 0, 0.3]), 0.15, crossed=False)
    return simulate_grid(seed, beach, nests=0, layout=layout), DepthBand(0.02, deepest_m + rng.uniform(0.03, 0.3))


def bare_grid(seed: tuple[int, int]) -> tuple[SimulatedGrid, DepthBand]:
    """Clean sand, often with no nest, to show that the best of a grid's faint foci need not be anything."""
    rng = np.random.default_rng([*seed, 1])
    beach = random_beach(rng)
    beach = replace(
        beach, decoys_per_m2=0, pebbles_per_m2=0, layers=beach.layers // 4, ringing=0, bedding=beach.bedding / 4
    )
    spacing_m = rng.choice([0.25, 0.3, 0.3, 0.4, 0.6, 1.2])
    layout = grid_layout(2.4, 2.4, spacing_m, crossed=rng.random() < 0.5, zigzag=rng.random() < 0.6)
    return simulate_grid(seed, beach, nests=int(rng.random() < 0.3), layout=layout), ANY_TURTLE


def _labelled_foci(recipes: Sequence[tuple[int, Recipe]]) -> tuple[np.ndarray, np.ndarray]:
    features, labels = [], []
    for number, recipe in recipes:
        grid, band = recipe((TRAINING_STREAM, number))
        evidence = DEFAULT.extract(grid.lines, band)
        nests_m = np.array([(nest.x_m, nest.y_m, nest.depth_m) for nest in grid.nests])
        others_m = np.array([centre_m for decoy in grid.decoys for centre_m in decoy.centres_m])
        features.append(evidence["features"])
        labels.append(label_foci(evidence, nests_m, others_m, grid.beach.speed_m_per_ns))
    return np.vstack(features), np.concatenate(labels)


def paper_parts(grids: int = _PAPER_GRIDS) -> dict[str, Parameters]:
    """The paper's two learned methods, taught as in the paper: by digs on one beach, at 800 MHz."""
    dug = [simulate_grid((TRAINING_STREAM, number, 2), Beach(), nests=int(number % 4 < 3)) for number in range(grids)]
    examples = [Example(METHODS["prim"].extract(grid.lines, ANY_TURTLE), grid.digs) for grid in dug if grid.digs]
    return {name: METHODS[name].fit(examples, None) for name in ("prim", "spectral")}


def build_starter(runner: Runner, grids: int) -> Model:
    """Train on ``grids`` grids, of which every tenth is a test pit, and on an eighth as many again of clean sand."""
    recipes = [shallow_grid if number % 10 == 9 else random_grid for number in range(grids)]
    recipes += [bare_grid] * (grids // 8)
    batches, total = batched(enumerate(recipes), _BATCH), len(recipes)
    results = runner.map(_labelled_foci, batches, label="Simulating", total=total, seconds=_SECONDS_PER_GRID * total)
    features, labels = map(np.concatenate, zip(*results, strict=True))
    return Model("starter", {"default": train_network(features, labels), **paper_parts(min(grids, _PAPER_GRIDS))})


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--grids", type=click.IntRange(min=4), default=2400, show_default=True)
@click.option("--workers", type=click.IntRange(min=1))
def main(file: Path, grids: int, workers: int | None) -> None:
    """Train the starter model on simulated beaches, and write it to FILE."""
    with progress_bars() as progress, Runner(Compute(workers=workers, progress=progress)) as runner:
        model = build_starter(runner, grids)
    file.write_bytes(model.to_json())
    click.echo(f"Wrote the model {model} to {file}.")


if __name__ == "__main__":
    main()
