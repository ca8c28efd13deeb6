"""Listening for browsers."""

import errno
import ipaddress
import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Unpack

import psutil
from waitress import create_server, wasyncore

from ichnos.opening import AnyArchive, Where, open_archive, open_runner
from ichnos.storage.errors import IchnosError
from ichnos.workbench.application import make_application
from ichnos.workbench.bench import Bench
from ichnos.workbench.guards import LOOPBACK, Guard
from ichnos.workbench.transfers import LIMITS

_USUAL_PORT = 8642
_THREADS = 6  # as many connections as a browser opens
_SECONDS_TO_NOTICE_A_STOP = 0.1


def serve(
    archive: AnyArchive,
    *,
    port: int | None = None,
    host: str | None = None,
    ready: Callable[[list[str]], None] = lambda addresses: print(*addresses, sep="\n", flush=True),
    **where: Unpack[Where],
) -> None:
    """Run the workbench on an archive, which is made if need be, until it is interrupted.

    It serves this computer alone, unless ``host`` gives an address on which to serve other devices. ``ready`` is
    called with the addresses to open, which hold the token; by default they are printed.
    """
    server = Server(archive, port=port, host=host, **where)
    ready(server.addresses)
    server.run()


class Server:
    def __init__(
        self, archive: AnyArchive, *, port: int | None = None, host: str | None = None, **where: Unpack[Where]
    ) -> None:
        if host is not None and not host.strip():
            raise IchnosError("The host is empty. Give one of this computer's addresses, or 0.0.0.0 for all of them.")
        with open_runner(**where):  # so that a slip in these is refused now, and not by the first job
            opened = open_archive(archive, create=True)
        listener = _listen(host or LOOPBACK, port)
        self.bench, self.guard = Bench(opened, where), Guard(host)
        bound, self.port = listener.getsockname()
        names = _own_addresses() if ipaddress.ip_address(bound).is_unspecified else [bound]
        self.addresses = [f"http://{name}:{self.port}/?token={self.guard.token}" for name in names]
        self._channels: dict[int, Any] = {}
        self._stopping = False
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        self._waitress = create_server(
            make_application(self.bench, self.guard),
            self._channels,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=LIMITS.file_bytes + 1,
            ident="Ichnos",
        )

    def run(self) -> None:
        """Until Ctrl+C, or until another thread calls ``stop``."""
        try:
            with suppress(KeyboardInterrupt):
                while not self._stopping:
                    wasyncore.loop(_SECONDS_TO_NOTICE_A_STOP, map=self._channels, count=1)
        finally:
            self._waitress.task_dispatcher.shutdown()
            for connection in list(self._waitress.active_channels.values()):
                connection.handle_close()  # Unlike close, this also closes a file that was being sent.
            wasyncore.close_all(self._channels)
            self.bench.close()

    def stop(self) -> None:
        self._stopping = True


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        return socket.create_server((host, _USUAL_PORT if port is None else port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise IchnosError(f"The workbench cannot listen on {host}: {error.strerror}.") from error
        if port is not None:
            raise IchnosError(f"Port {port} is in use. Choose another, or leave out --port.") from error
    return _listen(host, 0)


def _own_addresses() -> list[str]:
    """Those that another device could reach come first."""
    found = (each.address for card in psutil.net_if_addrs().values() for each in card if each.family == socket.AF_INET)
    return sorted(found, key=lambda address: ipaddress.ip_address(address).is_loopback)
