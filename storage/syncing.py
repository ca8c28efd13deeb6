"""Getting files and their names onto the disk, so that they survive a power cut."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

Append = Callable[[bytes], None]

_BYTES_A_SYNC = 2**24


@contextmanager
def new_file(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        if durable:
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def syncing_behind(file: BinaryIO) -> Iterator[Append]:
    """The disk works while the next pieces are made, so that the last sync has little left to wait for."""
    with ThreadPoolExecutor(1) as thread:
        syncs: list[Future[None]] = []

        def append(piece: bytes) -> None:
            file.write(piece)
            if file.tell() // _BYTES_A_SYNC > len(syncs):
                syncs.append(thread.submit(_sync_and_forget, file.fileno()))

        yield append
        for sync in syncs:
            sync.result()  # The system reports a failed write to one sync only.


def _sync_and_forget(descriptor: int) -> None:
    os.fsync(descriptor)
    if hasattr(os, "posix_fadvise"):  # Or a long ingest pushes all else out of the page cache.
        with suppress(OSError):
            os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder, and journal its names themselves.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
