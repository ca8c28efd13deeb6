"""Lets a command that crashed in its own process get past the cause when it is run again.

A small job runs in the command's process, so an input that crashes a decoder takes the command with it. A note in the
user's cache outlives such a crash, and tells the next run of that command to use a worker, whose crash it survives.
"""

import contextlib
import hashlib
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import platformdirs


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

        return [note for note in notes if not psutil.pid_exists(int(note.name.split("-")[1]))]

    @contextlib.contextmanager
    def under_way(self) -> Iterator[None]:
        note = self._folder / f"{self._command}-{os.getpid()}-{threading.get_ident()}"
        with contextlib.suppress(OSError):  # A full or read-only cache must not stop the work.
            self._folder.mkdir(parents=True, exist_ok=True)
            note.touch()
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                note.unlink()
