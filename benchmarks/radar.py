"""A grid against ImpDAR, WORMs against scipy, and a whole cross-validation."""

import runpy
import shutil
from pathlib import Path

import ichnos
from benchmarks.baselines import migrate_by_impdar
from benchmarks.figures import Table
from benchmarks.inputs import Inputs
from benchmarks.timing import call, command, milliseconds_each
from ichnos.flows.gpr.grids import list_grids
from ichnos.kernels.gpr.paper.speed import choose_lattice
from ichnos.kernels.gpr.paper.worms import extract_worms
from ichnos.storage.archive import Archive
from ichnos.storage.line_batches import read_lines

_SCIPY_WORMS = Path(__file__).parents[1] / "tests" / "kernels" / "gpr" / "paper" / "scipy_worms.py"


def measure(inputs: Inputs, folder: Path) -> Table:
    undug, dug = folder / "undug", folder / "dug"
    ichnos.gpr.ingest(undug, inputs.lines)
    ichnos.gpr.ingest(dug, inputs.lines, inputs.lines.with_name("digs.csv"))
    snapshot = Archive(undug).snapshot()
    grids = list_grids(snapshot)
    lines = read_lines(snapshot.store, grids[0].lines)
    table = Table(f"Radar, on {len(grids)} grids of {len(lines)} lines")

    impdar_s = milliseconds_each(migrate_by_impdar, lines) * len(lines) / 1000
    table.add("Baseline: ImpDAR filters and migrates a grid's lines, CPU", impdar_s, "s")
    for method, least in (("default", 10), ("rules", None)):
        shutil.rmtree(undug / "stages", ignore_errors=True)
        timed = [grid.label for grid in grids[:8]]
        grid_s = sum(_locate_s(undug, name, method) for name in timed) / len(timed)
        table.add(f"A grid, archive to ranked spots, `{method}` method, CPU", grid_s, "s")
        table.add("... times as fast as ImpDAR", impdar_s / grid_s, "x", least=least)

    bscans = list(map(choose_lattice(lines, grids[0].band).bscan, lines)) * 20
    scipy_ms = milliseconds_each(runpy.run_path(str(_SCIPY_WORMS))["scipy_worms"], bscans)
    worms_ms = milliseconds_each(extract_worms, bscans)
    table.add("Baseline: a B-scan's WORMs in vectorised scipy, CPU", scipy_ms, "ms")
    table.add("A B-scan's WORMs, CPU", worms_ms, "ms")
    table.add("... times as fast as scipy", scipy_ms / worms_ms, "x", least=3)

    crossval = command("gpr", "crossval", dug, "--method", "all", "--out", folder / "out", "--workers", 2)
    table.add("`gpr crossval --method all --workers 2`, wall", crossval.wall_s, "s", most=60)
    table.add("... CPU", crossval.cpu_s, "s")
    return table


def _locate_s(archive: Path, grid: str, method: str) -> float:
    return call(lambda: ichnos.gpr.locate(archive, grids=grid, method=method).nests).cpu_s
