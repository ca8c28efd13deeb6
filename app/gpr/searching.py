"""Finding nests, learning from digs, and measuring how well that goes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from ichnos.flows.gpr import crossval as validation
from ichnos.flows.gpr import learning
from ichnos.flows.gpr import locate as search
from ichnos.flows.gpr.decisions import record_dig
from ichnos.flows.gpr.grids import GridName, Selection
from ichnos.flows.gpr.stages import DEFAULT, Stages, depth_override
from ichnos.kernels.gpr.methods import METHODS
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner, signature
from ichnos.reports.radar import search_pages, write_crossval_report
from ichnos.storage.errors import IchnosError
from ichnos.storage.results import result_file, results_folder
from ichnos.storage.sheets.writing import write_csv

Depths = tuple[float, float] | None
Names = str | Sequence[str]


def locate(
    archive: AnyArchive,
    out: AnyPath | None = None,
    *,
    model: learning.AnyModel = None,
    method: str = DEFAULT,
    depth_m: Depths = None,
    grids: Names = (),
    site: str | None = None,
    survey: str | None = None,
    **where: Unpack[Where],
) -> search.NestSearch:
    """Map every grid, or those chosen by name, site or survey, and rank the spots that are not yet dug.

    ``model`` is a model, its file, or ``"starter"``, and is used as it is. Without one, the model last used serves,
    and the default method learns from the archive's digs on top of it. ``depth_m`` overrides the species' depths.
    ``out`` receives nests.csv, grids.csv, report.html and dig-sheet.html.
    """
    opened = open_archive(archive)
    stages = Stages(opened.store, method, depth_override(depth_m))
    with open_runner(**where) as runner:
        found = search.locate(opened, runner, stages, model, Selection.named(grids, site, survey))
    if out is not None:
        with results_folder(out) as draft:
            write_csv(found.nests, draft / "nests.csv")
            write_csv(found.grids, draft / "grids.csv")
            for name, page in search_pages(found).items():
                (draft / name).write_text(page, encoding="utf-8")
    return found


def dig(
    archive: AnyArchive,
    grid: str,
    x_m: float,
    y_m: float,
    found: str,
    *,
    site: str | None = None,
    survey: str | None = None,
    by: str | None = None,
    method: str = DEFAULT,
    depth_m: Depths = None,
    **where: Unpack[Where],
) -> search.NestSearch:
    """Record that a hole found a ``"nest"`` or was ``"empty"``, learn from it, and map that grid again."""
    opened = open_archive(archive)
    stages = Stages(opened.store, method, depth_override(depth_m))
    with open_runner(**where) as runner:
        record_dig(opened, GridName(grid, site, survey), x_m, y_m, found, signature(by))
        try:
            return search.locate(opened, runner, stages, None, Selection([grid], site, survey))
        except IchnosError as error:
            raise IchnosError(f"The dig is recorded, but there is no new map. {error}") from error


def train(
    archive: AnyArchive,
    out: AnyPath | None = None,
    *,
    method: str = "all",
    depth_m: Depths = None,
    grids: Names = (),
    site: str | None = None,
    survey: str | None = None,
    **where: Unpack[Where],
) -> learning.Learned:
    """Learn from the dug grids. The result's ``model`` becomes the archive's own, and is written to ``out``."""
    opened, name = open_archive(archive), "trained" if out is None else Path(out).stem
    with open_runner(**where) as runner:
        selection = Selection.named(grids, site, survey)
        learned = learning.train(opened, runner, name, _methods(method), selection, depth_override(depth_m))
    if out is not None:
        with result_file(out) as draft:
            draft.write_bytes(learned.model.to_json())
    learning.remember_model(opened, learned.model)
    return learned


def crossval(
    archive: AnyArchive,
    out: AnyPath | None = None,
    *,
    method: str = DEFAULT,
    hold_out: validation.HoldOut = "grid",
    folds: int | None = None,
    depth_m: Depths = None,
    grids: Names = (),
    site: str | None = None,
    survey: str | None = None,
    **where: Unpack[Where],
) -> validation.CrossValidation:
    """Map each grid, or each site, with a model that never saw its digs. ``method`` may be ``"all"``.

    With ``folds``, several are held out at a time. ``out`` receives nests.csv, scores.csv (the paper's Table I),
    errors.csv and report.html.
    """
    opened, selection = open_archive(archive), Selection.named(grids, site, survey)
    with open_runner(**where) as runner:
        result = validation.crossval(
            opened, runner, _methods(method), selection, hold_out, folds, depth_override(depth_m)
        )
    if out is not None:
        with results_folder(out) as draft:
            write_csv(result.nests, draft / "nests.csv")
            write_csv(result.table, draft / "scores.csv")
            write_csv(result.errors, draft / "errors.csv")
            write_crossval_report(result, draft / "report.html")
    return result


def _methods(method: str) -> list[str]:
    return list(METHODS) if method == "all" else [method]
