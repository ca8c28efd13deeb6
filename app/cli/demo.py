"""``ichnos demo``."""

from pathlib import Path
from typing import Any

import click

import ichnos
from ichnos.cli.console import finish, say
from ichnos.cli.options import compute_options


@click.command()
@click.argument("folder", metavar="[DIR]", default="ichnos-demo", type=click.Path(file_okay=False, path_type=Path))
@compute_options
def demo(folder: Path, compute: dict[str, Any]) -> None:
    """Run both jobs on simulated data, in DIR (by default, ichnos-demo)."""
    from ichnos.cli.card_summary import say_identification
    from ichnos.cli.gpr_search import say_search

    say("Simulating tracking cards and radar grids, then reading them. Every island and nest here is invented.\n")
    shown = ichnos.demo(folder, **compute)
    say_identification(shown.cards)
    say_search(shown.gpr)
    say(f"\nOpen {folder / 'cards' / 'report.html'} and {folder / 'gpr' / 'report.html'}.", bold=True)
    say(f"The scans, sheets and radar lines are in {folder / 'inputs'}, as examples of what to bring.")
    finish("serve", folder / "archive")
