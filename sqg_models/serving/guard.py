"""What keeps a server on loopback from other web pages, which the user's browser would let reach it."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from sqg_data.io.files import MEBIBYTE

MAX_REQUEST_BYTES = 64 * MEBIBYTE

_OWN_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _objection(request) or await answer(request)
    response.headers.update(_HEADERS)
    return response


def _objection(request: Request) -> Response | None:
    host, own_origin = request.headers.get("host", ""), f"http://{request.headers.get('host')}"
    if host.partition(":")[0] not in _OWN_NAMES:  # another site can point its name at this machine
        return refusal(403, f"This server answers only to the names {' and '.join(_OWN_NAMES)}.")
    if request.headers.get("origin", own_origin) != own_origin:
        return refusal(403, "This server answers only to its own page, and to programs on this machine.")
    if "transfer-encoding" in request.headers:
        return refusal(411, "Send the request with a Content-Length.")
    if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        return refusal(413, f"The limit is {MAX_REQUEST_BYTES // MEBIBYTE} MiB. For a larger document, use sqg ask.")
    return None
