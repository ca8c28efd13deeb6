"""Whose program is at the other end of a loopback connection. Every user of a computer can reach its loopback."""

import psutil

Address = tuple[str, int]


class OwnPrograms:
    def __init__(self) -> None:
        self._user = psutil.Process().username()
        self._last: psutil.Process | None = None

    def connected(self, client: Address, server: Address) -> bool:
        """Whether a process of the user who runs the server holds this connection. False if the system will not say."""
        # Looking through every process is slow, and it is nearly always the same browser.
        if self._last and self._holds(self._last, client, server):
            return True
        for process in reversed(list(psutil.process_iter())):
            if self._holds(process, client, server):
                self._last = process
                return True
        return False

    def _holds(self, process: psutil.Process, client: Address, server: Address) -> bool:
        try:
            return process.username() == self._user and any(
                (each.laddr, each.raddr) == (client, server) for each in process.net_connections("tcp4")
            )
        except psutil.Error:
            return False
