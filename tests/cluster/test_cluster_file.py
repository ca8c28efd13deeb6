import subprocess
import sys
from pathlib import Path

import pytest

from ichnos.cluster.cluster_file import SYSTEMS, read_cluster_file
from ichnos.cluster.errors import ClusterError
from ichnos.cluster.jobs import job_for

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
GOOD = "jobqueue: {slurm: {cores: 2, memory: 2 GB, log-directory: logs, %s}}"


def script_for(text, folder):
    (folder / "cluster.yaml").write_text(text)
    return job_for(read_cluster_file(folder / "cluster.yaml"), "job-0", "tls://127.0.0.1:1", folder).job_script()


@pytest.mark.parametrize(
    ("system", "directive"), [("slurm", "#SBATCH --cpus-per-task=4"), ("pbs", "#PBS -l select=1:ncpus=4")]
)
def test_the_examples_ask_for_their_cores_and_use_tls(system, directive, tmp_path):
    queue = read_cluster_file(EXAMPLES / f"{system}.yaml")
    assert (queue.jobs, queue.tls) == (4, True)
    assert directive in script_for((EXAMPLES / f"{system}.yaml").read_text() + "    log-directory: logs", tmp_path)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_batch_system_runs_our_workers_on_all_of_its_cores(system, tmp_path):
    extra = {"htcondor": "disk: 1 GB", "lsf": "use-stdin: true", "oar": "memory-per-core-property-name: memcore"}
    script = script_for(GOOD.replace("slurm", system) % f"processes: 2, {extra.get(system, '')}", tmp_path)
    assert "-m ichnos.cluster.job tls://127.0.0.1:1 --name job-0 --nthreads 2" in script


def test_a_number_of_workers_sets_the_number_of_jobs():
    assert read_cluster_file(EXAMPLES / "slurm.yaml", workers=9).jobs == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "exactly one of: slurm"),
        ("jobqueue: [", "not valid YAML"),
        ("jobqueue: {slurm: {}, pbs: {}}", "exactly one of"),
        ("jobqueue: {slurm: 4}", "must hold settings"),
        ("jobqueue: {slurm: {memory: 2 GB}}", "`cores` must be a whole number"),
        ("jobqueue: {slurm: {cores: 2, memory: 2}}", "with its unit"),
        (GOOD % "jobs: 0", "`jobs` must be"),
        (GOOD % "jobs: 1000000", "too many"),
        (GOOD % "tls: off please", "true or false"),
        (GOOD % "walltime: 4:00:00", "in quotes"),
        (GOOD % "job-script-prologue: module load x", "must be a list"),
        (GOOD % "partition: long", "no setting 'partition'"),
        (GOOD % "scheduler-options: {jupyter: true}", "jupyter"),
    ],
)
def test_mistakes_are_named(text, complaint, tmp_path):
    with pytest.raises(ClusterError, match=complaint):
        script_for(text, tmp_path)


FIRST_JOB = """
import signal, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from ichnos.cluster.cluster_file import read_cluster_file
from ichnos.cluster.jobs import job_for

def make():
    job_for(read_cluster_file(Path(sys.argv[1])), "job-0", "tls://127.0.0.1:1", Path())

{call}
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""


@pytest.mark.parametrize("call", ["make()", "ThreadPoolExecutor().submit(make).result()"], ids=["main", "other"])
def test_the_first_job_leaves_ctrl_c_alone_in_any_thread(call, tmp_path):
    command = [sys.executable, "-c", FIRST_JOB.format(call=call), EXAMPLES / "slurm.yaml"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
