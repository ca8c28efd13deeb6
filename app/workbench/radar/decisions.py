"""Digs and corrections. Each is on disk before it is acknowledged."""

from flask import Blueprint

from ichnos import gpr
from ichnos.flows.gpr.admission import dig_id
from ichnos.flows.gpr.decisions import record_dig
from ichnos.flows.gpr.grids import GridName
from ichnos.storage.gpr_tables import DIGS
from ichnos.workbench.bench import Json, bench, flag, number, reviewer, text

routes = Blueprint("decisions", __name__, url_prefix="/api")


@routes.post("/grids/<grid_id>/digs")
def dig(grid_id: str) -> Json:
    """``was`` is what this hole was said to hold before, which an undo puts back."""
    archive, x_m, y_m = bench().archive, number("x_m"), number("y_m")
    before = archive.snapshot()
    hole = record_dig(archive, GridName(grid_id), x_m, y_m, text("found"), reviewer())
    earlier = [row["found"] for row in before.rows(DIGS, [dig_id(grid_id, x_m, y_m)]) if not row["withdrawn"]]
    return {"id": hole["dig_id"], "was": next(iter(earlier), None)}


@routes.post("/records/<name>/withdrawn")
def set_withdrawn(name: str) -> Json:
    (gpr.withdraw if flag("withdrawn") else gpr.restore)(bench().archive, name, by=reviewer())
    return {}


@routes.post("/lines/<line_id>/reverse")
def reverse(line_id: str) -> Json:
    gpr.correct(bench().archive, line_id, reverse=True)
    return {}


@routes.post("/grids/<grid_id>/species")
def set_species(grid_id: str) -> Json:
    gpr.correct(bench().archive, grid_id, species=text("species"))
    return {}
