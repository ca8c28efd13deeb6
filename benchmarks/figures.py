"""Measured figures, as Markdown tables."""

import os
import platform
from dataclasses import dataclass, field
from importlib.metadata import version

import psutil


@dataclass
class Table:
    title: str
    headings: tuple[str, ...] = ("Measure", "Figure", "Target", "Met")
    rows: list[tuple[str, ...]] = field(default_factory=list)

    def add(self, name: str, value: float, unit: str, *, least: float | None = None, most: float | None = None) -> None:
        target = met = ""
        if least is not None:
            target, met = f"at least {amount(least, unit)}", "yes" if value >= least else "NO"
        if most is not None:
            target, met = f"at most {amount(most, unit)}", "yes" if value <= most else "NO"
        self.rows.append((name, amount(value, unit), target, met))

    def markdown(self) -> str:
        rows = [self.headings, ("---",) * len(self.headings), *self.rows]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def machine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("ichnos", "numpy", "numba", "zarr", "dask"))
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}."
    )
