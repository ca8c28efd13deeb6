import threading

import pytest

from ichnos.storage.errors import IchnosError


def test_a_job_shows_its_progress_runs_alone_and_can_be_stopped(serve, archive):
    server, reported, carry_on = serve(archive), threading.Event(), threading.Event()

    def work(where):
        where["progress"]("Counting", 3, 10)
        reported.set()
        carry_on.wait()
        where["progress"]("Counting", 4, 10)

    number = server.bench.jobs.start("A count", work).number
    reported.wait()
    assert server.client.ask("/api/state").json["job"] == number
    assert {"label": "Counting", "done": 3, "total": 10}.items() < server.client.ask(f"/api/jobs/{number}").json.items()
    with pytest.raises(IchnosError, match="A count is still under way"):
        server.bench.jobs.start("Another", work)
    server.client.post(f"/api/jobs/{number}/stop")
    carry_on.set()
    assert server.client.outcome(number)["message"].startswith("Stopped.")


def test_a_fault_ends_its_job_and_keeps_its_details_off_the_page(serve, archive, caplog):
    server = serve(archive)
    outcome = server.client.outcome(server.bench.jobs.start("A slip", lambda where: 1 / 0).number)
    assert outcome["failed"] and "division" not in outcome["message"] and "division" in caplog.text
    assert server.bench.jobs.running is None
