"""``ichnos gpr``: the radar commands, in the order of a day's work."""

import click

from ichnos.cli import gpr_catalogue, gpr_ingest, gpr_search


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, commands=[*gpr_ingest.COMMANDS, *gpr_search.COMMANDS, *gpr_catalogue.COMMANDS])
def gpr() -> None:
    """Turtle nests from ground-penetrating radar: ingest lines, locate, dig."""
