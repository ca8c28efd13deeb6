"""The file behind ``--cluster``: dask-jobqueue's own YAML for one batch system, with ``jobs`` and ``tls`` added."""

import math
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import yaml

from ichnos.cluster.errors import ClusterError

SYSTEMS = {
    "slurm": "SLURMCluster",
    "pbs": "PBSCluster",
    "sge": "SGECluster",
    "lsf": "LSFCluster",
    "moab": "MoabCluster",
    "oar": "OARCluster",
    "htcondor": "HTCondorCluster",
}
"""Dask-jobqueue's class for each batch system."""

_MOST_JOBS = 10_000  # Above what one scheduler can feed. More is a slip, and would flood a shared queue.
_SCHEDULER_OPTIONS = {"host", "interface", "port", "contact_address"}
# A site's own file may set these. Every job runs a one-thread worker on each core, and there is no dashboard.
_OVERRULED = {"processes", "nanny", "worker_command", "worker_extra_args", "dashboard", "dashboard_address"}


@dataclass(frozen=True)
class BatchQueue:
    """What a cluster file says. `job_options` are the arguments of dask-jobqueue's job class."""

    file: Path
    system: str
    jobs: int
    tls: bool
    job_options: dict[str, Any]
    scheduler_options: dict[str, Any]
    shared_folder: Path
    log_folder: Path


def read_cluster_file(file: Path, workers: int | None = None) -> BatchQueue:
    """Read and check a cluster file. With `workers`, there are as many jobs as that many workers need."""
    system, options = _section(file)
    cores = _count(file, "cores", options.get("cores"))
    jobs = _count(file, "jobs", options.pop("jobs", 1))
    jobs = math.ceil(workers / cores) if workers else jobs
    if jobs > _MOST_JOBS:
        raise ClusterError(f"{file}: {jobs:,} jobs are too many. The limit is {_MOST_JOBS:,}.")
    if not isinstance(tls := options.pop("tls", True), bool):
        raise ClusterError(f"{file}: `tls` must be true or false, not {tls!r}.")
    if not isinstance(options.get("memory"), str):
        raise ClusterError(f"{file}: give each job's `memory` with its unit, such as `memory: {cores} GiB`.")
    if not isinstance(options.get("walltime", ""), str):  # YAML reads 4:00:00 as 14400, which Slurm takes for minutes.
        raise ClusterError(f"{file}: put `walltime` in quotes, such as `walltime: '04:00:00'`.")
    if not isinstance(options.get("job_script_prologue", []), list):
        raise ClusterError(f"{file}: `job-script-prologue` must be a list of shell lines, each after a dash.")

    scheduler = _options(file, "scheduler-options", options.pop("scheduler_options", {}))
    if unknown := sorted(scheduler.keys() - _SCHEDULER_OPTIONS):
        raise ClusterError(f"{file}: `scheduler-options` takes host, interface, port and contact-address: {unknown}.")
    if not scheduler.keys() & {"host", "interface"}:  # Left to itself, dask would listen on every interface.
        scheduler |= {"interface": options["interface"]} if "interface" in options else {"host": socket.gethostname()}

    def folder(key: str, default: Path) -> Path:
        return (file.parent / Path(str(options.pop(key, default))).expanduser()).absolute()

    shared_folder = folder("shared_temp_directory", platformdirs.user_state_path("ichnos"))
    log_folder = folder("log_directory", platformdirs.user_log_path("ichnos"))
    return BatchQueue(file, system, jobs, tls, options, scheduler, shared_folder, log_folder)


def _section(file: Path) -> tuple[str, dict[str, Any]]:
    try:
        document = yaml.safe_load(file.read_bytes())
    except OSError as error:
        raise ClusterError(f"{file}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise ClusterError(f"{file} is not valid YAML: {error}") from error
    systems = document.get("jobqueue") if isinstance(document, dict) else None
    if not isinstance(systems, dict) or len(systems) != 1 or next(iter(systems)) not in SYSTEMS:
        raise ClusterError(f"{file} must have `jobqueue:`, and under it exactly one of: {', '.join(SYSTEMS)}.")
    [(system, options)] = systems.items()
    options = _options(file, system, options)
    options["job_name"] = options.pop("name", options.get("job_name", "ichnos"))
    return system, options


def _options(file: Path, section: str, settings: object) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise ClusterError(f"{file}: `{section}` must hold settings, one `name: value` a line.")
    options = {str(key).replace("-", "_"): value for key, value in settings.items() if value is not None}
    return {key: value for key, value in options.items() if key not in _OVERRULED}


def _count(file: Path, key: str, value: object) -> int:
    if type(value) is not int or value < 1:
        raise ClusterError(f"{file}: `{key}` must be a whole number, 1 or more.")
    return value
