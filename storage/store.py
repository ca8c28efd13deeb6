"""Bytes under keys, and the store that keeps them in a folder. Every write is whole or absent."""

import os
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from ichnos.storage.errors import IchnosError
from ichnos.storage.syncing import Append, new_file, sync_folder, syncing_behind

SCRATCH = "scratch"
"""Where a folder's writes are staged. Whatever a killed writer leaves here is rubbish."""


class Store(ABC):
    """Keys are relative paths with ``/``. Reading an absent key raises FileNotFoundError."""

    location: str

    @abstractmethod
    def read(self, key: str) -> bytes: ...

    @abstractmethod
    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        """Only a durable write is sure to survive a power cut."""

    @contextmanager
    def writing(self, key: str) -> Iterator[Append]:
        """A durable write, in pieces. The key appears only if the block ends without an error."""
        content = bytearray()
        yield content.extend
        self.write(key, cast(bytes, content))

    @abstractmethod
    def create(self, key: str, data: bytes) -> bool:
        """Write a key that has a folder to itself, unless it exists. Of racing writers, one gets True."""

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The sorted names directly inside a folder; none if it is absent."""

    @abstractmethod
    def files(self, folder: str) -> dict[str, tuple[int, float]]:
        """The size in bytes and the time of writing of every key under a folder."""

    @abstractmethod
    def delete(self, key: str) -> None:
        """Remove a key or a whole folder, if it is there."""

    @abstractmethod
    def zarr_store(self, key: str) -> Any:
        """A read-only zarr store rooted at a key."""


def open_store(location: str | os.PathLike[str]) -> Store:
    text = os.fspath(location)
    if text.startswith("s3://"):
        from ichnos.storage.bucket import BucketStore

        return BucketStore(text)
    if "://" in text:
        raise IchnosError(f"{text}: an archive is a folder or an s3:// address.")
    return FolderStore(Path(text))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.location = str(self.root)

    def read(self, key: str) -> bytes:
        return (self.root / key).read_bytes()

    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        with self._staged(key, durable) as file:
            file.write(data)

    @contextmanager
    def writing(self, key: str) -> Iterator[Append]:
        with self._staged(key, durable=True) as file, syncing_behind(file) as append:
            yield append

    def create(self, key: str, data: bytes) -> bool:
        # Renaming a folder onto a full one fails on every system. Hard links would too, but USB drives have none.
        path, staged = self.root / key, self._staging_path()
        try:
            staged.mkdir()
            with new_file(staged / path.name) as file:
                file.write(data)
            sync_folder(staged)
            self._make_folder(path.parent.parent)
            staged.rename(path.parent)
        except OSError:
            if path.exists():
                return False
            raise
        finally:
            _remove(staged)
        sync_folder(path.parent.parent)
        return True

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(entry.name for entry in os.scandir(self.root / folder))
        except FileNotFoundError:
            return []

    def files(self, folder: str) -> dict[str, tuple[int, float]]:
        found = {}
        for path in (self.root / folder).rglob("*"):
            with suppress(FileNotFoundError):  # another command has just moved it
                if not path.is_dir():
                    status = path.stat()
                    found[path.relative_to(self.root).as_posix()] = (status.st_size, status.st_mtime)
        return found

    def delete(self, key: str) -> None:
        _remove(self.root / key)

    def zarr_store(self, key: str) -> Any:
        from zarr.storage import LocalStore

        return LocalStore(self.root / key, read_only=True)

    @contextmanager
    def _staged(self, key: str, durable: bool) -> Iterator[BinaryIO]:
        path, staged = self.root / key, self._staging_path()
        try:
            with new_file(staged, durable) as file:
                yield file
            self._make_folder(path.parent)
            staged.replace(path)
        finally:
            _remove(staged)
        if durable:
            sync_folder(path.parent)

    def _staging_path(self) -> Path:
        self._make_folder(self.root / SCRATCH)
        return self.root / SCRATCH / uuid.uuid4().hex

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            sync_folder(folder.parent)
