"""Commands that list and mend an archive's lines and digs."""

from typing import TYPE_CHECKING, Any

import click

from ichnos.cli.console import finish, say, say_table
from ichnos.cli.gpr_options import FOUND, place_options, selection_options
from ichnos.cli.options import archive_argument, by_option
from ichnos.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_NOT_SHOWN = ["batch", "slot", "extra", "samples", "window_ns", "antenna_mhz"]
_names_argument = click.argument("names", nargs=-1, required=True, metavar="ID_OR_GRID...")


@click.command()
@archive_argument
@place_options
def grids(archive: str, **options: Any) -> None:
    """List the grids."""
    from ichnos import gpr

    _say_rows(gpr.grids(archive, **options), "grid")
    finish("gpr", "locate", archive, "--out", "results")


@click.command()
@archive_argument
@selection_options
def lines(archive: str, **options: Any) -> None:
    """List the lines, with their ids."""
    from ichnos import gpr

    _say_rows(gpr.lines(archive, **options), "line")
    finish("gpr", "correct", "--help")


@click.command()
@archive_argument
@selection_options
def digs(archive: str, **options: Any) -> None:
    """List the digs, with their ids."""
    from ichnos import gpr

    _say_rows(gpr.digs(archive, **options), "dig")
    finish("gpr", "correct", "--help")


@click.command()
@archive_argument
@click.argument("name", metavar="ID_OR_GRID")
@click.option("--at-m", type=(float, float), metavar="X Y", help="A dig: where the hole really is.")
@click.option("--found", type=FOUND, help="A dig: what it really held.")
@click.option("--ends-m", type=float, nargs=4, metavar="X0 Y0 X1 Y1", help="A line: where it really starts and stops.")
@click.option("--reverse", is_flag=True, help="A line: it was walked the other way.")
@click.option("--species", metavar="NAME", help="A grid: the turtle, or '' if it is not known.")
@click.option("--origin", type=float, nargs=3, metavar="LAT LON BEARING", help="A grid: its origin, and its x axis.")
@place_options
@by_option
def correct(archive: str, name: str, **options: Any) -> None:
    """Correct a dig or a line, by its id, or a grid, by its name."""
    from ichnos import gpr

    table = gpr.correct(archive, name, **options)
    _say_rows(table, "corrected dig" if "dig_id" in table else "corrected line")
    finish("gpr", "locate", archive, "--out", "results")


@click.command()
@archive_argument
@click.argument("grid")
@click.option("--new-name", metavar="NAME")
@click.option("--new-site", metavar="NAME")
@click.option("--new-survey", metavar="NAME")
@place_options
def rename(archive: str, grid: str, **options: Any) -> None:
    """Give a grid another name, site or survey."""
    from ichnos import gpr

    table = gpr.rename(archive, grid, **options)
    name = ", ".join(filter(None, table[["grid", "site", "survey"]].iloc[0]))
    say(f"Its {counted(len(table), 'line')} and its digs are now those of {name}. Change your sheets to match.")
    finish("gpr", "grids", archive)


@click.command()
@archive_argument
@_names_argument
@place_options
@by_option
def withdraw(archive: str, names: tuple[str, ...], **options: Any) -> None:
    """Leave lines, digs or whole grids out of every result. Nothing is deleted."""
    from ichnos import gpr

    say(f"Withdrew {_changed(gpr.withdraw(archive, *names, **options))}. `ichnos gpr restore` undoes this.")
    finish("gpr", "locate", archive, "--out", "results")


@click.command()
@archive_argument
@_names_argument
@place_options
@by_option
def restore(archive: str, names: tuple[str, ...], **options: Any) -> None:
    """Bring back lines, digs or grids that were withdrawn."""
    from ichnos import gpr

    say(f"Restored {_changed(gpr.restore(archive, *names, **options))}.")
    finish("gpr", "locate", archive, "--out", "results")


def _say_rows(table: "pd.DataFrame", noun: str) -> None:
    shown = table.drop(columns=_NOT_SHOWN, errors="ignore").round(3)
    if "withdrawn" in shown:
        shown["withdrawn"] = shown["withdrawn"].map({True: "withdrawn", False: ""})
    shown = shown.loc[:, (shown != "").any()]
    if len(shown):
        say_table(list(shown.columns), shown.itertuples(index=False))
    say(f"{counted(len(table), noun)}.")


def _changed(table: "pd.DataFrame") -> str:
    return " and ".join(counted(n, str(kind)) for kind, n in table["kind"].value_counts().items()) or "nothing more"


COMMANDS = (grids, lines, digs, correct, rename, withdraw, restore)
