"""The commands that look after a whole archive."""

import json
from typing import Any

import click

import ichnos
from ichnos.cli.console import finish, say, say_table
from ichnos.cli.options import archive_argument, compute_options
from ichnos.wording import counted


@click.command()
@archive_argument
@compute_options
def verify(archive: str, compute: dict[str, Any]) -> None:
    """Check everything in ARCHIVE against its checksum. The exit status is 1 if anything is damaged."""
    checked = ichnos.verify(archive, **compute)
    things = f"{counted(checked.cards, 'scan')}, {counted(checked.lines, 'radar line')}"
    say(f"Checked {things} and {counted(checked.entries, 'log entry', 'log entries')} in {archive}.")
    if not checked.damaged:
        return say("All is sound.", colour="green", bold=True)
    say(f"Damaged: {len(checked.damaged):,}.", colour="red", bold=True)
    for name, cause in checked.damaged:
        say(f"  {name}: {cause}")
    raise click.exceptions.Exit(1)


@click.command()
@archive_argument
@click.argument("other")
@compute_options
def merge(archive: str, other: str, compute: dict[str, Any]) -> None:
    """Bring the scans, lines and decisions of OTHER, such as a field laptop's archive, into ARCHIVE."""
    merged = ichnos.merge(archive, other, **compute)
    for what, counts in (("Added to", merged.added), ("Updated in", merged.updated)):
        tables = [counted(number, table.replace("_", " ").removesuffix("s")) for table, number in counts.items()]
        say(f"{what} {archive}: {', '.join(tables) or 'nothing'}.", bold=True)
    if merged.conflicts:
        say(f"There are conflicts, where {archive} keeps its own. To settle one, make either archive agree.")
    finish("verify", archive, refused=merged.conflicts)


@click.command()
@archive_argument
def runs(archive: str) -> None:
    """List the kept runs, with the library or model, settings and version of each."""
    kept = ichnos.runs(archive)
    rows = [
        (number, time[:19].replace("T", " "), command, method, model, version, _brief(json.loads(settings)))
        for number, time, command, method, model, settings, version in kept.itertuples()
    ]
    say_table(["run", "time (UTC)", "command", "method", "library or model", "version", "settings"], rows)
    say(f"{counted(len(kept), 'run')} kept in {archive}.")
    finish(*(("cards", "diff", archive) if (kept["command"] == "cards identify").sum() > 1 else ()))


@click.command()
@archive_argument
@click.option("--keep-last", type=click.IntRange(min=0), metavar="N", help="Forget all but each command's last N runs.")
@click.option("--forget", type=int, multiple=True, metavar="RUN", help="Forget this run. Repeat it for several.")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
def prune(archive: str, **options: Any) -> None:
    """Delete the stage outputs that no kept run uses. Scans, lines and decisions are never touched."""
    pruned = ichnos.prune(archive, **options)
    forgot, freed = ("Would forget", "free") if options["dry_run"] else ("Forgot", "freed")
    space = f"{pruned.bytes / 1e6:,.1f} MB in {counted(pruned.files, 'file')}"
    say(f"{forgot} {counted(len(pruned.runs_forgotten), 'run')}, and {freed} {space} of {archive}.", bold=True)
    finish("runs", archive)


def _brief(settings: dict[str, Any]) -> str:
    """The settings that a person chose. Python's ``ichnos.runs`` has the stages' versions too."""
    chosen = {**settings, **settings.get("selection", {})}
    short = {
        name: str(value) for name, value in chosen.items() if value and not isinstance(value, dict) and name != "recipe"
    }
    return ", ".join(f"{name}: {value}" for name, value in short.items() if len(value) <= 40)


COMMANDS = (verify, merge, runs, prune)
