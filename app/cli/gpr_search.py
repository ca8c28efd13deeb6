"""Commands that map grids and learn from digs."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ichnos.cli.console import finish, say, say_notes, say_table
from ichnos.cli.gpr_options import (
    FOUND,
    METHOD_NAMES,
    depth_option,
    method_option,
    model_option,
    place_options,
    repeated,
    selection_options,
)
from ichnos.cli.options import archive_argument, by_option, compute_options, out_option
from ichnos.wording import counted

if TYPE_CHECKING:
    from ichnos.flows.gpr.locate import NestSearch

_ANY_METHOD = click.Choice([*METHOD_NAMES, "all"])
_MOST_ROWS = 40


@click.command()
@archive_argument
@out_option
@model_option
@method_option
@depth_option
@selection_options
@compute_options
def locate(archive: str, out: Path, compute: dict[str, Any], **options: Any) -> None:
    """Map each grid, and rank the spots to dig."""
    from ichnos import gpr

    search = gpr.locate(archive, out, **options, **compute)
    say_search(search)
    say(f"Open {out / 'report.html'}. Beside it are dig-sheet.html, to print, nests.csv and grids.csv.")
    _suggest_a_dig(archive, search, options)


# A position may be negative, and so look like an option.
@click.command(context_settings={"ignore_unknown_options": True})
@archive_argument
@click.argument("grid")
@click.argument("x_m", type=float)
@click.argument("y_m", type=float)
@click.option("--found", required=True, type=FOUND, help="What the hole held.")
@click.option("--feet", is_flag=True, help="The position is in feet.")
@place_options
@method_option
@depth_option
@by_option
@compute_options
def dig(archive: str, grid: str, x_m: float, y_m: float, feet: bool, compute: dict[str, Any], **options: Any) -> None:
    """Record a hole, learn from it, and map its grid again.

    For a nest, give the clutch's centre. Recording the same place again corrects what was found there.
    """
    from ichnos import gpr
    from ichnos.flows.gpr.admission import dig_id
    from ichnos.kernels.units import FOOT_M

    x_m, y_m = (x_m * FOOT_M, y_m * FOOT_M) if feet else (x_m, y_m)
    search = gpr.dig(archive, grid, x_m, y_m, **options, **compute)
    dug = search.maps[0].grid
    held = "a nest" if options["found"] == "nest" else "an empty hole"
    say(f"Recorded {held} on grid {dug.label} at x {x_m:.2f} m, y {y_m:.2f} m, as dig {dig_id(dug.id, x_m, y_m)}.")
    say_search(search)
    again = repeated(method=options["method"], depth_m=options["depth_m"])
    finish("gpr", "locate", archive, "--out", "results", *again, refused=search.refused)


@click.command()
@archive_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file to write.")
@click.option("--method", type=_ANY_METHOD, default="all", help="The method to train. By default, all.")
@depth_option
@selection_options
@compute_options
def train(archive: str, out: Path, compute: dict[str, Any], **options: Any) -> None:
    """Learn from the dug grids, and write a model to use anywhere."""
    from ichnos import gpr

    learned = gpr.train(archive, out, **options, **compute)
    nests, empty = (sum(grid.tally[kind] for grid in learned.grids) for kind in ("nests_found", "empty_holes"))
    holes = f"{counted(nests, 'nest')} and {counted(empty, 'empty hole')}"
    say(f"Learned from {holes} on {counted(len(learned.grids), 'grid')}.")
    say_notes(learned.notes)
    say(f"Wrote the model {learned.model} to {out}. This archive uses it from now on; elsewhere, give it as --model.")
    finish("gpr", "crossval", archive, "--out", "crossval", refused=learned.refused)


@click.command()
@archive_argument
@out_option
@click.option("--method", type=_ANY_METHOD, default="default", help="The method to measure, or all four.")
@click.option("--hold-out", type=click.Choice(["grid", "site"]), default="grid", help="What each fold leaves out.")
@click.option("--folds", type=click.IntRange(min=2), metavar="N", help="Deal them into N folds. By default, one each.")
@depth_option
@selection_options
@compute_options
def crossval(archive: str, out: Path, compute: dict[str, Any], **options: Any) -> None:
    """Measure how near the first spot comes to the nests you dug.

    Each grid is mapped by a model that never saw its digs.
    """
    from ichnos import gpr
    from ichnos.kernels.gpr.scores import RECALL_FT
    from ichnos.reports.pages import number

    result = gpr.crossval(archive, out, **options, **compute)
    say(f"Each {result.hold_out} was held out in turn, and the rest taught the starter model. ± is one standard error.")
    say_table(
        ("Method", "Nests", "Mean error, ft", *(f"Within {ft} ft, %" for ft in RECALL_FT), "Outranks empty, %"),
        (
            (
                row["method"],
                row["nests"],
                f"{number(row['mean_error_ft'], 2)} ± {number(row['mean_error_se_ft'], 2)}",
                *(
                    f"{number(row[f'within_{ft}_ft_pct'])} ± {number(row[f'within_{ft}_ft_se_pct'])}"
                    for ft in RECALL_FT
                ),
                number(row["nest_grid_outranks_empty_pct"]),
            )
            for row in result.table.to_dict("records")
        ),
    )
    say_notes(result.notes)
    say(f"Open {out / 'report.html'}. Beside it are scores.csv, errors.csv and nests.csv.")
    finish("gpr", "locate", archive, "--out", "results", refused=result.refused)


@click.command()
@archive_argument
@out_option
@click.option(
    "--format",
    type=click.Choice(["netcdf", "zarr", "geojson"]),
    default="netcdf",
    help="netcdf (the default) or zarr for each grid's likelihood; geojson for the spots' places on the globe.",
)
@model_option
@method_option
@depth_option
@selection_options
@compute_options
def export(archive: str, out: Path, compute: dict[str, Any], **options: Any) -> None:
    """Write likelihood grids, or spots, for other programs."""
    from ichnos import gpr

    done = gpr.export(archive, out, **options, **compute)
    first = f", starting with {done.files[0].name}" if len(done.files) > 1 else f": {done.files[0].name}"
    say(f"Wrote {counted(len(done.files), 'file')} in {out}{first}. Method {options['method']}, model {done.model}.")
    if options["format"] == "geojson":
        say("It says where nests are, and nests get poached. Share it with care.", colour="yellow")
    else:
        say("xarray.open_dataset reads it, with the dimensions depth, y and x in metres.")
    finish(refused=done.refused)


def say_search(search: "NestSearch") -> None:
    from ichnos.kernels.units import FOOT_M
    from ichnos.reports.plans import shown_spots

    alone = len(search.maps) == 1
    rows = [
        (
            mapped.grid.label,
            rank,
            *(f"{length_m:.2f} m ({length_m / FOOT_M:.1f} ft)" for length_m in spot[:3]),
            "" if math.isnan(spot.probability) else f"{spot.probability:.0%}",
            mapped.verdict if rank == 1 else "",
        )
        for mapped in search.maps[:_MOST_ROWS]
        for rank, spot in enumerate(shown_spots(mapped.spots) if alone else mapped.spots[:1], 1)
    ]
    say(f"Mapped {counted(len(search.maps), 'grid')} with the {search.method} method and the model {search.model}.")
    say_table(("Grid", "Spot", "x", "y", "Depth", "Chance", ""), rows)
    if more := search.maps[_MOST_ROWS:]:
        say(f"  and {counted(len(more), 'more grid')}")
    if alone and (line := search.maps[0].next_line):
        say("One more line would help most from x {:.2f}, y {:.2f} to x {:.2f}, y {:.2f} m.".format(*line[0], *line[1]))
    say_notes(search.notes)


def _suggest_a_dig(archive: str, search: "NestSearch", options: dict[str, Any]) -> None:
    mapped = max(search.maps, key=lambda mapped: (mapped.is_open, mapped.strength))
    place = (f"{length_m:.2f}" for length_m in mapped.spots[0][:2])
    again = repeated(method=options["method"], depth_m=options["depth_m"])
    hopeful = mapped.is_open and mapped.verdict != "probably no nest"
    when = "After digging" if hopeful else "No undug spot is likely to be a nest. If you dig anyway"
    say(f"{when}, record where the hole was, and whether it was a nest or empty.")
    found = ("--found", "nest" if hopeful else "empty")
    finish("gpr", "dig", archive, mapped.grid.label, *place, *again, *found, refused=search.refused)


COMMANDS = (locate, dig, train, crossval, export)
