import json
import socket

import pytest

import ichnos
from ichnos.workbench.peers import OwnPrograms
from ichnos.workbench.server import Server

UPLOAD = json.dumps({"files": 1, "size": 1, "largest": 1})


def test_its_own_user_needs_no_token_and_is_given_no_cookie(serve, archive):
    server = serve(archive)
    assert server.addresses == [f"{server.url}/?token={server.guard.token}"]
    for path in ("/", f"/?token={server.guard.token}"):
        reply = server.client.ask(path)
        assert (reply.status, reply.headers["Set-Cookie"]) == (200, None)
    assert (archive / "zarr.json").exists()


@pytest.mark.parametrize("who", ["another user of this computer", "another device"])
def test_anyone_else_needs_the_token(serve, archive, who):
    server = serve(archive, host="127.0.0.1" if who == "another device" else None)
    if who != "another device":
        server.guard._own_programs._user = "the workbench's owner"
    for path in ("/", "/cards/find", "/api/state", "/?token=", "/?token=wr%C3%B6ng"):
        reply = server.client.ask(path)
        assert reply.status == 403
        assert server.guard.page_key not in reply.text and str(archive) not in reply.text
    assert server.client.ask("/api/uploads", "POST", UPLOAD, {"X-Ichnos-Page": server.guard.page_key}).status == 403

    cookie = server.client.ask(f"/?token={server.guard.token}").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert server.client.ask("/api/state", headers={"Cookie": cookie.split(";")[0]}).status == 200


def test_only_a_connection_that_exists_is_our_own():
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as ours:
        programs = OwnPrograms()
        assert programs.connected(ours.getsockname(), listener.getsockname())
        assert not programs.connected(("127.0.0.1", 1), listener.getsockname())


@pytest.mark.parametrize("host", [None, "127.0.0.1"])
def test_a_name_that_another_site_controls_is_refused_even_with_the_token(serve, archive, host):
    server = serve(archive, host=host)
    names = {"localhost": 200, "127.0.0.1": 200, "rebound.example": 403, "127.0.0.1.example": 403}
    for name, status in names.items():
        headers = {"Host": f"{name}:{server.port}"}
        assert server.client.ask(f"/?token={server.guard.token}", headers=headers).status == status


def test_other_sites_can_neither_read_nor_change(serve, archive):
    client = serve(archive).client
    for foreign in (
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ):
        assert client.ask("/", headers=foreign).status == 403
        assert client.send("/api/uploads", "POST", UPLOAD, foreign).status == 403
    followed_link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.ask("/", headers=followed_link).status == 200
    assert client.send("/api/uploads", "POST", UPLOAD, followed_link).status == 403
    assert client.send("/api/uploads", "POST", UPLOAD, {"X-Ichnos-Page": "stale"}).status == 403
    assert client.ask("/api/uploads", "POST", UPLOAD, {"Content-Type": "application/json"}).status == 403
    assert client.send("/api/uploads", "POST", UPLOAD).status == 200


def test_every_reply_forbids_framing_embedding_and_foreign_scripts(serve, archive):
    client = serve(archive).client
    for path in ("/", "/static/shell.js", "/api/state", "/nowhere"):
        headers = client.ask(path).headers
        assert {"script-src 'self'", "frame-ancestors 'none'"} < set(headers["Content-Security-Policy"].split("; "))
        assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Access-Control-Allow-Origin"] is None


def test_a_port_in_use_is_a_message(serve, archive):
    with pytest.raises(ichnos.IchnosError, match="is in use"):
        Server(archive, port=serve(archive).port)
