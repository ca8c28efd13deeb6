"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

archive_argument = click.argument("archive")
out_option = click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder for the results."
)
by_option = click.option("--by", metavar="NAME", help="Who decided. By default, your user name.")


def compute_options(command: Command) -> Command:
    """Add the options for where to run. The command receives them as ``compute``, keywords for its Python twin."""

    @click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Processes to use. By default, as repays.")
    @click.option("--scheduler", metavar="ADDRESS", help="Run on a dask scheduler that is already up.")
    @click.option("--cluster", type=EXISTING_FILE, help="Start workers through Slurm, PBS or the like.")
    @functools.wraps(command)
    def with_compute(workers: int | None, scheduler: str | None, cluster: Path | None, **arguments: Any) -> Any:
        if scheduler and (workers or cluster):
            raise click.UsageError("--scheduler has its own workers, so it goes with neither --workers nor --cluster.")
        return command(compute={"workers": workers, "scheduler": scheduler, "cluster": cluster}, **arguments)

    return with_compute


def selection_options(command: Command) -> Command:
    """Add the options that limit a command to some cards: ``islands``, ``since`` and ``until``."""
    for name, meaning in (("--until", "on or before"), ("--since", "on or after")):
        day = click.DateTime(["%Y-%m-%d"])
        command = click.option(name, type=day, metavar="YYYY-MM-DD", help=f"Only cards dated {meaning}.")(command)
    only = "Only this island. Repeat it for several."
    return click.option("--island", "islands", multiple=True, metavar="NAME", help=only)(command)
