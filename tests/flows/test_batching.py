from itertools import chain

import pytest

from ichnos.flows.batching import tapering


@pytest.mark.parametrize("count", [0, 1, 5, 12, 110, 257, 2000])
def test_tapering_batches_hold_every_item_in_order_and_never_grow(count):
    batches = list(tapering(range(count), most=32))
    sizes = [len(batch) for batch in batches]
    assert list(chain(*batches)) == list(range(count))
    assert sizes == sorted(sizes, reverse=True)
    assert all(1 <= size <= 32 for size in sizes)


def test_a_long_job_has_full_batches_until_near_its_end():
    sizes = [len(batch) for batch in tapering(range(2000), most=32)]
    assert set(sizes[:60]) == {32}
    assert max(sizes[-2:]) <= 4


def test_a_small_job_can_still_be_shared():
    assert len(list(tapering(range(40), most=32))) >= 8
