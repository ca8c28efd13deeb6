import pytest

from ichnos.cluster.compute import Compute, Sizing
from ichnos.cluster.errors import ClusterError


@pytest.mark.parametrize(
    "choice", [{"workers": 0}, {"scheduler": "tcp://127.0.0.1:1", "workers": 2}, {"scheduler": "x", "cluster": "y"}]
)
def test_contradictions_are_refused(choice):
    with pytest.raises(ClusterError):
        Compute(**choice)


@pytest.mark.parametrize(
    ("asked", "seconds", "workers"), [(None, 5, 0), (None, 13, 3), (None, 1e6, 16), (1, 5, 0), (1, 1e6, 1), (3, 0.1, 3)]
)
def test_workers_start_when_asked_for_or_repaid(monkeypatch, asked, seconds, workers):
    monkeypatch.setattr("dask.system.CPU_COUNT", 16)
    monkeypatch.setattr("distributed.system.MEMORY_LIMIT", 64 * 2**30)
    assert Sizing().workers(asked, seconds) == workers


def test_a_laptop_starts_no_more_workers_than_its_memory_holds(monkeypatch):
    monkeypatch.setattr("dask.system.CPU_COUNT", 16)
    monkeypatch.setattr("distributed.system.MEMORY_LIMIT", 4 * 2**30)
    assert Sizing().workers(None, 1e6) == 3


def test_an_absurd_number_of_workers_is_refused():
    with pytest.raises(ClusterError, match="At most 512"):
        Sizing().workers(20_000, 1)
