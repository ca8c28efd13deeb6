"""``ichnos cards``: exports, and reviews that go out and come back as a sheet."""

from pathlib import Path
from typing import Any

import click

import ichnos
from ichnos.cli.console import finish, say
from ichnos.cli.options import EXISTING_FILE, archive_argument, by_option, compute_options, out_option
from ichnos.wording import counted


@click.command()
@archive_argument
@out_option
@click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(["workbook", "darwin-core", "histories"]),
    help="May be repeated. By default, all three.",
)
@compute_options
def export(archive: str, out: Path, formats: tuple[str, ...], compute: dict[str, Any]) -> None:
    """Write an Excel workbook, Darwin Core occurrences and detection histories.

    They cover the islands and dates of the last `cards identify`, with any cards and reviews added since.
    """
    files = ichnos.cards.export(archive, out, formats=formats, **compute)
    say(f"Exported the last run, with the reviews as they stand, to {counted(len(files), 'file')}:", bold=True)
    for file in files:
        say(f"  {file}")
    finish("serve", archive)


@click.command()
@archive_argument
@out_option
@click.option("--most", type=click.IntRange(1, 500), default=50, show_default=True, help="How many cards to send.")
@compute_options
def send_reviews(archive: str, out: Path, most: int, compute: dict[str, Any]) -> None:
    """Write the head of the review queue as a sheet, with pictures, for an expert elsewhere."""
    from ichnos.exports.reviews import PICTURES, SHEET

    sheet = ichnos.cards.send_reviews(archive, out, most=most, **compute)
    say(f"Wrote {out / SHEET} and {out / PICTURES}, with {counted(len(sheet), 'card')}.", bold=True)
    say("Send both. The expert fills in the verdict column, and sends the sheet back.")
    finish("cards", "take-reviews", archive, out / SHEET)


@click.command()
@archive_argument
@click.argument("sheet", type=EXISTING_FILE)
@by_option
@click.option("--replace", is_flag=True, help="Let the sheet overturn reviews that the archive holds.")
def take_reviews(archive: str, sheet: Path, by: str | None, replace: bool) -> None:
    """Record the verdicts in a SHEET from `cards send-reviews`."""
    taken = ichnos.cards.take_reviews(archive, sheet, by=by, replace=replace)
    say(
        f"Recorded {counted(taken.recorded, 'review')}; {taken.unchanged:,} already there; {taken.empty:,} left empty.",
        bold=True,
    )
    finish("cards", "identify", archive, "--out", "results", refused=taken.refused)


COMMANDS = (export, send_reviews, take_reviews)
