"""``ichnos cards``: listing, correcting, withdrawing, restoring and reviewing."""

from pathlib import Path
from typing import Any

import click

import ichnos
from ichnos.cli.console import finish, say, say_table
from ichnos.cli.options import archive_argument, by_option, selection_options
from ichnos.wording import counted

_MOST_LISTED = 200

cards_argument = click.argument("cards", nargs=-1, required=True)


@click.command("list")
@archive_argument
@selection_options
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A CSV file for the whole catalogue.")
def list_cards(archive: str, out: Path | None, **chosen: Any) -> None:
    """List the cards in ARCHIVE, with their ids."""
    from ichnos.storage.results import result_file
    from ichnos.storage.sheets.writing import write_csv

    cards = ichnos.cards.list_cards(archive, **chosen)
    shown = cards.head(_MOST_LISTED)
    states = {"withdrawn": shown["withdrawn"], "no scan": shown["scan_id"] == "", "reference": shown["reference"]}
    states["reviewed"] = shown["reviewed_status"] != ""
    shown = shown.assign(state=[", ".join(name for name, holds in states.items() if holds[at]) for at in shown.index])
    columns = ["card_id", "file", "page", "island", "survey", "date", "line", "tunnel", "known_species", "state"]
    say_table(columns, shown[columns].itertuples(index=False))
    say(
        counted(len(cards), "card")
        + (f"; --out writes all, not only {len(shown)}." if len(cards) > len(shown) else ".")
    )
    if out:
        with result_file(out) as draft:
            write_csv(cards, draft)
        say(f"Wrote {out}.")
    _rerun(archive)


@click.command()
@archive_argument
@cards_argument
@click.option("--island")
@click.option("--site")
@click.option("--survey")
@click.option("--line")
@click.option("--tunnel")
@click.option("--date", metavar="YYYY-MM-DD")
@click.option("--species", help="The known species, or 'none' for a blank card.")
@click.option("--dpi", type=float)
@click.option("--disturbed/--undisturbed", default=None)
@click.option("--reference/--no-reference", default=None, help="For training only, and so in no tally.")
def correct(archive: str, cards: tuple[str, ...], **fields: Any) -> None:
    """Change what is recorded of CARDS (ids or files). For many, ingest them again with a corrected sheet."""
    ichnos.cards.correct(archive, cards, **fields)
    _rerun(archive, f"Corrected {counted(len(cards), 'card')} in {archive}.")


@click.command()
@archive_argument
@cards_argument
def withdraw(archive: str, cards: tuple[str, ...]) -> None:
    """Leave CARDS (ids or files) out of every result. Nothing is deleted."""
    ichnos.cards.withdraw(archive, cards)
    _rerun(archive, f"Withdrew {counted(len(cards), 'card')} in {archive}. `ichnos cards restore` undoes that.")


@click.command()
@archive_argument
@cards_argument
def restore(archive: str, cards: tuple[str, ...]) -> None:
    """Bring back withdrawn CARDS (ids or files)."""
    ichnos.cards.restore(archive, cards)
    _rerun(archive, f"Restored {counted(len(cards), 'card')} in {archive}.")


@click.command()
@archive_argument
@click.argument("card")
@click.argument("verdict", required=False)
@click.option("--withdraw", is_flag=True, help="Take the card's review back.")
@click.option("--note", default="", help="A remark to keep with it.")
@by_option
def review(archive: str, card: str, verdict: str | None, withdraw: bool, note: str, by: str | None) -> None:
    """Record your VERDICT on a CARD: species joined by ';', or blank, unidentified or unreadable."""
    if withdraw == (verdict is not None):
        raise click.UsageError("Give a verdict, or --withdraw.")
    ichnos.cards.review(archive, card, verdict, note=note, by=by)
    _rerun(archive, f"{'Withdrew the' if withdraw else 'Recorded your'} review of {card} in {archive}.")


def _rerun(archive: str, done: str | None = None) -> None:
    if done:
        say(done, bold=True)
    finish("cards", "identify", archive, "--out", "results")


COMMANDS = (list_cards, correct, withdraw, restore, review)
