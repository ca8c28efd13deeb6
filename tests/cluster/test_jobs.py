"""Against the real one-node Slurm that .ci/slurm starts. No other Slurm is ever used."""

import os
import subprocess
import sys
import time

import pytest

import ichnos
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


def queued(folder, states="PENDING,RUNNING"):
    listing = subprocess.check_output(["squeue", "--noheader", f"--states={states}", "--format=%Z"], text=True)
    return listing.splitlines().count(str(folder))


def wait_until_none_is_queued(folder):
    deadline = time.monotonic() + 60
    while queued(folder, "PENDING,RUNNING,COMPLETING"):
        assert time.monotonic() < deadline
        time.sleep(0.2)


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


def test_jobs_that_end_while_their_folder_is_being_removed_leave_nothing_in_it(slurm_file, tmp_path, monkeypatch):
    rmdir = os.rmdir

    def once_the_jobs_have_ended(path, **options):
        wait_until_none_is_queued(tmp_path)
        rmdir(path, **options)

    with Runner(Compute(cluster=slurm_file(**{"job-script-prologue": ["trap 'sleep 0.5; exit' TERM"]}))) as runner:
        list(run(runner))
        monkeypatch.setattr(os, "rmdir", once_the_jobs_have_ended)
    assert list((tmp_path / "shared folder").iterdir()) == []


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


def test_the_commands_give_the_tables_that_they_give_in_process(slurm_file, survey, cli):
    file = slurm_file(cores=2)
    assert cli("cards", "ingest", "there", survey.scans, "--sheet", survey.sheet, "--cluster", file).status == 0
    there = ichnos.cards.identify("there", cluster=file)
    ichnos.cards.ingest("here", survey.scans, sheet=survey.sheet)
    here = ichnos.cards.identify("here")
    assert there.cards.equals(here.cards)
    assert there.prints.equals(here.prints)


def test_jobs_end_by_themselves_when_the_command_is_killed(slurm_file, tmp_path):
    script = (
        "import itertools, sys; from ichnos.cluster.runner import Compute, Runner\n"
        "for _ in Runner(Compute(cluster=sys.argv[1])).map(sum, itertools.repeat([1]), label='', total=0, seconds=0):\n"
        "    print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script, slurm_file()], stdout=subprocess.PIPE) as command:
        assert command.stdout.readline()
        assert queued(tmp_path) == 1
        command.kill()
    wait_until_none_is_queued(tmp_path)
