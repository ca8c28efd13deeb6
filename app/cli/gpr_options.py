"""Options that the radar commands share."""

from typing import Any

import click

from ichnos.cli.options import Command

# Listed here so that help needs no numerical library. A test holds them to the kernels' own list.
METHOD_NAMES = ("default", "rules", "prim", "spectral")

FOUND = click.Choice(["nest", "empty"], case_sensitive=False)

method_option = click.option(
    "--method", type=click.Choice(METHOD_NAMES), default="default", help="Ours, or one of the turtle paper's three."
)
model_option = click.option(
    "--model",
    metavar="MODEL",
    help="A file from `gpr train`, or 'starter', used as it is. By default, the one last used, taught by your digs.",
)
depth_option = click.option(
    "--depth-m", type=(float, float), metavar="MIN MAX", help="The depths to search. By default, the species'."
)


def place_options(command: Command) -> Command:
    command = click.option("--survey", metavar="NAME", help="Only this survey's grids.")(command)
    return click.option("--site", metavar="NAME", help="Only this site's grids.")(command)


def selection_options(command: Command) -> Command:
    grids = click.option("--grid", "grids", multiple=True, metavar="NAME", help="Only this grid. May be repeated.")
    return grids(place_options(command))


def repeated(**options: Any) -> list[object]:
    """The options that were given, as words for the next command."""
    given = {f"--{name.replace('_', '-')}": value for name, value in options.items() if value not in (None, "default")}
    return [word for flag, value in given.items() for word in (flag, *(value if isinstance(value, tuple) else [value]))]
