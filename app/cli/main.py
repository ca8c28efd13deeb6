"""The ``ichnos`` command. Modules of commands import the heavy libraries only when a command runs."""

import atexit
import gc
import io
import os
import sys

import click

from ichnos.cli import archive, cards, demo, gpr, serve
from ichnos.cli.console import say
from ichnos.cluster.interrupts import ctrl_c_never_lost

_EXIT_INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="ichnos")
def ichnos() -> None:
    """Species from ink tracking cards, and turtle nests from ground-penetrating radar.

    New here? Run `ichnos demo`.

    Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some inputs were refused.
    """


for command in (demo.demo, cards.cards, gpr.gpr, serve.serve, *archive.COMMANDS):
    ichnos.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # an old console may lack a name's letters
    # Our parallelism is by process. Idle BLAS threads would only spin.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Sweeping the libraries' own objects, as they load and again at exit, takes a quarter of a small job's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        with ctrl_c_never_lost():
            sys.exit(ichnos.main(prog_name="ichnos", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        say("Stopped. The archive is unharmed, and the same command carries on from here.", err=True)
        sys.exit(_EXIT_INTERRUPTED)
    except Exception as error:
        from ichnos.failures import USERS_FAILURES, explain

        if not isinstance(error, USERS_FAILURES):
            raise
        say(f"Error: {explain(error)}", colour="red", err=True)
        sys.exit(1)
