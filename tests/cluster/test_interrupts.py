import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ichnos.cluster.interrupts import ctrl_c_held

SCRIPT = """
import signal, sys, threading, time
import distributed.utils
from ichnos.cluster.compute import Compute
from ichnos.cluster.runner import Runner

def press_before(owner, name):
    def pressing(*arguments, **options):
        setattr(owner, name, original)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.2)
        return original(*arguments, **options)

    original = getattr(owner, name)
    setattr(owner, name, pressing)

def at(moment, owner, name):
    if moment == sys.argv[1]:
        press_before(owner, name)

try:
    with Runner(Compute(workers=1)) as runner:
        at("starting", threading.Thread, "start")
        for _ in runner.map(len, [[1], [2]], label="Work", total=2, seconds=60):
            at("waiting", distributed.utils, "wait_for")
        at("closing", distributed.Scheduler, "close")
except KeyboardInterrupt:
    print([thread.name for thread in threading.enumerate() if thread.name.startswith("ichnos")])
"""


def test_ctrl_c_arrives_once_the_block_has_ended():
    finished = False
    with pytest.raises(KeyboardInterrupt), ctrl_c_held():
        signal.raise_signal(signal.SIGINT)
        finished = True
    assert finished
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_second_ctrl_c_does_not_wait():
    presses = 0
    with pytest.raises(KeyboardInterrupt), ctrl_c_held():
        for _ in range(3):
            signal.raise_signal(signal.SIGINT)
            presses += 1
    assert presses == 1


def test_a_thread_which_gets_no_signals_can_hold_too():
    with ThreadPoolExecutor() as threads:
        assert threads.submit(ctrl_c_held()(signal.getsignal), signal.SIGINT).result() is signal.default_int_handler


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot signal a thread")
@pytest.mark.parametrize("moment", ["starting", "waiting", "closing"])
def test_ctrl_c_at_an_awkward_moment_leaves_no_noise_and_nothing_running(moment, tmp_path):
    ran = subprocess.run([sys.executable, "-c", SCRIPT, moment], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("[]\n", "")
