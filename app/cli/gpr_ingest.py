"""Commands that read radar files."""

import json
from pathlib import Path
from typing import Any

import click

from ichnos.cli.console import finish, say, say_notes, say_table
from ichnos.cli.gpr_options import repeated
from ichnos.cli.options import EXISTING_FILE, archive_argument, by_option, compute_options
from ichnos.wording import counted

_SHEET_OR_FOLDER = click.Path(exists=True, path_type=Path)
_LAYOUT_OPTIONS = ("spacing", "length", "along", "zigzag", "crossed", "cross_lines", "start", "feet")
_MOST_NOTES = 20


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for a script.")
def info(file: Path, as_json: bool) -> None:
    """Say what a radar file holds."""
    from ichnos import gpr

    facts = gpr.info(file)
    if as_json:
        say(json.dumps(facts.to_dict()))
        for note in facts.attrs["notes"]:
            say(f"Note: {note}", err=True)
        return
    spacing_m, antenna_mhz = facts["spacing_m"], facts["antenna_mhz"]
    walked = spacing_m and f"one every {spacing_m:.4g} m, over {spacing_m * (facts['traces'] - 1):.2f} m"
    rows = [
        ("Channels", facts["channels"]),
        ("Traces", f"{facts['traces']:,}, {walked or 'with no distances recorded'}"),
        ("Samples", f"{facts['samples']:,} a trace, over {facts['window_ns']:.4g} ns"),
        ("Antenna", f"{antenna_mhz:g} MHz" if antenna_mhz else "not recorded"),
    ]
    say_table((file.name, facts["format"]), rows)
    say_notes(facts.attrs["notes"])
    finish("gpr", "ingest", "--help")


@click.command()
@archive_argument
@click.argument("folder", required=False, type=_SHEET_OR_FOLDER)
@click.option("--lines", type=_SHEET_OR_FOLDER, help="A sheet: grid, file, x0_m, y0_m, x1_m, y1_m (or _ft).")
@click.option("--digs", type=EXISTING_FILE, help="A sheet: grid, x_m, y_m (or _ft), found (nest or empty).")
@click.option("--site", metavar="NAME", help="The beach, wherever a sheet gives none.")
@click.option("--survey", metavar="NAME", help="The season or visit, likewise.")
@click.option("--species", metavar="NAME", help="The turtle, likewise. It sets the depths to search.")
@click.option("--channel", type=click.IntRange(min=1), metavar="N", help="The files' channel, likewise. By default, 1.")
@click.option("--replace", is_flag=True, help="Lines walked again take over from the stored ones.")
@click.option(
    "--preview", type=click.Path(file_okay=False, path_type=Path), help="Draw the lines here; ingest nothing."
)
@click.option("--grid", metavar="NAME", help="FOLDER: the grid's name. By default, the folder's.")
@click.option("--spacing", type=float, help="FOLDER: from each line to the next; negative goes the other way.")
@click.option("--length", type=float, help="FOLDER: each line's length. By default, its odometer's.")
@click.option("--along", type=click.Choice(["x", "y"]), help="FOLDER: the way the first line runs. By default, x.")
@click.option("--zigzag", is_flag=True, default=None, help="FOLDER: every second line was walked back.")
@click.option("--crossed", is_flag=True, default=None, help="FOLDER: the last half of the files cross the first.")
@click.option("--cross-lines", type=int, metavar="N", help="FOLDER: the last N files cross the others.")
@click.option(
    "--start", type=(float, float), metavar="X Y", help="FOLDER: where the first line starts. By default, 0 0."
)
@click.option("--feet", is_flag=True, default=None, help="FOLDER: the distances above are feet, not metres.")
@by_option
@compute_options
def ingest(
    archive: str,
    folder: Path | None,
    lines: Path | None,
    digs: Path | None,
    preview: Path | None,
    compute: dict[str, Any],
    **options: Any,
) -> None:
    """Add radar lines and digs to ARCHIVE, which is made if need be.

    Give the lines as a sheet, or as one grid's FOLDER, whose files are laid out in the order of their numbers. y runs
    to the left of x. Running it again adds only what is new, applies corrections and repairs damage.
    """
    if folder and lines:
        raise click.UsageError("Give the lines as a folder or as --lines, not both.")
    source = folder or lines
    if not source and (preview or not digs):
        raise click.UsageError("Give --lines FILE or a folder of lines" + ("." if preview else ", or --digs FILE."))
    laid_out = {name: value for name in _LAYOUT_OPTIONS if (value := options.pop(name)) is not None}
    is_folder = source is not None and source.is_dir()
    if is_folder and "spacing" not in laid_out:
        raise click.UsageError(
            "A folder of lines needs --spacing, the metres from each line to the next. Add --zigzag if every second "
            "line was walked back, and --crossed if half of them cross the rest. A sheet is given as --lines FILE."
        )
    if not is_folder and (laid_out or options["grid"]):
        raise click.UsageError("--grid and the layout's options go with a folder of lines. A sheet says these itself.")

    from ichnos import gpr
    from ichnos.cli.sketch import sketch
    from ichnos.gpr.ingesting import summary

    layout = gpr.Layout(**laid_out) if is_folder else None
    if preview and source:
        table = gpr.preview(source, preview, layout=layout, grid=options["grid"])
        say_notes(table.attrs["notes"])
        say(f"Drew {counted(len(table), 'line')} in {preview / 'layout.html'}. Nothing was ingested.")
        if layout:
            say(f"If a line is out of place, change the options, or edit {preview / 'lines.csv'}.")
        kept = repeated(digs=digs, **{name: options[name] for name in ("site", "survey", "species", "channel")})
        finish("gpr", "ingest", archive, "--lines", preview / "lines.csv" if layout else source, *kept)
        return

    done = gpr.ingest(archive, source, digs, layout=layout, **options, **compute)
    if layout and len(done.lines):
        say(sketch(done.lines))
        say("Check the arrows: a line laid the wrong way spoils the map. If that is not how you walked them,")
        say("run this again with other options, such as --zigzag or --crossed, and the lines will move.")
    say(summary(done))
    say_notes(done.notes[:_MOST_NOTES])
    if more := done.notes[_MOST_NOTES:]:
        say_notes(
            [f"and {counted(len(more), 'more note')}, on {', '.join(note.split(':')[0] for note in more[:200])}."]
        )
    if not len(done.lines) and not len(done.digs):
        finish(refused=done.refused)
        return
    say(f"The archive is {archive}.")
    finish("gpr", "locate", archive, "--out", "results", refused=done.refused)


COMMANDS = (info, ingest)
