"""Who may use the workbench: its user, and whoever is given its token. Never another site open in a browser."""

import hmac
import ipaddress
import secrets
from urllib.parse import urlsplit

from flask import Response, g, request
from werkzeug.exceptions import Forbidden

from ichnos.workbench.peers import OwnPrograms

LOOPBACK = "127.0.0.1"
PAGE_KEY_HEADER = "X-Ichnos-Page"

_TOKEN_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none looks like another, since a tablet's user types them
_HEADERS = {
    # The reports' figures size their bars with style attributes.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "style-src-attr 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Locked(Forbidden):
    description = "This workbench needs its token. Open the address that `ichnos serve` printed."


class Guard:
    """With a ``host``, other devices are served, and everyone needs the token. Without, its own user does not."""

    def __init__(self, host: str | None = None) -> None:
        self.token = "-".join("".join(secrets.choice(_TOKEN_LETTERS) for _ in range(4)) for _ in range(4))
        self.page_key = secrets.token_urlsafe(24)
        self._host = host
        self._own_programs = OwnPrograms()

    def check(self) -> None:
        if not self._is_our_name(request.host):
            raise Forbidden("The workbench does not answer to that name. Open the address that it printed.")
        if _from_another_site():
            raise Forbidden("Other sites may not use the workbench.")
        if request.endpoint in ("static", "shell.report_style"):
            return
        if not self._admits():
            raise Locked
        if request.method not in ("GET", "HEAD") and not _same(request.headers.get(PAGE_KEY_HEADER), self.page_key):
            raise Forbidden("Nothing was changed: this page is from an earlier start of the workbench. Reload it.")

    def finish(self, response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        response.headers.setdefault("Cache-Control", "no-store")
        if g.get("brought_token"):
            response.set_cookie(_cookie_name(), self.token, httponly=True, samesite="Strict")
        return response

    def _is_our_name(self, host: str) -> bool:
        """Another site can point its own name at this computer, but it cannot be a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in ("localhost", (self._host or LOOPBACK).lower()):
                return True
            return ipaddress.ip_address(name).is_loopback or self._host is not None
        except ValueError:
            return False

    def _admits(self) -> bool:
        if _same(request.cookies.get(_cookie_name()), self.token):
            return True
        # A cookie goes to every port of a host, other users' too, so it is set only where nothing else will do.
        if self._host is None and self._is_own_user():
            return True
        g.brought_token = _same(request.args.get("token", "").strip().lower(), self.token)
        return bool(g.brought_token)

    def _is_own_user(self) -> bool:
        client = request.remote_addr or "", int(request.environ.get("REMOTE_PORT", 0))
        return self._own_programs.connected(client, (LOOPBACK, int(request.environ["SERVER_PORT"])))


def _from_another_site() -> bool:
    """A link to the workbench may be followed, since the site that holds it learns nothing."""
    headers = request.headers
    if headers.get("Origin", ours := f"{request.scheme}://{request.host}") != ours:
        return True
    followed_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    return headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none") and not followed_link


def _cookie_name() -> str:
    return f"ichnos-{request.environ['SERVER_PORT']}"


def _same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(), secret.encode())
