import numpy as np
import xarray as xr

from ichnos.storage import scan_batches
from ichnos.storage.scan_batches import BatchWriter, batch_key, read_scan
from ichnos.storage.store import open_store


def written(folder, shapes):
    store, rng = open_store(folder), np.random.default_rng(0)
    writer, cards = BatchWriter(store), [rng.integers(0, 250, shape, np.uint8) for shape in shapes]
    scans = [writer.add(grey, (300, 300)) for grey in cards]
    writer.flush()
    for scan, grey in zip(scans, cards, strict=True):
        assert np.array_equal(read_scan(store, scan), grey)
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
