"""``ichnos cards``: training, evaluating, templates as XML, and insects."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ichnos
from ichnos.cli.console import finish, say, say_notes, say_table
from ichnos.cli.options import EXISTING_FILE, archive_argument, compute_options, out_option, selection_options
from ichnos.wording import counted

if TYPE_CHECKING:
    from ichnos.flows.cards.train import Training

_METHODS = click.Choice(["default", "paper"])
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
_MOST_CARDS_LISTED = 20

library_out_option = click.option("--out", required=True, type=_NEW_FILE, help="The library file to write, as JSON.")
library_option = click.option("--library", metavar="FILE", help="Or 'starter'. By default, the one last used here.")


@click.command()
@archive_argument
@library_out_option
@click.option("--update", is_flag=True, help="Add the newest cards' sure prints to the library last used here.")
@click.option("--library", metavar="FILE", help="A library to add to, or to update.")
@selection_options
@compute_options
def train(archive: str, out: Path, compute: dict[str, Any], **options: Any) -> None:
    """Learn a library from the cards whose species is known, by the sheet or by review."""
    _say_training(archive, out, ichnos.cards.train(archive, out, **options, **compute))


@click.command()
@archive_argument
@library_out_option
@library_option
@compute_options
def promote(archive: str, out: Path, library: str | None, compute: dict[str, Any]) -> None:
    """Add to a library only the prints that people promoted to templates."""
    _say_training(archive, out, ichnos.cards.promote(archive, out, library=library, **compute))


@click.command()
@archive_argument
@out_option
@click.option("--method", type=_METHODS, default="default", help="paper: Russell et al. 2009.")
@click.option("--folds", type=click.IntRange(min=2), default=5, show_default=True, help="Parts, left out in turn.")
@click.option(
    "--hold-out", type=click.Choice(["card", "island"]), default="card", show_default=True, help="What is never split."
)
@selection_options
@compute_options
def evaluate(archive: str, out: Path, compute: dict[str, Any], **options: Any) -> None:
    """Cross-validate on the cards whose species is known."""
    from ichnos.reports.evaluation import table_one_rows

    done = ichnos.cards.evaluate(archive, out, **options, **compute)
    say(
        f"The {done.method} method got {done.summary['right_pct']:.1f}% of {counted(len(done.cards), 'card')} right, "
        f"sent {done.summary['review_pct']:.1f}% to review, "
        f"and had {done.summary['wrong_unreviewed_pct']:.1f}% wrong without a review.",
        bold=True,
    )
    say_table(["", *done.table1["species"]], table_one_rows(done.table1))
    say_notes(done.notes)
    say(f"Wrote {out / 'report.html'}, with table1.csv, confusion.csv, calibration.csv, cards.csv and prints.csv.")
    finish("cards", "train", archive, "--out", "library.json", refused=done.refused)


@click.command()
@archive_argument
@out_option
@click.option("--method", type=_METHODS, default="default", help="paper: Shin et al., with no noise removal.")
@selection_options
@compute_options
def insects(archive: str, out: Path, compute: dict[str, Any], **options: Any) -> None:
    """Cut insect tracks into segments: one side's fore, mid and hind prints."""
    from ichnos.reports.pages import number

    found = ichnos.cards.insects(archive, out, **options, **compute)
    tracked = found.cards[found.cards["segments"].fillna(0) > 0]
    say(
        f"Found {counted(len(found.segments), 'segment')} on {len(tracked):,} of {counted(len(found.cards), 'card')}.",
        bold=True,
    )
    if 0 < len(tracked) <= _MOST_CARDS_LISTED:
        rows = zip(tracked["file"], tracked["segments"], tracked["vigilance_mm"], strict=True)
        say_table(["card", "segments", "vigilance"], [(*row[:2], number(row[2], 1, " mm")) for row in rows])
    say(f"Wrote {out / 'report.html'}, with segments.csv, insect-cards.csv and the crops beside it.")
    finish("cards", "identify", archive, "--out", "results", refused=found.refused)


@click.command()
@archive_argument
@click.option("--out", required=True, type=_NEW_FILE, help="The XML file to write.")
@library_option
def export_templates(archive: str, out: Path, library: str | None) -> None:
    """Write the paper method's templates as XML."""
    used = ichnos.cards.export_templates(archive, out, library=library)
    say(f"Wrote {counted(len(used.part('paper')['templates']), 'template')} of {used.name} ({used.id}) to {out}.")
    finish("cards", "import-templates", archive, out, "--out", "imported.json")


@click.command()
@archive_argument
@click.argument("xml", type=EXISTING_FILE)
@library_out_option
@library_option
def import_templates(archive: str, xml: Path, out: Path, library: str | None) -> None:
    """Make a library whose paper method uses the templates in XML. Its default method stays as it was."""
    made = ichnos.cards.import_templates(archive, xml, out, library=library)
    part = made.part("paper")
    say(f"Read {counted(len(part['templates']), 'template')} of {', '.join(part['species'])}.", bold=True)
    say(f"Wrote library {made.id} to {out}. This archive now uses it.")
    finish("cards", "identify", archive, "--out", "results", "--method", "paper")


def _say_training(archive: str, out: Path, done: "Training") -> None:
    from ichnos.reports.pages import number

    sources = {
        f"{counted(done.known, 'card')} of known species": done.known,
        counted(done.promoted, "promoted print"): done.promoted,
        f"the sure prints of {counted(done.searched, 'card')}": done.searched,
    }
    start = f", adding to {done.base.name} ({done.base.id})" if done.base else ""
    say(f"Learnt from {' and '.join(text for text, used in sources.items() if used) or 'nothing'}{start}.", bold=True)
    species = done.separation.to_dict("records")
    if species:
        say("How well the species separate, on cards left out in turn:")
        say_table(
            ["species", "cards", "prints", "prints right", "cards right", "confused with"],
            [
                [row["species"], row["cards"], row["prints"]]
                + [number(row[name], 0, "%") for name in ("prints_right_pct", "cards_right_pct")]
                + [row["confused_with"]]
                for row in species
            ],
        )
    for row in species:
        if row["needs_more_cards"]:
            say(f"{row['species']} needs more cards: {row['advice']}", colour="yellow")
    say_notes(done.notes + ["Nothing new was sure enough, so the library is unchanged."] * (done.library == done.base))
    say(f"Wrote library {done.library.id} to {out}. This archive now uses it.")
    finish("cards", "identify", archive, "--out", "results", "--library", out, refused=done.refused)


COMMANDS = (train, promote, evaluate, insects, export_templates, import_templates)
