import signal
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import llvmlite.binding as llvm
import pytest

from ichnos.cluster.interrupts import ctrl_c_held, ctrl_c_never_lost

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


def test_a_ctrl_c_that_python_drops_still_arrives():
    with pytest.raises(KeyboardInterrupt), ctrl_c_never_lost():
        weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
        for _ in range(1000):
            time.sleep(0.01)


def test_llvm_finishes_asking_for_cached_code_before_ctrl_c_arrives():
    answered = []

    def cached_code(module):
        if not answered:
            signal.raise_signal(signal.SIGINT)
        answered.append(module)

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.set_object_cache(getbuffer_func=cached_code)
    with pytest.raises(KeyboardInterrupt), ctrl_c_never_lost():
        engine.finalize_object()
        for _ in range(1000):
            time.sleep(0.01)
    assert answered


def test_other_dropped_errors_are_still_reported(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda dropped: reported.append(dropped.exc_type))
    with ctrl_c_never_lost():
        weakref.finalize(set(), divmod, 1, 0)
    assert ZeroDivisionError in reported


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot signal a thread")
@pytest.mark.parametrize("moment", ["starting", "waiting", "closing"])
def test_ctrl_c_at_an_awkward_moment_leaves_no_noise_and_nothing_running(moment, tmp_path):
    ran = subprocess.run([sys.executable, "-c", SCRIPT, moment], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("[]\n", "")
