"""Results for other programs: likelihood grids as NetCDF or zarr, and, on request only, spots as GeoJSON."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from ichnos.flows.gpr.grids import Grid, Selection
from ichnos.flows.gpr.learning import AnyModel
from ichnos.flows.gpr.locate import Mapped, NestSearch, look
from ichnos.flows.gpr.stages import DEFAULT, Stages, depth_override, refusal
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner
from ichnos.reports.plans import shown_spots
from ichnos.storage.errors import InputError, Refusal
from ichnos.storage.models import Model
from ichnos.storage.results import results_folder

SUFFIXES = {"netcdf": ".nc", "zarr": ".zarr", "geojson": ".geojson"}

_EQUATOR_RADIUS_M, _ECCENTRICITY_SQUARED = 6_378_137, 0.006_694_379_990_14  # WGS 84
_NO_ORIGIN = "its lines do not give one latitude, longitude and bearing; set them with `ichnos gpr correct --origin`"


class Export(NamedTuple):
    files: list[Path]
    model: Model
    refused: list[Refusal]


def export(
    archive: AnyArchive,
    out: AnyPath,
    format: str = "netcdf",
    *,
    model: AnyModel = None,
    method: str = DEFAULT,
    depth_m: tuple[float, float] | None = None,
    grids: str | Sequence[str] = (),
    site: str | None = None,
    survey: str | None = None,
    **where: Unpack[Where],
) -> Export:
    """Write each grid's likelihood into the folder ``out``, as ``"netcdf"`` or ``"zarr"``.

    ``"geojson"`` writes the spots' longitudes and latitudes instead. Nests get poached, so nothing else does.
    The other arguments are those of ``locate``.
    """
    if format not in SUFFIXES:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(SUFFIXES)}.")
    opened = open_archive(archive)
    stages = Stages(opened.store, method, depth_override(depth_m))
    with open_runner(**where) as runner:
        search = look(opened, runner, stages, model, Selection.named(grids, site, survey))
    with results_folder(out) as draft:
        refused = _write_spots(search, draft) if format == "geojson" else _write_likelihoods(search, draft, format)
        files = [Path(out) / path.name for path in sorted(draft.iterdir())]
    return Export(files, search.model, search.refused + refused)


def to_globe(latitude: float, longitude: float, bearing: float, x_m: float, y_m: float) -> tuple[float, float]:
    """A grid point's longitude and latitude. Across a grid, the ellipsoid is flat to well under a millimetre."""
    sine, cosine = math.sin(math.radians(bearing)), math.cos(math.radians(bearing))
    east_m, north_m = x_m * sine - y_m * cosine, x_m * cosine + y_m * sine
    flattened = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    parallel_m = _EQUATOR_RADIUS_M / math.sqrt(flattened) * math.cos(math.radians(latitude))
    meridian_m = _EQUATOR_RADIUS_M * (1 - _ECCENTRICITY_SQUARED) / flattened**1.5
    east = math.remainder(longitude + math.degrees(east_m / parallel_m), 360)
    return round(east, 8), round(latitude + math.degrees(north_m / meridian_m), 8)


def _write_likelihoods(search: NestSearch, folder: Path, format: str) -> list[Refusal]:
    stems = [re.sub(r"\W+", "-", mapped.grid.label).strip("-")[:40] for mapped in search.maps]
    uses = Counter(stem.casefold() for stem in stems)
    for mapped, stem in zip(search.maps, stems, strict=True):
        distinct = stem if stem and uses[stem.casefold()] == 1 else f"{stem}-{mapped.grid.id}"
        path, likelihood = folder / f"likelihood-{distinct}{SUFFIXES[format]}", mapped.likelihood().to_dataset()
        if format == "zarr":
            likelihood.to_zarr(path, zarr_format=3, consolidated=False, write_empty_chunks=True)
        else:
            likelihood.to_netcdf(path, engine="h5netcdf", encoding={"likelihood": {"zlib": True, "complevel": 1}})
    return []


def _write_spots(search: NestSearch, folder: Path) -> list[Refusal]:
    features = [feature for mapped in search.maps if _origin(mapped.grid) for feature in _features(mapped)]
    if not features:
        raise InputError(f"No spot can be placed on the globe. For grid {search.maps[0].grid.label}, {_NO_ORIGIN}.")
    text = json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False, allow_nan=False)
    (folder / "spots.geojson").write_text(text, encoding="utf-8")
    return [refusal(mapped.grid, _NO_ORIGIN) for mapped in search.maps if not _origin(mapped.grid)]


def _origin(grid: Grid) -> tuple[float, ...]:
    """Empty unless the grid's lines agree on one."""
    facts = [{line[name] for line in grid.lines} - {None} for name in ("latitude", "longitude", "bearing")]
    return tuple(values.pop() for values in facts) if all(len(values) == 1 for values in facts) else ()


def _features(mapped: Mapped) -> list[dict[str, Any]]:
    latitude, longitude, bearing = _origin(mapped.grid)
    return [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": to_globe(latitude, longitude, bearing, spot.x_m, spot.y_m)},
            "properties": {
                **mapped.grid.columns,
                "rank": rank,
                **{name: None if math.isnan(value) else round(value, 3) for name, value in spot._asdict().items()},
                "method": mapped.stages.method,
                "model": mapped.model,
            },
        }
        for rank, spot in enumerate(shown_spots(mapped.spots, most=len(mapped.spots)), 1)
    ]
