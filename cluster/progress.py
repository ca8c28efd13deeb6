"""Progress bars, on a terminal only: a log file gets none."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ichnos.cluster.compute import Progress

if TYPE_CHECKING:
    from rich.console import Console


@contextlib.contextmanager
def progress_bars(console: "Console | None" = None) -> Iterator[Progress | None]:
    """A callback for ``Compute.progress`` that draws a bar for each step, or None when there is no terminal."""
    if not (console.is_terminal if console else sys.stderr.isatty()):
        yield None
        return
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console or Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    steps: dict[str, progress.TaskID] = {}

    def draw(label: str, done: int, total: int) -> None:
        if label not in steps:
            steps[label] = bars.add_task(label, total=total)
        bars.update(steps[label], completed=done, total=total)

    with bars:
        yield draw
