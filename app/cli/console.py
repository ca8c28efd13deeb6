"""How commands speak. Users' text is always printed as it is, never read as markup."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from ichnos.wording import counted

if TYPE_CHECKING:
    from ichnos.storage.errors import Refusal

EXIT_SOME_REFUSED = 3
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False) -> None:
    click.secho(_CONTROL.sub(" ", text), fg=colour, bold=bold or None, err=err)


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain aligned columns, which are never wrapped or cut."""
    cells = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        say("  " + "  ".join(map(str.ljust, row, widths)).rstrip(), bold=number == 0)


def say_notes(notes: Sequence[str]) -> None:
    for note in notes:
        say(f"Note: {note}", colour="yellow")


def command_line(*words: object) -> str:
    """A command that can be pasted into this system's shell."""
    import shlex
    import subprocess

    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["ichnos", *map(str, words)])


def finish(*next_words: object, refused: Sequence["Refusal"] = ()) -> None:
    """End a command: list what was refused, say what to run next, and set the exit status."""
    if refused:
        say(f"{counted(len(refused), 'input')} could not be used:", colour="red", bold=True)
        for refusal in refused:
            say(f"  {refusal.file}: {refusal.cause}")
    if next_words:
        say(f"Next: {command_line(*next_words)}", colour="cyan")
    if refused:
        raise click.exceptions.Exit(EXIT_SOME_REFUSED)
