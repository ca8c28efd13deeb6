"""B-scans -> evidence -> likelihood grid -> ranked spots, with a task for each grid."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import batched
from ichnos.flows.gpr.grids import Ends, Grid, GridName, Selection, corners, find_grid, list_grids
from ichnos.flows.gpr.learning import MODELS, AnyModel, Learned, choose_model, remember_model
from ichnos.flows.gpr.stages import UNUSABLE, Stages, refusal
from ichnos.kernels.gpr.next_line import next_line
from ichnos.kernels.gpr.offers import nest_probability, undug_spots
from ichnos.kernels.gpr.records import DepthBand, NestMap, Parameters, Spot
from ichnos.storage.archive import Archive
from ichnos.storage.errors import IchnosError, Refusal
from ichnos.storage.likelihood import as_xarray, read_map
from ichnos.storage.models import Model
from ichnos.storage.runs import keep, record_run

if TYPE_CHECKING:
    import xarray as xr

MAP_SECONDS = 0.04

_NEST_COLUMNS = ["method", "grid", "site", "survey", "rank", "x_m", "y_m", "depth_m", "probability", "score", "model"]
_UNLIKELY, _LIKELY = 0.3, 0.7  # between these, a verdict either way would be wrong about one time in three
_EVEN = 0.5  # many faint spots on a large grid add up, and make no nest likely
_LOWEST_MHZ = 200  # a longer wave is over twice a clutch's width, and cannot tell one from anything else
_WIDEST_LINES_M = 0.75  # of ground to each metre of line: a clutch between such lines may echo to neither
_WIDEST_TRACES_M = 0.15  # half a clutch's width


@dataclass(frozen=True)
class Mapped:
    """One grid's result. The likelihood itself stays in the archive, under ``key``."""

    grid: Grid
    stages: Stages
    model: str
    key: str
    spots: tuple[Spot, ...]
    speed_m_per_ns: float
    next_line: Ends | None = None

    @property
    def band(self) -> DepthBand:
        return self.stages.band(self.grid)

    @property
    def probability(self) -> float:
        """That the grid holds a nest not yet dug."""
        return nest_probability(self.spots)

    @property
    def strength(self) -> float:
        """What ranks this grid among others: its first spot's probability, or failing that its score."""
        return self.spots[0].score if math.isnan(self.spots[0].probability) else self.spots[0].probability

    @property
    def reach_m(self) -> float:
        """No echo from deeper than this was recorded."""
        return max(line["window_ns"] for line in self.grid.lines) * self.speed_m_per_ns / 2

    @property
    def is_too_coarse(self) -> bool:
        return all(0 < (line["antenna_mhz"] or 0) < _LOWEST_MHZ for line in self.grid.lines)

    @property
    def is_too_sparse(self) -> bool:
        """Whether a clutch could lie unseen between the lines, or between their traces."""
        low_m, high_m = corners(self.grid.ends)
        walked_m = sum(math.dist(*ends) for ends in self.grid.ends)
        steps = sum(line["traces"] - 1 for line in self.grid.lines)
        return math.prod(high_m - low_m) > _WIDEST_LINES_M * walked_m or walked_m > _WIDEST_TRACES_M * steps

    @property
    def is_open(self) -> bool:
        """Whether there is still a nest to look for."""
        return not self.grid.has_nest or self.spots[0].probability >= _UNLIKELY

    @property
    def verdict(self) -> str:
        """Empty from a method that gives no probabilities, unless a nest is dug or the lines could show none."""
        if self.grid.has_nest:
            return "nest already found, perhaps another" if self.is_open else "nest already found"
        if self.is_too_coarse:
            return "too coarse to tell"
        if self.probability >= _LIKELY and self.spots[0].probability >= _EVEN:
            return "nest likely"
        if self.is_too_sparse:
            return "too sparse to tell"
        if self.probability < _UNLIKELY:
            return "probably no nest" if self.reach_m >= sum(self.band) / 2 else "too shallow to tell"
        return "" if math.isnan(self.probability) else "nest possible"

    def read(self) -> NestMap:
        if (nest_map := read_map(self.stages.store, self.key)) is None:
            raise IchnosError(f"The map of grid {self.grid.label} was pruned or damaged. Run the command again.")
        return nest_map

    def likelihood(self) -> "xr.DataArray":
        return as_xarray(self.read()).assign_attrs(self.grid.columns, method=self.stages.method, model=self.model)


@dataclass(frozen=True)
class MapSet:
    """What a run made of some grids."""

    maps: Sequence[Mapped] = dataclasses.field(repr=False)
    refused: list[Refusal]
    notes: list[str]

    @functools.cached_property
    def nests(self) -> pd.DataFrame:
        """Each grid's spots, best first."""
        rows = [
            {"method": each.stages.method, **each.grid.columns, "rank": rank, **spot._asdict(), "model": each.model}
            for each in self.maps
            for rank, spot in enumerate(each.spots, 1)
        ]
        return pd.DataFrame(rows, columns=_NEST_COLUMNS).round({"x_m": 3, "y_m": 3, "depth_m": 3, "probability": 6})

    @property
    def stage_keys(self) -> set[str]:
        """The stored outputs behind the maps."""
        return {key for each in self.maps for key in (each.key, each.stages.evidence_key(each.grid))}


