"""``ichnos serve``: the workbench."""

import signal
import sys
from typing import Any

import click

import ichnos
from ichnos.cli.console import say
from ichnos.cli.options import archive_argument, compute_options


@click.command()
@archive_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="By default 8642, or a free one if it is taken."
)
@click.option(
    "--host",
    metavar="ADDRESS",
    help="Serve other devices, such as a tablet, on this address of this computer (0.0.0.0 for all). "
    "Everyone then needs the printed token.",
)
@compute_options
def serve(archive: str, port: int | None, host: str | None, compute: dict[str, Any]) -> None:
    """Open ARCHIVE in the workbench: add, run, review and export in a browser. It is made if need be."""

    def ready(addresses: list[str]) -> None:
        say(f"The workbench for {archive} is ready. Open this in a browser:", bold=True)
        for address in addresses:
            say(f"  {address}", colour="cyan")
        if host:
            say("Anyone with that token can read and change the archive. It travels unencrypted: use your own network.")
        say("Press Ctrl+C to stop. Every decision is saved as it is made.")

    sys.setswitchinterval(0.001)  # so that a decision does not queue behind a tally or a job
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that waiting uploads are cleared away
    ichnos.serve(archive, port=port, host=host, ready=ready, **compute)
