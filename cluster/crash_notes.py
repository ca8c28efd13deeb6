"""Lets a command that crashed in its own process get past the cause when it is run again.

A small job runs in the command's process, so an input that crashes a decoder takes the command with it. A note in the
user's cache outlives such a crash, and tells the next run of that command to use a worker, whose crash it survives.
"""

import contextlib
import hashlib
import os
import sys
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path

import platformdirs

_THIS_RUN = uuid.uuid4().hex[:8]  # In a container, every run of a command has the same process id.


class CrashNotes:
    """The notes of one step of this command line, in this folder."""

    def __init__(self, label: str) -> None:
        self._folder = Path(os.environ.get("ICHNOS_CACHE") or platformdirs.user_cache_dir("ichnos")) / "unfinished"
        self._command = hashlib.sha256(ascii((label, sys.argv, Path.cwd())).encode()).hexdigest()[:16]

    def left_by_the_dead(self) -> list[Path]:
        notes = list(self._folder.glob(f"{self._command}-*"))
        if not notes:
            return []
        import psutil

        def is_dead(pid: int, run: str) -> bool:
            return run != _THIS_RUN if pid == os.getpid() else not psutil.pid_exists(pid)

        return [note for note in notes if is_dead(int(note.name.split("-")[1]), note.name.split("-")[2])]

    @contextlib.contextmanager
    def under_way(self) -> Iterator[None]:
        note = self._folder / f"{self._command}-{os.getpid()}-{_THIS_RUN}-{threading.get_ident()}"
        with contextlib.suppress(OSError):  # A full or read-only cache must not stop the work.
            self._folder.mkdir(parents=True, exist_ok=True)
            note.touch()
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                note.unlink()
