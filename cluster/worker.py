"""The program that a worker process runs: ``python -m ichnos.cluster.worker SCRATCH``, with orders on its input."""

import asyncio
import gc
import json
import logging
import os
import shutil
import sys
import threading
from typing import BinaryIO

import dask.config
from distributed import Security

from ichnos.cluster.nodes import LEAN, MESSAGES, PrivateWorker
from ichnos.cluster.processes import CONNECTED, Orders


class _ToTheClient(logging.Handler):
    def __init__(self, worker: PrivateWorker) -> None:
        super().__init__()
        self.worker = worker

    def emit(self, record: logging.LogRecord) -> None:
        self.worker.log_event(MESSAGES, record.getMessage())


async def _serve(orders: Orders, scratch: str, to_parent: BinaryIO) -> None:
    worker = await PrivateWorker(
        orders.scheduler,
        host=orders.host,
        security=Security(require_encryption=bool(orders.tls), **orders.tls),
        name=f"{orders.name}/{os.getpid()}",
        nthreads=1,
        memory_limit=0,  # Results are small, so there is nothing to spill, and a pause would never end.
        local_directory=scratch,
        death_timeout=orders.timeout_s,
    )
    logging.getLogger("ichnos").addHandler(_ToTheClient(worker))
    to_parent.write(CONNECTED)
    await worker.finished()


def _end_with_parent(from_parent: BinaryIO, scratch: str) -> None:
    from_parent.read()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def main(scratch: str) -> None:
    # The pipes are moved aside. A task may print, and on Windows a pending read of the standard input blocks imports.
    from_parent, to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    if not (line := from_parent.readline()):
        _end_with_parent(from_parent, scratch)
    threading.Thread(target=_end_with_parent, args=(from_parent, scratch), daemon=True).start()
    gc.set_threshold(50_000)  # Or it sweeps the libraries' own objects again and again as they load.
    dask.config.set(LEAN)
    logging.getLogger("distributed").setLevel(logging.ERROR)
    asyncio.run(_serve(Orders(**json.loads(line)), scratch, to_parent))
    os._exit(0)  # A task may still be running, for a scheduler that has gone.


if __name__ == "__main__":
    main(sys.argv[1])
