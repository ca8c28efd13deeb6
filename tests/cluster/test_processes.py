"""What happens to a user's script, which has no ``__main__`` guard, and to its workers."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

SCRIPT = """
import os, sys, time
from ichnos.cluster.compute import Compute
from ichnos.cluster.runner import Runner

def work(batch):
    if batch == ["crash"]:
        os._exit(139)
    time.sleep(600 if batch == ["hang"] else 0)
    return os.getpid()

seconds, *items = sys.argv[1:]
try:
    with Runner(Compute(workers=1)) as runner:
        batches = [[item] for item in items]
        for result in runner.map(work, batches, label="Work", total=len(items), seconds=float(seconds), crashed=str):
            print(result, flush=True)
except KeyboardInterrupt:
    sys.exit(130)
print("distributed" in sys.modules)
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    return lambda *arguments: subprocess.Popen(
        [sys.executable, "script.py", *arguments],
        cwd=tmp_path,
        env={**os.environ, "ICHNOS_CACHE": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def has_ended(process, within_s):
    for _ in range(within_s * 20):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:  # An orphan that nobody has collected yet.
                return True
            process.wait(0.05)
        except psutil.NoSuchProcess:
            return True
        except psutil.TimeoutExpired:
            pass
    return False


def test_a_small_job_runs_in_process_without_importing_distributed(start):
    with start("1", "quick") as script:
        assert script.communicate() == (f"{script.pid}\nFalse\n", "")


def test_a_worker_ends_with_a_killed_script(start):
    with start("60", "quick", "hang") as script:
        worker = psutil.Process(int(script.stdout.readline()))
        script.kill()
    assert worker.pid != script.pid
    assert has_ended(worker, within_s=10)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C only to a whole console")
def test_ctrl_c_ends_a_busy_worker_quietly(start):
    with start("60", "quick", "hang") as script:
        worker = int(script.stdout.readline())
        script.send_signal(signal.SIGINT)
        assert script.communicate(timeout=30) == ("", "")
    assert script.returncode == 130
    assert not psutil.pid_exists(worker)


@pytest.mark.slow
def test_a_small_job_that_crashed_its_command_finishes_when_run_again(start):
    with start("1", "crash", "quick") as script:
        assert script.wait() == 139
    for _ in range(2):
        with start("1", "crash", "quick") as script:
            output, errors = script.communicate()
        assert (script.returncode, output.split()[0], errors) == (0, "crash", "")
