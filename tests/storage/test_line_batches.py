import numpy as np

from ichnos.storage.groups import read_shard
from ichnos.storage.line_batches import AMPLITUDE, batch_key, bscan_id, write_lines
from ichnos.storage.radar import Channel
from ichnos.storage.store import open_store


def test_lines_of_any_type_and_length_come_back_as_they_were(tmp_path):
    rng, store = np.random.default_rng(0), open_store(tmp_path)
    kinds = [("<i2", 5, 16), (">f4", 4, 16), ("<i2", 9, 16), ("<i2", 5, 32), ("u1", 3, 16)]
    stored = [rng.uniform(0, 200, (traces, samples)).astype(dtype) for dtype, traces, samples in kinds]
    places = write_lines(store, [Channel(samples, 20, None, None) for samples in stored])
    assert len({batch for batch, _ in places}) == 4
    for samples, (batch, slot) in zip(stored, places, strict=True):
        back = read_shard(store, batch_key(batch), AMPLITUDE)[slot, : len(samples)]
        np.testing.assert_array_equal(back, samples)
        assert bscan_id(back) == bscan_id(samples)
