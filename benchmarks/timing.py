"""The time and memory that a function or a command takes."""

import contextlib
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Usage(NamedTuple):
    """CPU time includes the workers'. The command's own process holds the client and the scheduler."""

    wall_s: float
    cpu_s: float
    command_mb: float = 0.0
    worker_mb: float = 0.0


def _cpu_s() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def call(function: Callable[[], object]) -> Usage:
    wall_s, cpu_s = time.perf_counter(), _cpu_s()
    function()
    return Usage(time.perf_counter() - wall_s, _cpu_s() - cpu_s)


def milliseconds_each(function: Callable[[Any], object], items: Sequence[Any]) -> float:
    """Mean CPU time, after one call to warm up."""
    function(items[0])
    start = time.process_time()
    for item in items:
        function(item)
    return 1000 * (time.process_time() - start) / len(items)


def command(*words: object) -> Usage:
    """Run ``ichnos`` in a new process, as a user would."""
    peaks_mb: dict[int, float] = {}
    ended = threading.Event()
    arguments = [sys.executable, "-m", "ichnos", *map(str, words)]
    before, start = os.times(), time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        watcher = threading.Thread(target=_watch, args=(process.pid, peaks_mb, ended))
        watcher.start()
        try:
            _, errors = process.communicate()
            wall_s, after = time.perf_counter() - start, os.times()
        finally:
            ended.set()
            watcher.join()
    if process.returncode:
        raise RuntimeError(f"{' '.join(arguments)} ended with status {process.returncode}:\n{errors}")
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return Usage(wall_s, cpu_s, peaks_mb.pop(process.pid, 0), max(peaks_mb.values(), default=0))


def _watch(pid: int, peaks_mb: dict[int, float], ended: threading.Event) -> None:
    while not ended.wait(0.25):
        with contextlib.suppress(psutil.Error, OSError):
            for process in (parent := psutil.Process(pid), *parent.children()):
                peaks_mb[process.pid] = max(peaks_mb.get(process.pid, 0), _peak_bytes(process) / 1e6)


def _peak_bytes(process: psutil.Process) -> int:
    """Linux keeps a process's high-water mark. Elsewhere, a peak between two looks is missed."""
    if sys.platform == "linux":
        mark = re.search(rb"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_bytes())
        return 1024 * int(mark[1]) if mark else 0
    return int(process.memory_info().rss)
