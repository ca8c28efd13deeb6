"""The three stored stages: a grid's evidence, what a method learns from dug grids, and a grid's map.

Each function returns what is stored, or computes and stores it. They run alike in a task and in the client.
"""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.flows.batching import CRASHES
from ichnos.flows.gpr.grids import Grid
from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.methods import METHODS
from ichnos.kernels.gpr.records import DepthBand, Evidence, Example, NestMap, Parameters
from ichnos.storage.digests import digest
from ichnos.storage.errors import DamageError, InputError, Refusal
from ichnos.storage.likelihood import read_map, write_map
from ichnos.storage.line_batches import read_lines
from ichnos.storage.stages import Stage
from ichnos.storage.store import Store

DEFAULT = "default"
UNUSABLE = (CannotFitError, DamageError)
"""What stops one grid and not the rest."""

_DEEPEST_M = 15  # ten times the deepest clutch, yet depths given in centimetres are caught
_SAMPLES_A_SECOND = 2.5e6
_FIT_SECONDS_A_GRID = 0.015


@dataclass(frozen=True)
class Stages:
    """One method's stages in one archive. With no ``depths``, each grid is searched at its species' depths."""

    store: Store
    method: str = DEFAULT
    depths: DepthBand | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}.")

    def band(self, grid: Grid) -> DepthBand:
        return self.depths or grid.band

    def evidence_key(self, grid: Grid) -> str:
        return self._evidence.key(grid.fingerprint, self.band(grid))

    def evidence(self, grid: Grid) -> Evidence:
        key = self.evidence_key(grid)
        if (evidence := self._evidence.load_arrays(key)) is None:
            evidence = METHODS[self.method].extract(read_lines(self.store, grid.lines), self.band(grid))
            self._evidence.save_arrays(key, evidence)
        return evidence

    def prepare(self, grid: Grid) -> Grid | Refusal:
        """The grid, once its evidence is stored; or why it cannot be."""
        try:
            self.evidence(grid)
        except UNUSABLE as error:
            return refusal(grid, error)
        return grid

    def seconds(self, grids: Sequence[Grid]) -> float:
        """Roughly the CPU time of extracting whatever evidence these grids lack."""
        stored = {f"{self._evidence.folder}/{name}" for name in self.store.names(self._evidence.folder)}
        lines = [line for grid in grids if self.evidence_key(grid) not in stored for line in grid.lines]
        return sum(line["traces"] * line["samples"] for line in lines) / _SAMPLES_A_SECOND

    def fit_key(self, dug: Sequence[Grid], start: Parameters | None) -> str:
        return self._fits.key(sorted((self.evidence_key(grid), grid.digs) for grid in dug), start)

    def fit_seconds(self, dug: Sequence[Grid], start: Parameters | None) -> float:
        return 0 if self._fits.load_arrays(self.fit_key(dug, start)) else _FIT_SECONDS_A_GRID * len(dug)

    def fit(self, dug: Sequence[Grid], start: Parameters | None) -> Parameters:
        key = self.fit_key(dug, start)
        if (stored := self._fits.load_arrays(key)) is None:
            ordered = sorted(dug, key=lambda grid: (self.evidence_key(grid), grid.digs))
            parameters = METHODS[self.method].fit([Example(self.evidence(grid), grid.digs) for grid in ordered], start)
            stored = {"json": np.frombuffer(json.dumps(parameters).encode(), np.uint8)}
            self._fits.save_arrays(key, stored)
        return dict(json.loads(stored["json"].tobytes()))

    def map_key(self, grid: Grid, parameters: Parameters | None) -> str:
        return self._maps.key(self.evidence_key(grid), digest(parameters))

    def map(self, grid: Grid, parameters: Parameters | None) -> NestMap:
        key = self.map_key(grid, parameters)
        if (nest_map := read_map(self.store, key)) is None:
            nest_map = METHODS[self.method].locate(self.evidence(grid), parameters)
            write_map(self.store, key, nest_map)
        return nest_map

    @functools.cached_property
    def _evidence(self) -> Stage:
        return Stage(self.store, "evidence", METHODS[self.method].evidence_version)

    @functools.cached_property
    def _fits(self) -> Stage:
        return Stage(self.store, "fits", f"{self.method} {METHODS[self.method].model_version}")

    @functools.cached_property
    def _maps(self) -> Stage:
        return Stage(self.store, "maps", f"{self.method} {METHODS[self.method].model_version}")


def depth_override(depth_m: tuple[float, float] | None) -> DepthBand | None:
    if depth_m is None:
        return None
    band = DepthBand(*map(float, depth_m))
    if not 0 <= band.min_m < band.max_m <= _DEEPEST_M:
        raise InputError(f"Give the shallower depth first, both in metres from 0 to {_DEEPEST_M}.")
    return band


def refusal(grid: Grid, cause: object = CRASHES) -> Refusal:
    return Refusal(f"grid {grid.label}", str(cause))
