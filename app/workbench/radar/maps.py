"""Looking at grids. A page comes at once, and fetches its maps, which may take a moment the first time."""

from collections.abc import Sequence

from flask import Blueprint, Response, render_template, request, send_file

from ichnos.cluster.compute import Compute
from ichnos.cluster.runner import Runner
from ichnos.flows.gpr.grids import Grid, GridName, Selection, ends_of, find_grid, list_grids
from ichnos.flows.gpr.locate import NestSearch, look
from ichnos.flows.gpr.stages import DEFAULT, Stages
from ichnos.kernels.gpr.depths import DEPTH_BANDS
from ichnos.kernels.gpr.methods import METHODS
from ichnos.kernels.gpr.paper.view import line_view
from ichnos.kernels.units import FOOT_M
from ichnos.reports.bscans import bscan_section, passing
from ichnos.reports.pages import TEMPLATES
from ichnos.reports.plans import heat_plan, layout_plan, shown_spots
from ichnos.storage.line_batches import read_lines
from ichnos.storage.ordering import in_counting_order
from ichnos.storage.species import common_name
from ichnos.workbench.bench import Json, bench

routes = Blueprint("maps", __name__)

TURTLES = {species: common_name(species) for species in DEPTH_BANDS}
_MOST_GRIDS = 48


@routes.get("/")
def overview() -> str:
    every = list_grids(bench().archive.snapshot())
    found = _filtered(every)
    return render_template("radar/overview.html", grids=found[:_MOST_GRIDS], found=len(found), total=len(every))


@routes.get("/api/thumbnails")
def thumbnails() -> Json:
    grids = _filtered(list_grids(bench().archive.snapshot()))[:_MOST_GRIDS]
    return {
        mapped.grid.id: render_template(
            "radar/thumbnail.html", mapped=mapped, plan=heat_plan(mapped, mapped.read(), small=True)
        )
        for mapped in (_search(grids).maps if grids else ())
    }


@routes.get("/grids/<grid_id>")
def grid_page(grid_id: str) -> str:
    grids = list_grids(bench().archive.snapshot())
    grid = find_grid(grids, GridName(grid_id))
    return render_template("radar/grid.html", grid=grid, grids=grids, methods=METHODS, turtles=TURTLES)


@routes.get("/api/grids/<grid_id>/map")
def grid_map(grid_id: str) -> Json:
    """``layer`` counts depth slices from 1; without it, the map shows every depth at once."""
    search, whole = _search([_grid(grid_id)]), _grid(grid_id, withdrawn=True)
    (mapped,) = search.maps
    nest_map = mapped.read()
    layer = min(max(request.args.get("layer", 0, int), 0), len(nest_map.depth_m))
    lines = sorted(whole.lines, key=lambda line: in_counting_order(line["file"]))
    nearest = min(mapped.grid.lines, key=lambda line: passing(ends_of(line), *mapped.spots[0][:2])[1])
    return {
        "plan": heat_plan(mapped, nest_map, layer=layer - 1 if layer else None),
        "findings": render_template(
            "radar/findings.html",
            mapped=mapped,
            search=search,
            spots=shown_spots(mapped.spots),
            holes=sorted(whole.holes, key=lambda hole: hole["time"], reverse=True),
            unit_m=_unit_m(),
        ),
        "layout": layout_plan([ends_of(line) for line in lines if not line["withdrawn"]], pixels=400),
        "depths": nest_map.depth_m.tolist(),
        "lines": [
            {"id": line["line_id"], "file": line["file"], "ends": ends_of(line), "withdrawn": line["withdrawn"]}
            for line in lines
        ],
        "nearest": nearest["line_id"],
        "next": mapped.next_line,
    }


@routes.get("/api/grids/<grid_id>/lines/<line_id>")
def bscan(grid_id: str, line_id: str) -> Json:
    search = _search([_grid(grid_id)])
    (mapped,) = search.maps
    ids = [line["line_id"] for line in mapped.grid.lines]
    if line_id not in ids:
        return {"bscan": ""}
    # The default method judges whole echoes, so its WORMs are shown as the paper's rules judge them.
    method = "rules" if search.method == DEFAULT else search.method
    index, lines = ids.index(line_id), read_lines(bench().archive.store, mapped.grid.lines)
    view = line_view(lines, index, mapped.band, method, search.model.parts.get(method))
    worms = request.args.get("worms") != "false"
    return {"bscan": bscan_section(view, mapped, mapped.grid.ends[index], _unit_m(), worms=worms), "judge": method}


@routes.get("/report.css")
def report_style() -> Response:
    return send_file(TEMPLATES / "radar.css", "text/css")


def _grid(grid_id: str, *, withdrawn: bool = False) -> Grid:
    return find_grid(list_grids(bench().archive.snapshot(), withdrawn=withdrawn), GridName(grid_id))


def _filtered(grids: Sequence[Grid]) -> list[Grid]:
    words = request.args.get("find", "").casefold().split()
    return [grid for grid in grids if all(word in grid.title.casefold() for word in words)]


def _search(grids: Sequence[Grid]) -> NestSearch:
    archive = bench().archive
    stages = Stages(archive.store, request.args.get("method", DEFAULT))
    with Runner(Compute(workers=1)) as runner:
        return look(archive, runner, stages, None, Selection([grid.id for grid in grids]))


def _unit_m() -> float:
    return FOOT_M if request.args.get("units") == "ft" else 1
