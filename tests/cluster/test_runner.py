import asyncio
import functools
import logging
import os
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, Security

from ichnos.cluster.compute import Compute
from ichnos.cluster.errors import ClusterError
from ichnos.cluster.runner import Runner

JOB = {"label": "Squaring", "total": 12, "seconds": 0.1}
BATCHES = [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]


def squares(batch):
    return [number**2 for number in batch]


def squares_but_five_crashes(batch):
    if 5 in batch:
        os._exit(139)
    return squares(batch)


def first_time(marker):
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def listening(pid):
    return [port.laddr.ip for port in psutil.Process(pid).net_connections() if port.status == "LISTEN"]


def flat(results):
    return [value for result in results for value in result]


@pytest.fixture(scope="module")
def two_workers():
    with Runner(Compute(workers=2)) as runner:
        yield runner


@pytest.fixture(params=["in process", "on workers"])
def runner(request):
    return Runner() if request.param == "in process" else request.getfixturevalue("two_workers")


def test_results_come_in_order(runner):
    assert list(runner.map(squares, BATCHES, **JOB)) == [[0, 1, 4, 9], [16, 25, 36, 49], [64, 81, 100, 121]]


def test_only_a_window_of_batches_is_taken_ahead(runner):
    batches = ([number] for number in range(10**6))
    results = runner.map(squares, batches, **JOB)
    assert [next(results) for _ in range(3)] == [[0], [1], [4]]
    results.close()
    assert next(batches)[0] < 20


def test_a_task_raises_its_own_error(runner, tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        list(runner.map(lambda batch: (tmp_path / "absent").read_bytes(), BATCHES, **JOB))
    assert caught.value.filename == str(tmp_path / "absent")
    with pytest.raises(ZeroDivisionError):
        runner.graph({"a": (divmod, 1, 0), "b": (sum, "a")}, ["b"], label="Dividing", seconds=0.1)


def test_a_passing_network_fault_is_retried(runner, tmp_path):
    def flaky(batch):
        if first_time(tmp_path / "failed"):
            raise ConnectionResetError
        return batch

    assert list(runner.map(flaky, BATCHES, **JOB)) == BATCHES


def test_a_graph_runs_each_needed_task_once(runner, tmp_path):
    def traced(name, result):
        (tmp_path / f"{name} {uuid.uuid4()}").touch()
        return result

    graph = {
        "shared": (functools.partial(traced, "shared", ["unused", (len, "abc")]),),  # Data that looks like tasks.
        "unused": (functools.partial(traced, "unused", 0),),
        ("fold", 0): (len, "shared"),
        ("fold", 1): (list, ["shared", ("fold", 0)]),
    }
    results = runner.graph(graph, [("fold", 1), ("fold", 0)], label="Folding", seconds=0.1)
    assert results == [[["unused", (len, "abc")], 2], 2]
    assert [file.name.split()[0] for file in tmp_path.iterdir()] == ["shared"]


def test_graphs_may_reuse_keys(runner):
    assert [runner.graph({"x": (abs, -n)}, ["x"], label="", seconds=0) for n in (1, 2)] == [[1], [2]]


def test_progress_counts_items():
    seen = []
    list(Runner(Compute(progress=lambda *step: seen.append(step))).map(squares, BATCHES, **JOB))
    assert seen == [("Squaring", done, 12) for done in (0, 4, 8, 12)]


def test_no_work_starts_no_cluster():
    with Runner(Compute(cluster="absent.yaml")) as runner:
        assert list(runner.map(squares, [], **JOB)) == []


def test_a_killed_worker_costs_nothing(two_workers, tmp_path):
    def dies_once(batch):
        if first_time(tmp_path / "died"):
            os._exit(137)
        return batch

    assert list(two_workers.map(dies_once, BATCHES, **JOB)) == BATCHES


def test_the_item_that_crashes_its_worker_is_found_and_no_other_is_blamed(two_workers):
    results = two_workers.map(squares_but_five_crashes, BATCHES, crashed=lambda item: [f"{item} crashed"], **JOB)
    assert flat(results) == [0, 1, 4, 9, 16, "5 crashed", 36, 49, 64, 81, 100, 121]


@pytest.mark.slow
def test_a_crash_with_no_stand_in_is_an_error(two_workers):
    with pytest.raises(ClusterError, match="5 crashes its worker"):
        list(two_workers.map(squares_but_five_crashes, [[5]], **JOB))


@pytest.mark.slow
def test_items_are_not_blamed_when_everything_crashes(two_workers):
    with pytest.raises(ClusterError, match="in a row"):
        list(two_workers.map(lambda batch: os._exit(137), [list(range(8))], crashed=str, **JOB))


@pytest.mark.slow
def test_a_graph_that_always_kills_workers_is_an_error(two_workers):
    with pytest.raises(ClusterError, match="keep dying"):
        two_workers.graph({"x": (os._exit, 137)}, ["x"], label="", seconds=0)


def test_a_remark_from_workers_reaches_the_user_once(two_workers, caplog):
    for _ in range(3):
        list(two_workers.map(lambda batch: logging.getLogger("ichnos").warning("Compiling"), BATCHES, **JOB))
    assert caplog.messages == ["Compiling"]


def test_workers_listen_on_one_loopback_port_and_the_scheduler_admits_no_stranger(two_workers):
    def look_around(batch):
        from distributed import get_worker

        return os.getpid(), get_worker().scheduler.address

    [(worker, address)] = two_workers.map(look_around, [[0]], **JOB)
    assert listening(worker) == ["127.0.0.1"]
    assert set(listening(os.getpid())) == {"127.0.0.1"}
    for scheme, security in [("tcp", None), ("tls", Security.temporary())]:
        with pytest.raises((OSError, RuntimeError)):
            Client(address.replace("tls", scheme), security=security, timeout=0.5, set_as_default=False)


def test_workers_serve_a_thread_whose_event_loop_is_running_as_in_a_notebook_and_then_stop():
    async def cell():
        with Runner(Compute(workers=1)) as runner:
            return list(runner.map(lambda batch: os.getpid(), [[0]], label="", total=1, seconds=60))

    with ThreadPoolExecutor() as threads:
        [worker] = threads.submit(asyncio.run, cell()).result()
    assert worker != os.getpid()
    assert not psutil.pid_exists(worker)


def test_workers_that_cannot_start_give_their_reason(tmp_path, monkeypatch):
    (tmp_path / "tornado.py").write_text("raise ImportError('half installed')")
    monkeypatch.syspath_prepend(tmp_path)
    with Runner(Compute(workers=1)) as runner, pytest.raises(ClusterError, match=r"could not start.*half installed"):
        list(runner.map(squares, BATCHES, label="", total=12, seconds=60))
