"""``ichnos cards``: ingesting, identifying and comparing."""

from pathlib import Path
from typing import Any

import click

import ichnos
from ichnos.cli import card_exports, card_training, card_upkeep
from ichnos.cli.console import finish, say, say_notes
from ichnos.cli.options import EXISTING_FILE, archive_argument, compute_options, out_option, selection_options
from ichnos.wording import besides_added, counted


@click.group()
def cards() -> None:
    """Ink tracking cards: which species is on which island."""


@cards.command()
@archive_argument
@click.argument("scans", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--sheet", type=EXISTING_FILE, help="A CSV or xlsx with a row a card: file, island, line, tunnel, date..."
)
@click.option("--dpi", type=float, help="The scans' resolution, where the files lack it or have it wrong.")
@click.option("--survey", metavar="NAME", help="The round that these cards belong to, unless the sheet says.")
@click.option("--reference", is_flag=True, help="Cards for training only, which enter no tally.")
@click.option("--replace", is_flag=True, help="These are rescans: each takes the place of the card with its name.")
@compute_options
def ingest(archive: str, scans: tuple[Path, ...], compute: dict[str, Any], **options: Any) -> None:
    """Store SCANS (files or folders of JPEG, PNG, TIFF, BMP or PDF) in ARCHIVE, which is made if need be."""
    done = ichnos.cards.ingest(archive, scans, **options, **compute)
    besides = besides_added(done)
    say("; ".join([f"Added {counted(done.added, 'card')} to {archive}", *besides]) + ".", bold=True)
    say_notes(done.notes)
    if done.added and not (options["sheet"] or options["reference"]):
        say("With no sheet, they are tallied together. To give them islands and tunnels, run this again with --sheet.")
    if not (done.added or besides):
        finish(refused=done.refused)
    elif options["reference"]:
        finish("cards", "train", archive, "--out", "library.json", refused=done.refused)
    else:
        finish("cards", "identify", archive, "--out", "results", refused=done.refused)


@cards.command()
@archive_argument
@out_option
@click.option("--library", metavar="FILE", help="From `cards train`, or 'starter'. By default, the one last used here.")
@click.option(
    "--method", type=click.Choice(["default", "paper"]), default="default", help="paper: Russell et al. 2009."
)
@selection_options
@click.option(
    "--disturbed-deduction",
    type=click.FloatRange(0, 1),
    help="What a disturbed tunnel takes off its line's available tunnels. By default 0.5.",
)
@compute_options
def identify(
    archive: str, out: Path, disturbed_deduction: float | None, compute: dict[str, Any], **options: Any
) -> None:
    """Name the species on each card, and tally each island and survey."""
    from ichnos.cli.card_summary import say_identification

    if disturbed_deduction is not None:
        options["rules"] = ichnos.cards.TallyRules(ichnos.cards.IndexRules(disturbed_deduction))
    found = ichnos.cards.identify(archive, out, **options, **compute)
    say_identification(found)
    say(f"Wrote {out / 'report.html'}, with cards.csv, prints.csv, islands.csv and alerts.csv beside it.")
    finish("serve", archive, refused=found.refused)


@cards.command()
@archive_argument
@click.argument("before", type=int, required=False)
@click.argument("after", type=int, required=False)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for every change, as CSV.")
def diff(archive: str, before: int | None, after: int | None, out: Path | None) -> None:
    """Show what changed between two runs, new detections first. By default, the last two."""
    from ichnos.cli.card_summary import say_difference

    difference = ichnos.cards.diff(archive, before, after, out=out)
    say_difference(difference)
    if out:
        say(f"Wrote {out / 'changed-islands.csv'} and {out / 'changed-cards.csv'}.")
    finish("serve", archive)


for command in (*card_training.COMMANDS, *card_upkeep.COMMANDS, *card_exports.COMMANDS):
    cards.add_command(command)
