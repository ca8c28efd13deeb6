"""Work on a scheduler that somebody else started."""

import contextlib
import os
import socket

import dask.config
import pytest
from distributed import Security

from ichnos.cluster import connections
from ichnos.cluster.compute import Compute
from ichnos.cluster.errors import ClusterError
from ichnos.cluster.nodes import private_scheduler, worker_credentials
from ichnos.cluster.processes import Orders, WorkerProcesses
from ichnos.cluster.runner import Runner
from ichnos.cluster.tasks import release


def run(address, function=sum):
    with Runner(Compute(scheduler=address)) as runner:
        return list(runner.map(function, [[1, 2], [3]], label="Adding", total=3, seconds=0.1))


@contextlib.contextmanager
def a_cluster(security):
    with private_scheduler(security, host="127.0.0.1") as scheduler, WorkerProcesses() as processes:
        processes.join(Orders(scheduler.address, "127.0.0.1", worker_credentials(security)))
        processes.grow(1)
        yield scheduler.address


@pytest.fixture(scope="module")
def security():
    return Security.temporary()


@pytest.fixture(scope="module")
def address(security):
    with a_cluster(security) as address:
        yield address


@pytest.fixture
def credentials(security, tmp_path):
    (tmp_path / "cert.pem").write_text(security.tls_client_cert)
    (tmp_path / "key.pem").write_text(security.tls_client_key)
    environment = {
        "DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(tmp_path / "cert.pem"),
        "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT": str(tmp_path / "cert.pem"),
        "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY": str(tmp_path / "key.pem"),
    }
    tls = dask.config.collect_env(environment)["distributed"]["comm"]["tls"]
    with dask.config.set({"distributed.comm.tls": dask.config.merge(dask.config.get("distributed.comm.tls"), tls)}):
        yield


def test_even_a_small_job_runs_on_the_given_scheduler(address, credentials):
    assert run(address) == [3, 3]
    assert os.getpid() not in run(address, lambda batch: os.getpid())


def test_missing_credentials_are_explained(address):
    with pytest.raises(ClusterError, match=r"no TLS credentials.*CLIENT__KEY"):
        run(address)


def test_workers_with_another_ichnos_are_refused(address, credentials, monkeypatch):
    monkeypatch.setattr(connections, "release", lambda: "0.0.1 (0badc0de)")
    with pytest.raises(ClusterError, match=rf"has Ichnos {release().split()[0]} .* has 0\.0\.1"):
        run(address)


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(connections, "_CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match=r"No dask scheduler answered at tcp://127\.0\.0\.1"):
            run(f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")


@pytest.mark.slow
def test_a_scheduler_that_goes_away_ends_the_run():
    with contextlib.ExitStack() as cluster:
        address = cluster.enter_context(a_cluster(Security()))
        with Runner(Compute(scheduler=address)) as runner:
            results = runner.map(sum, ([n] for n in range(1000)), label="Adding", total=1000, seconds=1)
            assert next(results) == 0
            cluster.close()
            with pytest.raises(ClusterError, match="connection to the scheduler was lost"):
                list(results)