@dataclass(frozen=True)
class NestSearch(MapSet):
    """Where to dig. ``nests`` (less those dug) and ``grids`` are tables, and ``likelihood`` gives a grid's 3-D map."""

    method: str
    model: Model

    @functools.cached_property
    def grids(self) -> pd.DataFrame:
        return pd.DataFrame([_grid_row(mapped) for mapped in self.maps])

    def likelihood(self, grid: str, *, site: str | None = None, survey: str | None = None) -> "xr.DataArray":
        found = find_grid([mapped.grid for mapped in self.maps], GridName(grid, site, survey))
        return next(mapped for mapped in self.maps if mapped.grid is found).likelihood()


def locate(archive: Archive, runner: Runner, stages: Stages, model: AnyModel, selection: Selection) -> NestSearch:
    """Search, keep the run, and remember a model that was named."""
    found, learned = _search(archive, runner, stages, model, selection)
    if model is not None:
        remember_model(archive, found.model)
    record_run(
        archive,
        command="gpr locate",
        method=stages.method,
        model=found.model.id,
        settings={"model": found.model.name, "depth_m": stages.depths, **dataclasses.asdict(selection)},
        uses={keep(archive.store, MODELS, found.model.to_json(), ".json"), *learned.uses, *found.stage_keys},
        tables={"nests": found.nests},
    )
    return found


def look(archive: Archive, runner: Runner, stages: Stages, model: AnyModel, selection: Selection) -> NestSearch:
    """Search and keep no run, as for a screen or an export."""
    return _search(archive, runner, stages, model, selection)[0]


def maps_and_refusals(results: Sequence[Mapped | Refusal]) -> tuple[list[Mapped], list[Refusal]]:
    """Part the two, and give up if no grid has a map."""
    maps = [result for result in results if isinstance(result, Mapped)]
    refused = list(dict.fromkeys(result for result in results if isinstance(result, Refusal)))
    if not maps:
        raise IchnosError(f"No grid could be mapped. For {refused[0].file}: {refused[0].cause}.")
    return maps, refused


def _search(
    archive: Archive, runner: Runner, stages: Stages, model: AnyModel, selection: Selection
) -> tuple[NestSearch, Learned]:
    grids = selection.of(list_grids(archive.snapshot()))
    learned = choose_model(archive, runner, model, stages.method)
    pieces: Iterable[list[Mapped | Refusal]] = runner.map(
        functools.partial(_map_grids, stages, learned.model.parts.get(stages.method), learned.model.id),
        batched(grids, 1),
        label="Mapping grids",
        total=len(grids),
        seconds=stages.seconds(grids) + MAP_SECONDS * len(grids),
        crashed=lambda grid: [refusal(grid)],
    )
    maps, refused = maps_and_refusals([*(result for piece in pieces for result in piece), *learned.refused])
    notes = [*learned.notes, *_shortcomings(maps)]
    return NestSearch(maps, refused, notes, stages.method, learned.model), learned


def _shortcomings(maps: Sequence[Mapped]) -> Iterator[str]:
    """What the lines could not have shown."""
    if shallow := [mapped for mapped in maps if mapped.reach_m < mapped.band.max_m]:
        first = min(shallow, key=lambda mapped: mapped.reach_m)
        others = f" ({len(shallow) - 1} more fall short too)" if shallow[1:] else ""
        yield (
            f"The lines of grid {first.grid.label} reach only about {first.reach_m:.2f} m of the "
            f"{first.band.max_m:.2f} m to be searched{others}. To see deeper, record a longer time window."
        )
    if coarse := [mapped for mapped in maps if mapped.is_too_coarse]:
        others = f" (as were {len(coarse) - 1} more)" if coarse[1:] else ""
        yield (
            f"Grid {coarse[0].grid.label} was recorded below {_LOWEST_MHZ} MHz{others}, which is too coarse to show a "
            "clutch, so its spots are only echoes. Use an antenna of 400 MHz or more."
        )
    if sparse := [mapped for mapped in maps if mapped.is_too_sparse]:
        others = f" (and in {len(sparse) - 1} more)" if sparse[1:] else ""
        yield (
            f"A clutch could lie unseen between the lines or traces of grid {sparse[0].grid.label}{others}. "
            "Walk lines 0.3 to 0.5 m apart, with a trace every few centimetres."
        )


def _map_grids(
    stages: Stages, parameters: Parameters | None, model: str, grids: Sequence[Grid]
) -> list[Mapped | Refusal]:
    results: list[Mapped | Refusal] = []
    for grid in grids:
        try:
            nest_map = stages.map(grid, parameters)
        except UNUSABLE as error:
            results.append(refusal(grid, error))
            continue
        spots, key = undug_spots(nest_map, grid.digs), stages.map_key(grid, parameters)
        suggested = next_line(dataclasses.replace(nest_map, spots=spots), grid.ends)
        results.append(Mapped(grid, stages, model, key, spots, nest_map.speed_m_per_ns, suggested))
    return results


def _grid_row(mapped: Mapped) -> dict[str, object]:
    grid, suggested = mapped.grid, [value for point in mapped.next_line or () for value in point]
    return {
        **grid.columns,
        "lines": len(grid.lines),
        **grid.tally,
        "verdict": mapped.verdict,
        "probability": mapped.probability,
        "min_depth_m": mapped.band.min_m,
        "max_depth_m": mapped.band.max_m,
        "speed_m_per_ns": mapped.speed_m_per_ns,
        **dict(zip(("next_x0_m", "next_y0_m", "next_x1_m", "next_y1_m"), suggested, strict=False)),
        "method": mapped.stages.method,
        "model": mapped.model,
        "likelihood": mapped.key,
    }
