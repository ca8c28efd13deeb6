"""Cross-validation as one graph: each grid's evidence is extracted once, and shared among folds and methods.

    evidence (grid) ──> fit (method, fold) ──> map (method, held-out grid)

Evidence depends on no dig. Every fit starts from the starter model and sees only the digs of the other folds.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ichnos.cluster.runner import Runner
from ichnos.flows.gpr.grids import Grid, Selection, list_grids
from ichnos.flows.gpr.learning import try_fit
from ichnos.flows.gpr.locate import MAP_SECONDS, Mapped, MapSet, maps_and_refusals
from ichnos.flows.gpr.stages import UNUSABLE, Stages, refusal
from ichnos.kernels.gpr.records import DepthBand, Parameters
from ichnos.kernels.gpr.scores import nest_errors_m, outranking, table_one
from ichnos.storage.archive import Archive
from ichnos.storage.digests import digest
from ichnos.storage.errors import IchnosError, Refusal
from ichnos.storage.models import starter_model
from ichnos.storage.runs import record_run
from ichnos.storage.sheets import name_key

HoldOut = Literal["grid", "site"]

_MOST_LESSONS = 300**2  # folds times dug grids: the work grows with it, and is here about half an hour a method


@dataclass(frozen=True)
class CrossValidation(MapSet):
    """``table`` is the paper's Table I, ``nests`` the held-out spots, and ``errors`` each dug nest's miss."""

    methods: Sequence[str]
    hold_out: HoldOut

    @functools.cached_property
    def errors(self) -> pd.DataFrame:
        rows = [
            (mapped.stages.method, *mapped.grid.name, nest.x_m, nest.y_m, error_m)
            for mapped in self.maps
            for nest, error_m in zip(
                (dig for dig in mapped.grid.digs if dig.nest),
                nest_errors_m(mapped.spots, mapped.grid.digs),
                strict=True,
            )
        ]
        return pd.DataFrame(rows, columns=["method", "grid", "site", "survey", "x_m", "y_m", "error_m"])

    @functools.cached_property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([self._scores(method) for method in self.methods])

    def _scores(self, method: str) -> dict[str, object]:
        strengths: dict[bool, list[float]] = {True: [], False: []}
        for mapped in self.maps:
            if mapped.stages.method == method and mapped.grid.holes:
                strengths[mapped.grid.has_nest].append(mapped.strength)
        return {
            "method": method,
            **table_one(self.errors["error_m"][self.errors["method"] == method].tolist()),
            "empty_grids": len(strengths[False]),
            "nest_grid_outranks_empty_pct": 100 * outranking(strengths[True], strengths[False]),
        }


@dataclass(frozen=True)
class _Fit:
    parameters: Parameters | None
    key: str
    failure: str = ""


def crossval(
    archive: Archive,
    runner: Runner,
    methods: Sequence[str],
    selection: Selection,
    hold_out: HoldOut,
    most_folds: int | None,
    depths: DepthBand | None,
) -> CrossValidation:
    grids = selection.of(list_grids(archive.snapshot()))
    if not (dug := [grid for grid in grids if grid.holes]):
        raise IchnosError("No grid has been dug, so there is nothing to score. Ingest digs, or use `ichnos gpr dig`.")
    folds = _dealt(_groups(grids, hold_out), most_folds)
    if sum(any(grid.holes for grid in fold) for fold in folds) * len(dug) > _MOST_LESSONS:
        raise IchnosError(f"{len(dug):,} dug grids are too many to hold out one at a time. Use --folds 10.")
    graph: dict[Any, Any] = {}
    seconds = 0.0
    for method in methods:
        stages, start = Stages(archive.store, method, depths), starter_model().parts.get(method)
        evidence = {grid.id: ("evidence", stages.evidence_key(grid), grid.id) for grid in grids}
        seconds += stages.seconds([grid for grid in grids if evidence[grid.id] not in graph])
        graph |= {evidence[grid.id]: (functools.partial(stages.prepare, grid),) for grid in grids}
        for held_out in folds:
            teachers = _apart_from(held_out, dug)
            fit = ("fit", method, digest([grid.id for grid in teachers]))
            seconds += 0 if fit in graph else stages.fit_seconds(teachers, start)
            graph[fit] = (functools.partial(_fit, stages, start), [evidence[grid.id] for grid in teachers])
            for grid in held_out:
                graph["map", method, grid.id] = (functools.partial(_map, stages), evidence[grid.id], fit)
    fit_keys = [key for key in graph if key[0] == "fit"]
    map_keys = [("map", method, grid.id) for method in methods for grid in grids]
    seconds += len(map_keys) * MAP_SECONDS
    results = runner.graph(graph, fit_keys + map_keys, label="Cross-validating", seconds=seconds)

    fits: list[_Fit] = results[: len(fit_keys)]
    maps, refused = maps_and_refusals(results[len(fit_keys) :])
    failures = dict.fromkeys((key[1], fit.failure) for key, fit in zip(fit_keys, fits, strict=True) if fit.failure)
    notes = [f"In some folds the {method} method kept its starter model: {why}." for method, why in failures]
    result = CrossValidation(maps, refused, notes, methods, hold_out)
    record_run(
        archive,
        command="gpr crossval",
        method=" ".join(methods),
        model=starter_model().id,
        settings={"hold_out": hold_out, "folds": most_folds, "depth_m": depths, **vars(selection)},
        uses={*(fit.key for fit in fits), *result.stage_keys},
        tables={"nests": result.nests},
    )
    return result


def _dealt(groups: list[list[Grid]], folds: int | None) -> list[list[Grid]]:
    """Dealt in turn, like cards, so that no dig has a say in which grids share a fold."""
    if folds is None:
        return groups
    if folds < 2:
        raise IchnosError("Cross-validation needs two folds or more.")
    return [[grid for group in groups[fold::folds] for grid in group] for fold in range(min(folds, len(groups)))]


def _groups(grids: Sequence[Grid], hold_out: HoldOut) -> list[list[Grid]]:
    if hold_out == "grid":
        return [[grid] for grid in grids]
    if hold_out != "site":
        raise IchnosError(f"A fold holds out a 'grid' or a 'site', not {hold_out!r}.")
    sites = defaultdict(list)
    for grid in grids:
        sites[name_key(grid.name.site or "")].append(grid)
    if sum(any(grid.holes for grid in site) for site in sites.values()) < 2:
        raise IchnosError("Holding out sites needs dug grids at two sites or more. Hold out grids instead.")
    return list(sites.values())


def _apart_from(held_out: Sequence[Grid], dug: Sequence[Grid]) -> list[Grid]:
    """The grids that may teach a fold. A grid ingested under two names would otherwise be scored on its own digs."""
    bscans = {line["bscan_id"] for grid in held_out for line in grid.lines}
    return [grid for grid in dug if bscans.isdisjoint(line["bscan_id"] for line in grid.lines)]


def _fit(stages: Stages, start: Parameters | None, dug: Sequence[Grid | Refusal]) -> _Fit:
    usable = [grid for grid in dug if isinstance(grid, Grid)]
    fit, key = try_fit(stages, usable, start), stages.fit_key(usable, start)
    return _Fit(start, key, fit) if isinstance(fit, str) else _Fit(fit, key)


def _map(stages: Stages, grid: Grid | Refusal, fit: _Fit) -> Mapped | Refusal:
    if isinstance(grid, Refusal):
        return grid
    try:
        nest_map = stages.map(grid, fit.parameters)
    except UNUSABLE as error:
        return refusal(grid, error)
    model, key = digest(fit.parameters)[:12], stages.map_key(grid, fit.parameters)
    return Mapped(grid, stages, model, key, nest_map.spots, nest_map.speed_m_per_ns)
