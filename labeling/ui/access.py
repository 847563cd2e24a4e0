"""Who is the owner: whoever holds the key. An address proves nothing, as tunnels look local."""

import secrets
from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from labeling.home import home

_COOKIE = "ec_fewshot_key"
_COOKIE_SECONDS = 365 * 24 * 3600


def owner_key() -> str:
    """Return this user's key. It lasts, so that an open page outlives a restart of the server."""
    file = home() / "owner.key"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(mode=0o600)
    if not file.read_text().strip():
        file.write_text(secrets.token_urlsafe(24))
    return file.read_text().strip()


def holds_key(cookies: Mapping[str, str], key: str) -> bool:
    return _matches(cookies.get(_COOKIE, ""), key)


class KeyToCookie:
    """Turns `?key=` into a cookie that scripts cannot read, and takes it out of the address bar."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app = app
        self._key = key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and scope["path"] == "/":
            offered = Request(scope).query_params.get("key", "")
            if _matches(offered, self._key):
                app = RedirectResponse("./", status_code=303)
                app.set_cookie(_COOKIE, self._key, _COOKIE_SECONDS, httponly=True, samesite="lax")
        await app(scope, receive, send)


def _matches(offered: str, key: str) -> bool:
    return secrets.compare_digest(offered.encode(), key.encode())
