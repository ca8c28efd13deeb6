"""Likelihood grids in the archive: zarr groups that plain xarray opens, with their spots as attributes."""

import math
from typing import TYPE_CHECKING

from ichnos.kernels.gpr.records import NestMap, Spot
from ichnos.storage.digests import digest
from ichnos.storage.errors import DamageError
from ichnos.storage.groups import Variable, read_array, read_attributes, write_group
from ichnos.storage.store import Store

if TYPE_CHECKING:
    import xarray as xr

LIKELIHOOD = Variable("likelihood", ("depth", "y", "x"), "float32", "1", "relative likelihood of a nest")
DEPTH = Variable("depth", ("depth",), "float64", "m", "depth below the surface")
Y = Variable("y", ("y",), "float64", "m", "distance from the grid's origin, to the left of x")
X = Variable("x", ("x",), "float64", "m", "distance from the grid's origin")


def write_map(store: Store, key: str, nest_map: NestMap) -> None:
    # JSON has no NaN, which is the probability from a method that gives none.
    spots = [[None if math.isnan(value) else float(value) for value in spot] for spot in nest_map.spots]
    speed = float(nest_map.speed_m_per_ns)
    arrays = {LIKELIHOOD: nest_map.likelihood, DEPTH: nest_map.depth_m, Y: nest_map.y_m, X: nest_map.x_m}
    facts = {"speed_m_per_ns": speed, "spots": spots, "spot_fields": Spot._fields, "digest": digest(spots, speed)}
    write_group(store, key, arrays, facts)


def read_map(store: Store, key: str) -> NestMap | None:
    """None if the map is missing or damaged, and so has to be computed."""
    try:
        facts = read_attributes(store, key)
        if facts.get("digest") != digest(facts.get("spots"), facts.get("speed_m_per_ns")):
            return None
        likelihood, depth_m, y_m, x_m = (read_array(store, key, variable) for variable in (LIKELIHOOD, DEPTH, Y, X))
    except DamageError:
        return None
    spots = tuple(Spot(*(math.nan if value is None else value for value in spot)) for spot in facts["spots"])
    return NestMap(likelihood, depth_m, y_m, x_m, spots, facts["speed_m_per_ns"])


def as_xarray(nest_map: NestMap) -> "xr.DataArray":
    import xarray as xr

    def facts(variable: Variable) -> dict[str, str]:
        return {"units": variable.units, "long_name": variable.meaning}

    axes = {DEPTH: nest_map.depth_m, Y: nest_map.y_m, X: nest_map.x_m}
    return xr.DataArray(
        nest_map.likelihood,
        dims=LIKELIHOOD.dimensions,
        coords={axis.name: (axis.name, values, facts(axis)) for axis, values in axes.items()},
        name=LIKELIHOOD.name,
        attrs={**facts(LIKELIHOOD), "speed_m_per_ns": nest_map.speed_m_per_ns},
    )
