"""The store that keeps an archive in an S3 bucket."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ichnos.storage.errors import IchnosError
from ichnos.storage.store import Store

try:
    import s3fs
    from botocore.exceptions import BotoCoreError
except ImportError as error:
    raise IchnosError('An archive on S3 needs s3fs. Install it with: pip install ".[s3]"') from error


class BucketStore(Store):
    """Credentials and the endpoint come from the usual AWS variables and files."""

    def __init__(self, url: str) -> None:
        self.location = url.rstrip("/")
        self._root = self.location.removeprefix("s3://") + "/"

    def read(self, key: str) -> bytes:
        with self._bucket() as bucket:
            return bucket.cat_file(self._root + key)

    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        with self._bucket() as bucket:
            bucket.pipe_file(self._root + key, bytes(data))

    def create(self, key: str, data: bytes) -> bool:
        with self._bucket() as bucket, suppress(FileExistsError):
            bucket.pipe_file(self._root + key, data, mode="create")
            return True
        return False

    def names(self, folder: str) -> list[str]:
        with self._bucket() as bucket, suppress(FileNotFoundError):
            return sorted(filter(None, (path.rsplit("/", 1)[-1] for path in bucket.ls(self._root + folder))))
        return []

    def files(self, folder: str) -> dict[str, tuple[int, float]]:
        with self._bucket() as bucket:
            found = bucket.find(self._root + folder, detail=True)
        return {
            path.removeprefix(self._root): (of["size"], of["LastModified"].timestamp()) for path, of in found.items()
        }

    def delete(self, key: str) -> None:
        with self._bucket() as bucket:
            for path in bucket.find(self._root + key):
                bucket.rm_file(path)

    def zarr_store(self, key: str) -> Any:
        from fsspec.implementations.asyn_wrapper import AsyncFileSystemWrapper
        from zarr.storage import FsspecStore

        # Given a URL, zarr would open a second client, and never close it.
        with self._bucket() as bucket:
            return FsspecStore(AsyncFileSystemWrapper(bucket, asynchronous=True), read_only=True, path=self._root + key)

    @contextmanager
    def _bucket(self) -> Iterator[Any]:
        try:
            yield s3fs.S3FileSystem(use_listings_cache=False)  # a cached listing would hide other writers' entries
        except (BotoCoreError, PermissionError) as error:
            raise IchnosError(
                f"{self.location} cannot be reached: {error}. Check your AWS credentials, and AWS_ENDPOINT_URL if set."
            ) from error
