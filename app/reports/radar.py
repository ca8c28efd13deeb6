"""The radar pages: where to dig, the dig sheet, cross-validation, and a layout to check."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ichnos.flows.gpr.crossval import CrossValidation
from ichnos.flows.gpr.grids import ends_of, name_of
from ichnos.flows.gpr.locate import Mapped, NestSearch
from ichnos.kernels.gpr.scores import RECALL_FT, nest_errors_m
from ichnos.kernels.units import FOOT_M
from ichnos.reports.pages import render, write_page
from ichnos.reports.plans import heat_plan, layout_plan, shown_spots
from ichnos.storage.log import Row

# A page stays under a megabyte, and takes a second to write, however many grids there are.
_MOST_MAPS = 40
_MOST_ROWS = 300


def search_pages(search: NestSearch) -> dict[str, str]:
    """The report and the dig sheet, by file name."""
    likeliest = sorted(search.maps, key=lambda mapped: (mapped.is_open, mapped.strength), reverse=True)
    listed = {mapped.grid.id for mapped in likeliest[:_MOST_ROWS]}
    verdicts = Counter(mapped.verdict.partition(",")[0] for mapped in search.maps if mapped.verdict)
    context = {
        "search": search,
        "refused": search.refused,
        "notes": search.notes,
        "tiles": [(len(search.maps), "grids"), *((count, verdict) for verdict, count in sorted(verdicts.items()))],
        "listed": [mapped for mapped in search.maps if mapped.grid.id in listed],
        "plans": {mapped.grid.id: heat_plan(mapped, mapped.read()) for mapped in likeliest[:_MOST_MAPS]},
        "shown_spots": shown_spots,
    }
    return {"report.html": render("nests.html", **context), "dig-sheet.html": render("dig_sheet.html", **context)}


def write_crossval_report(result: CrossValidation, path: Path) -> None:
    sheets = {}
    for method in result.methods:
        missed = [(mapped, _worst_error_m(mapped)) for mapped in result.maps if mapped.stages.method == method]
        worst = sorted(missed, key=lambda pair: (pair[1] or 0, len(pair[0].grid.holes)), reverse=True)[:_MOST_MAPS]
        shown = {mapped.grid.id for mapped, _ in worst}
        sheets[method] = [(m, heat_plan(m, m.read(), small=True), error) for m, error in missed if m.grid.id in shown]
    grids = {mapped.grid.id: mapped.grid for mapped in result.maps}.values()
    with_nest, dug = sum(grid.has_nest for grid in grids), sum(bool(grid.holes) for grid in grids)
    write_page(
        path,
        "crossval.html",
        result=result,
        refused=result.refused,
        notes=result.notes,
        tiles=[
            (len(grids), "grids"),
            (with_nest, "with a nest"),
            (dug - with_nest, "empty"),
            (len(grids) - dug, "not dug"),
        ],
        grids=len(grids),
        reaches=RECALL_FT,
        columns=[
            *((f"mean_error_{unit}", f"mean_error_se_{unit}", 2) for unit in ("ft", "m")),
            *((f"within_{reach}_ft_pct", f"within_{reach}_ft_se_pct", 0) for reach in RECALL_FT),
        ],
        sheets=sheets,
        foot_m=FOOT_M,
    )


def write_layout_page(lines: Sequence[Row], path: Path) -> None:
    grids = defaultdict(list)
    for line in lines:
        grids[name_of(line).short].append(line)
    drawn = [(name, layout_plan(list(map(ends_of, some))), some) for name, some in list(grids.items())[:_MOST_MAPS]]
    write_page(path, "layout.html", grids=drawn, total=len(grids))


def _worst_error_m(mapped: Mapped) -> float | None:
    return max(nest_errors_m(mapped.spots, mapped.grid.digs), default=None)
