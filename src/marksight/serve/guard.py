"""Who may ask, and how much: the checks that every request passes before any route sees it."""

import asyncio
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD = 100_000_000  # bytes
MAX_FORM = 2_000_000  # of any other request's body, and of what may come with an upload
STALL = 60  # seconds without a byte, after which a sender loses its place
UPLOAD_ROUTES = ("/v1/read", "/v1/explain", "/v1/preview")
PRIVATE = ("/v1/", "/metrics")  # the page's own files, the API's docs and /health tell nothing
COOKIE = "marksight"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def cookie_for(token: str) -> str:
    """What a browser keeps in the token's place."""
    return hmac.new(token.encode(), b"session", "sha256").hexdigest()


class Guard:
    """`places` is how many uploads may be read or waiting at once."""

    def __init__(self, app: ASGIApp, token: str | None, places: int) -> None:
        self._app, self._token, self._free = app, token, places

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        upload = scope["path"] in UPLOAD_ROUTES
        limit = MAX_FORM + MAX_UPLOAD * upload
        try:
            self._admit(HTTPConnection(scope), upload, limit)
        except HTTPException as error:
            refusal = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            return await refusal(scope, receive, with_headers)
        self._free -= upload
        try:
            await self._app(scope, _limited(receive, limit), with_headers)
        finally:
            self._free += upload

    def _admit(self, request: HTTPConnection, upload: bool, limit: int) -> None:
        self._check_site(request)
        if self._token and request.scope["path"].startswith(PRIVATE):
            scheme, _, given = request.headers.get("authorization", "").partition(" ")
            bearer = scheme.lower() == "bearer" and _same(given.strip(), self._token)
            if not (bearer or _same(request.cookies.get(COOKIE, ""), cookie_for(self._token))):
                raise HTTPException(401, "a token is needed", {"WWW-Authenticate": "Bearer"})
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large(limit)
        if upload and self._free <= 0:
            raise HTTPException(503, "the queue is full: try again shortly", {"Retry-After": "1"})

    def _check_site(self, request: HTTPConnection) -> None:
        """Another site's page can send requests here, and can point its own name here too."""
        headers = request.headers
        host = headers.get("host", "").lower()
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if not self._token and not is_loopback(name):
            raise HTTPException(403, "without a token, only localhost may be named as the host")
        foreign = headers.get("origin", f"//{host}").lower().partition("//")[2] != host
        # A link from elsewhere may open the page, which holds no data.
        private = request.scope["path"].startswith(PRIVATE)
        if foreign or (private and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            raise HTTPException(403, "requests from other web sites are refused")


def too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"too large: the limit is {min(limit, MAX_UPLOAD) // 10**6} MB")


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(), wanted.encode())


def _limited(receive: Receive, limit: int) -> Receive:
    """For a body that states no length, or that never comes."""
    size, more = 0, True

    async def limited() -> Message:
        nonlocal size, more
        try:
            async with asyncio.timeout(STALL if more else None):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "the request stalled") from None
        size, more = size + len(message.get("body", b"")), message.get("more_body", False)
        if size > limit:
            raise too_large(limit)
        return message

    return limited
