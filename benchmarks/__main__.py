"""Measure Ichnos, and print the tables of docs/speed.md."""

import argparse
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks import cards, commands, million, radar, scale, workbench
from benchmarks.figures import machine
from benchmarks.inputs import Inputs

PARTS = {
    "cards": cards.measure,
    "radar": radar.measure,
    "commands": commands.measure_on_one,
    "workers": scale.measure_workers,
    "growth": scale.measure_growth,
    "million": million.measure,
    "bulk": commands.measure_on_thousands,
    "workbench": workbench.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of cards and grids")
    parser.add_argument("--scans", type=Path, help="a folder of your own scans, in place of simulated ones")
    parser.add_argument("--lines", type=Path, help="a sheet of your own radar lines, with digs.csv beside it")
    parser.add_argument("--out", type=Path, default=Path("benchmark-results"), help="gets each part's table")
    parser.add_argument("--work", type=Path, help="where to put temporary files, which need 25 GB at full scale")
    given = parser.parse_args()
    if unknown := [part for part in given.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]}")

    given.out.mkdir(parents=True, exist_ok=True)
    print(machine(), end="\n\n", flush=True)
    with tempfile.TemporaryDirectory(prefix="ichnos-benchmark-", dir=given.work) as work:
        inputs = Inputs(Path(work).resolve(), given.scale, given.scans, given.lines)
        inputs.compile_kernels()
        finished = [_run(part, inputs, given.out) for part in given.parts or PARTS]
    sys.exit(0 if all(finished) else 1)


def _run(part: str, inputs: Inputs, out: Path) -> bool:
    start = time.perf_counter()
    try:
        with tempfile.TemporaryDirectory(dir=inputs.folder) as folder:
            table = PARTS[part](inputs, Path(folder)).markdown()
    except Exception:  # The other parts are still worth having.
        traceback.print_exc()
        return False
    (out / f"{part}.md").write_text(table, encoding="utf-8")
    print(table, flush=True)
    print(f"({part} took {time.perf_counter() - start:.0f} s)\n", file=sys.stderr)
    return True


if __name__ == "__main__":
    main()
