import errno
import os
import threading

import numpy as np
import pytest
import xarray as xr

from ichnos.storage import scan_batches
from ichnos.storage.groups import is_intact
from ichnos.storage.scan_batches import BatchWriter, batch_key, read_scan
from ichnos.storage.store import open_store


def written(folder, shapes):
    store, rng = open_store(folder), np.random.default_rng(0)
    cards = [rng.integers(0, 250, shape, np.uint8) for shape in shapes]
    with BatchWriter(store) as writer:
        scans = [writer.add(grey, (300, 300)) for grey in cards]
    for scan, grey in zip(scans, cards, strict=True):
        assert np.array_equal(read_scan(store, scan), grey)
        assert is_intact(store, batch_key(scan.batch))
        padded = xr.open_zarr(folder / batch_key(scan.batch), consolidated=False)["grey"][scan.slot].to_numpy()
        assert np.array_equal(padded[: scan.height, : scan.width], grey)
        assert np.count_nonzero(padded != 255) == grey.size
    return [scan.slot for scan in scans]


def test_cards_of_one_size_share_a_batch(tmp_path):
    assert written(tmp_path, [(90, 30)] * 3) == [0, 1, 2]


def test_cards_cropped_to_their_edges_or_turned_soon_share_one(tmp_path):
    assert written(tmp_path, [(300, 100), (302, 101), (306, 99), (298, 103)]) == [0, 0, 1, 2]
    assert written(tmp_path, [(90, 30), (30, 90), (90, 30), (30, 90)]) == [0, 0, 1, 2]


def test_a_small_card_is_not_padded_to_a_large_ones_size(tmp_path):
    assert written(tmp_path, [(360, 120), (90, 30), (90, 30)]) == [0, 0, 1]


def test_a_full_batch_is_followed_by_another(tmp_path, monkeypatch):
    monkeypatch.setattr(scan_batches, "_BYTES_A_BATCH", 4000)
    assert written(tmp_path, [(90, 30)] * 3) == [0, 1, 0]


def test_a_batch_that_is_cut_short_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), BatchWriter(open_store(tmp_path)) as writer:
        writer.add(np.zeros((90, 30), np.uint8), (300, 300))
        raise KeyboardInterrupt
    assert open_store(tmp_path).files("") == {}


def test_a_write_that_fails_behind_the_work_is_not_passed_as_stored(tmp_path, monkeypatch):
    def fail_in_the_background(_):
        if threading.current_thread() is not threading.main_thread():
            raise OSError(errno.EIO, "the disk failed")

    monkeypatch.setattr("ichnos.storage.syncing._BYTES_A_SYNC", 1000)
    assert written(tmp_path / "sound", [(90, 30)] * 3) == [0, 1, 2]
    monkeypatch.setattr(os, "fsync", fail_in_the_background)
    with pytest.raises(OSError, match="the disk failed"):
        written(tmp_path / "failing", [(90, 30)] * 3)
    assert open_store(tmp_path / "failing").files("") == {}
