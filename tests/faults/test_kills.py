"""Commands and workers killed at seeded moments. ICHNOS_KILLS=50 runs the full set, and ICHNOS_KILL_SEED another."""

import contextlib
import os
import random
import signal
import sys
import time

import psutil
import pytest

import ichnos

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("ICHNOS_KILLS", "6"))
SEED = os.environ.get("ICHNOS_KILL_SEED", "0")
JOBS = ["ingest", "identify", "crossval"]
VICTIMS = ["worker", "command"]


def files_in(folder):
    return sum(len(names) for _, _, names in os.walk(folder))


def wait_for_files(command, folder, count):
    """Moments are counted in files written. By the clock, most kills would fall among the imports."""
    while command.poll() is None and files_in(folder) < count:
        time.sleep(0.002)


def workers_of(command):
    try:
        return psutil.Process(command.pid).children()
    except psutil.NoSuchProcess:
        return []


def still_running(processes):
    running = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
    return running


def strike(job, folder, victim, files, chance):
    """Run the job, and kill the victim on the way. False if the victim had finished first."""
    job.prepare(folder)
    options = ["--workers", "2"] if victim == "worker" or chance.random() < 0.5 else []
    with job.start(folder, *options) as command:
        wait_for_files(command, folder, files_in(folder) + chance.randint(1, files))
        time.sleep(chance.uniform(0, 0.02))
        workers = still_running(workers_of(command))
        if command.poll() is not None or (victim == "worker" and not workers):
            command.kill()
            command.communicate()
            return False
        with contextlib.suppress(psutil.NoSuchProcess):
            (chance.choice(workers) if victim == "worker" else command).kill()
        output, _ = command.communicate(timeout=300)
    if victim == "worker":
        assert command.returncode == 0, output
        assert job.tables(folder) == job.expected
    deadline = time.monotonic() + 30
    while still_running(workers):
        assert time.monotonic() < deadline, "a worker outlived its command"
        time.sleep(0.05)
    return victim == "worker" or command.returncode != 0


@pytest.fixture(scope="session")
def files_written():
    """By an unbroken run of each job."""
    return {}


@pytest.mark.parametrize(
    "number", range(KILLS), ids=lambda number: f"{number}-{JOBS[number % 3]}-{VICTIMS[number % 2]}"
)
def test_a_resumed_run_gives_the_tables_of_an_unbroken_one(number, request, files_written, cli, tmp_path):
    job, victim = request.getfixturevalue(f"{JOBS[number % 3]}_job"), VICTIMS[number % 2]
    if job.name not in files_written:
        job.prepare(tmp_path / "unbroken")
        before = files_in(tmp_path)
        assert cli(*job.words(tmp_path / "unbroken")).status == 0
        files_written[job.name] = files_in(tmp_path) - before
    chance = random.Random(f"{SEED} {number}")
    for misses in range(20):  # After each miss, aim earlier.
        folder = tmp_path / str(misses)
        if strike(job, folder, victim, max(1, files_written[job.name] >> misses), chance):
            break
    else:
        pytest.fail(f"No {victim} was ever alive to be killed")

    if (folder / "archive" / "zarr.json").exists():
        assert ichnos.verify(folder / "archive").damaged == []
    assert cli(*job.words(folder)).status == 0
    assert job.tables(folder) == job.expected
    assert ichnos.verify(folder / "archive").damaged == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C only to a whole console")
@pytest.mark.parametrize("options", [[], ["--workers", "2"]], ids=["in process", "on workers"])
def test_ctrl_c_stops_quietly_and_the_same_command_finishes(ingest_job, options, cli, tmp_path):
    with ingest_job.start(tmp_path, *options) as command:
        wait_for_files(command, tmp_path, 3)
        workers = workers_of(command)
        command.send_signal(signal.SIGINT)
        output, _ = command.communicate(timeout=60)
    assert command.returncode == 130
    assert output.strip().startswith("Stopped.")
    assert len(output.strip().splitlines()) == 1
    assert not still_running(workers)
    assert cli(*ingest_job.words(tmp_path)).status == 0
    assert ingest_job.tables(tmp_path) == ingest_job.expected
