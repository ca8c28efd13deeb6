import errno
import itertools
import os
import subprocess
import sys

import pytest

import ichnos


@pytest.mark.parametrize("writes_that_fit", [0, 2, 4, 9])
def test_an_ingest_that_fills_the_disk_says_so_and_finishes_later(
    ingest_job, writes_that_fit, cli, tmp_path, monkeypatch
):
    writes, sync = itertools.count(), os.fsync

    def sync_until_full(descriptor):
        if os.path.isfile(descriptor) and next(writes) >= writes_that_fit:  # noqa: PTH113
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync_until_full)
        status, output = cli(*ingest_job.words(tmp_path))
    assert (status, "The disk is full" in output) == (1, True)
    assert cli(*ingest_job.words(tmp_path)).status == 0
    assert ingest_job.tables(tmp_path) == ingest_job.expected


@pytest.fixture
def small_disk(tmp_path):
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("Mounting a small disk needs root on Linux")
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("Mounting is not allowed here")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.slow
def test_a_real_disk_that_fills_at_each_stage_of_a_job(job, small_disk, cli):
    folder, ballast = small_disk / "job", small_disk / "ballast"
    job.prepare(folder)
    failures = 0
    for free_bytes in (4096 * 2**step for step in range(14)):
        ballast.unlink(missing_ok=True)
        disk = os.statvfs(small_disk)
        ballast.write_bytes(bytes(max(disk.f_bavail * disk.f_frsize - free_bytes, 0)))
        status, output = cli(*job.words(folder))
        if status == 0:
            break
        assert (status, "The disk is full" in output) == (1, True), output
        assert ichnos.verify(folder / "archive").damaged == []
        failures += 1
    ballast.unlink()
    assert (status, failures >= 3) == (0, True)
    assert job.tables(folder) == job.expected
