"""Learning from digs: training a model, and choosing the one that a run uses."""

import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import batched
from ichnos.flows.gpr.grids import Grid, Selection, list_grids
from ichnos.flows.gpr.stages import DEFAULT, Stages, refusal
from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.records import DepthBand, Parameters
from ichnos.storage.archive import Archive
from ichnos.storage.errors import IchnosError, Refusal
from ichnos.storage.gpr_tables import DIGS
from ichnos.storage.models import Model, read_model, starter_model
from ichnos.storage.runs import STARTER, recall, remember

MODELS = "models"

AnyModel = Model | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Learned:
    """A model, the grids that it has just learned from, and the stage outputs behind that."""

    model: Model
    grids: Sequence[Grid] = ()
    refused: list[Refusal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)


def train(
    archive: Archive, runner: Runner, name: str, methods: Sequence[str], selection: Selection, depths: DepthBand | None
) -> Learned:
    """Fit each method to the dug grids, on top of the starter. A method that cannot learn keeps the starter's part."""
    dug = [grid for grid in selection.of(list_grids(archive.snapshot())) if grid.holes]
    if not dug:
        raise IchnosError("No grid has been dug, so there is nothing to learn from. Record digs with `ichnos gpr dig`.")
    parts, graph, refused = dict(starter_model().parts), {}, dict[Refusal, None]()
    taught, seconds = dict[str, Grid](), 0.0
    for method in methods:
        stages = Stages(archive.store, method, depths)
        usable, unusable = prepared(stages, runner, dug)
        graph[method] = (functools.partial(try_fit, stages, usable, parts.get(method)),)
        seconds += stages.fit_seconds(usable, parts.get(method))
        refused |= dict.fromkeys(unusable)
        taught |= {grid.id: grid for grid in usable}
    fits = runner.graph(graph, methods, label="Learning", seconds=seconds)
    fitted = {method: fit for method, fit in zip(methods, fits, strict=True) if not isinstance(fit, str)}
    notes = [f"The {m} method learned nothing: {why}." for m, why in zip(methods, fits, strict=True) if m not in fitted]
    if not fitted:
        raise CannotFitError(" ".join([*notes, *(f"{each.file}: {each.cause}." for each in refused)]))
    grids = list(taught.values())
    return Learned(Model(name, parts | fitted, _digs(grids if DEFAULT in fitted else ())), grids, list(refused), notes)


def choose_model(archive: Archive, runner: Runner, model: AnyModel, method: str) -> Learned:
    """A model that is named is used as it is. Otherwise the one last used serves, and the default method adds to it
    whatever the archive's digs can teach."""
    if model is not None:
        named = model if isinstance(model, Model) else starter_model() if model == STARTER else read_model(model)
        return Learned(named)
    last = recall(archive, MODELS)
    base = starter_model() if last is None else Model.from_json(last)
    return _brought_up_to_date(archive, runner, base) if method == DEFAULT else Learned(base)


def remember_model(archive: Archive, model: Model) -> None:
    remember(archive, MODELS, None if model.id == starter_model().id else model.to_json())


def prepared(stages: Stages, runner: Runner, grids: Sequence[Grid]) -> tuple[list[Grid], list[Refusal]]:
    """The grids whose evidence is now stored, and why the others have none."""
    pieces: Iterable[list[Grid | Refusal]] = runner.map(
        functools.partial(_prepare, stages),
        batched(grids, 1),
        label="Reading dug grids",
        total=len(grids),
        seconds=stages.seconds(grids),
        crashed=lambda grid: [refusal(grid)],
    )
    results = [result for piece in pieces for result in piece]
    return [each for each in results if isinstance(each, Grid)], [each for each in results if isinstance(each, Refusal)]


def try_fit(stages: Stages, dug: Sequence[Grid], start: Parameters | None) -> Parameters | str:
    """What the method learns, or why it cannot."""
    try:
        return stages.fit(dug, start) if dug else "there is no dug grid to learn from"
    except CannotFitError as error:
        return str(error)


def _prepare(stages: Stages, grids: Sequence[Grid]) -> list[Grid | Refusal]:
    return [stages.prepare(grid) for grid in grids]


def _digs(grids: Sequence[Grid]) -> dict[str, str]:
    return {hole["dig_id"]: hole["found"] for grid in grids for hole in grid.holes}


def _brought_up_to_date(archive: Archive, runner: Runner, base: Model) -> Learned:
    snapshot = archive.snapshot()
    dug = [grid for grid in list_grids(snapshot) if grid.holes]
    if _digs(dug) == base.digs:
        return Learned(base)
    known_here = {row["dig_id"] for row in snapshot.rows(DIGS, base.digs)}
    if base.digs and known_here == base.digs.keys():
        # It was trained here, so learning afresh loses nothing, and forgets any dig since corrected or withdrawn.
        start, name = starter_model().parts.get(DEFAULT), f"{base.name}, brought up to date"
    else:
        dug = [grid for grid in dug if not _digs([grid]).items() <= base.digs.items()]
        start, name = base.parts.get(DEFAULT), f"{base.name} + this archive's digs"
        if not dug:
            return Learned(base)
    stages = Stages(archive.store)
    dug, refused = prepared(stages, runner, dug)
    fit = try_fit(stages, dug, start)
    notes = [f"Nothing was learned from the digs: {fit}."] if isinstance(fit, str) else []
    part = start if isinstance(fit, str) else fit
    model = Model(name, base.parts | ({DEFAULT: part} if part else {}), _digs(dug))
    uses = [stages.fit_key(dug, start), *map(stages.evidence_key, dug)]
    return Learned(base if model.id == base.id else model, dug, refused, notes, uses)
