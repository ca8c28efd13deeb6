"""Makes Ctrl-C arrive, and only where the work can be left."""

import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from types import FrameType


@contextlib.contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Deliver Ctrl-C when the block ends. A second one gets through at once, in case the block is stuck.

    Python raises it between any two instructions. Among those that start or stop a cluster, or that hand a call to
    dask's event loop, it would leave a job uncancelled, a thread unjoined or a coroutine unawaited.
    """
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    pressed = False

    def hold(*_: object) -> None:
        nonlocal pressed
        pressed = True
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def ctrl_c_never_lost() -> Iterator[None]:
    """For a program's main thread: put Ctrl-C off for a moment when it falls where Python would drop it.

    That is in a finaliser, or in a callback from C. One of llvmlite's callbacks hands over a cached kernel's code, and
    the process would crash without it, so nothing of llvmlite's is interrupted.
    """
    usual_handler, usual_hook = signal.getsignal(signal.SIGINT), sys.unraisablehook

    def press_again() -> None:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()

    def handler(_: int, frame: FrameType | None) -> None:
        modules = (caller.f_globals.get("__name__", "") for caller, _ in traceback.walk_stack(frame))
        if not any(module.startswith("llvmlite.") for module in modules):
            raise KeyboardInterrupt
        press_again()

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            press_again()
        else:
            usual_hook(dropped)

    if usual_handler is signal.default_int_handler:  # A shell's background job ignores Ctrl-C, and must go on doing so.
        signal.signal(signal.SIGINT, handler)
    sys.unraisablehook = hook
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual_handler)
        sys.unraisablehook = usual_hook
