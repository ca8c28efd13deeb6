"""The program that a batch job runs: a worker on each of its cores, until the scheduler has gone."""

import argparse
import json
import sys
from pathlib import Path

from dask.utils import parse_timedelta
from distributed.comm import get_address_host
from distributed.utils import get_ip, get_ip_interface

from ichnos.cluster.errors import ClusterError
from ichnos.cluster.processes import Orders, WorkerProcesses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)  # The names are those that dask-jobqueue writes.
    parser.add_argument("scheduler")
    parser.add_argument("--name", required=True)
    parser.add_argument("--nthreads", type=int, required=True, dest="cores")
    parser.add_argument("--tls", type=Path, required=True)
    parser.add_argument("--interface")
    parser.add_argument("--death-timeout", type=parse_timedelta, default=Orders.timeout_s)
    given, _ = parser.parse_known_args()
    try:
        tls = json.loads(given.tls.read_text(encoding="utf-8"))
    except FileNotFoundError:
        sys.exit(f"{given.tls} is missing. Either the run is over, or this node does not share that folder.")
    host = get_ip_interface(given.interface) if given.interface else get_ip(get_address_host(given.scheduler))
    with WorkerProcesses(dismissible=True) as processes:
        processes.join(Orders(given.scheduler, host, tls, given.name, given.death_timeout))
        processes.grow(given.cores)
        try:
            processes.wait()
        except ClusterError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
