"""Against the real one-node Slurm that .ci/slurm starts. No other Slurm is ever used."""

import os
import subprocess
import time

import pytest

from ichnos.cluster.compute import Compute
from ichnos.cluster.errors import ClusterError
from ichnos.cluster.runner import Runner

pytestmark = pytest.mark.slow


def where(batch):
    from distributed import get_worker

    time.sleep(0.2)
    return os.environ["SLURM_JOB_ID"], get_worker().address


def run(runner, batches=1):
    return runner.map(where, ([n] for n in range(batches)), label="Looking", total=batches, seconds=1)


def queued(folder):
    listing = subprocess.check_output(["squeue", "--noheader", "--states=PENDING,RUNNING", "--format=%Z"], text=True)
    return listing.splitlines().count(str(folder))


def test_work_runs_in_a_job_over_tls_and_leaves_no_job_or_key(slurm_file, tmp_path):
    with Runner(Compute(cluster=slurm_file(jobs=2))) as runner:
        [(job, address)] = run(runner)
        assert queued(tmp_path) == 2
        [keys] = (tmp_path / "shared folder").iterdir()
        assert keys.stat().st_mode & 0o077 == 0
    assert job.isdigit()
    assert address.startswith("tls://127.0.0.1:")
    assert queued(tmp_path) == 0
    assert not keys.exists()


def test_a_job_that_ends_is_replaced(slurm_file):
    with Runner(Compute(cluster=slurm_file())) as runner:
        results = run(runner, batches=20)
        first_job, _ = next(results)
        subprocess.run(["scancel", first_job], check=True)
        rest = list(results)
    assert len(rest) == 19
    assert rest[-1][0] != first_job


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [({"queue": "absent"}, "refused the job.*[Ii]nvalid partition"), ({"python": "/absent/python"}, "Their logs are")],
)
def test_a_wrong_set_up_is_reported_and_not_waited_for(slurm_file, mistake, complaint):
    with Runner(Compute(cluster=slurm_file(**mistake))) as runner, pytest.raises(ClusterError, match=complaint):
        list(run(runner))
