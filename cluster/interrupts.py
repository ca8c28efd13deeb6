"""Keeps Ctrl-C out of code that cannot be left half-way."""

import contextlib
import signal
import threading
from collections.abc import Iterator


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
