"""HTTP for the SDK: no proxy for this machine, no redirects, and patience with a rate limit."""

import time
from typing import Any

import httpx

from sqg_data.addresses import is_loopback
from sqg_data.errors import SqgError
from sqg_data.progress import note
from sqg_data.terminal import printable

TIMEOUT_SECONDS = 300

_SECONDS_TO_WAIT_OUT = 900  # for one request, in all
_LONGEST_BACKOFF_SECONDS = 60


class Session(httpx.Client):
    """A session with the server at `url`. It trusts the certificates that `SSL_CERT_FILE` or `SSL_CERT_DIR` names."""

    def __init__(self, url: str) -> None:
        self._url = url
        try:
            certificates = httpx.create_ssl_context()
        except OSError as error:
            raise SqgError(f"The certificates cannot be read ({error}). Check SSL_CERT_FILE.") from None
        try:
            # A proxy would see the token, and its own loopback is not ours.
            super().__init__(timeout=TIMEOUT_SECONDS, verify=certificates, trust_env=not is_loopback(url))
        except (ImportError, ValueError, httpx.InvalidURL):  # their messages may quote the proxy's password
            raise SqgError(
                f"{url}: the proxy in all_proxy, https_proxy or http_proxy cannot be used. Unset it, or, if it is a "
                "SOCKS5 proxy: pip install 'httpx[socks]'"
            ) from None

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """A request that got 429 was not carried out, so even an import is safe to repeat."""
        waited = 0.0
        while (reply := super().send(request, **options)).status_code == httpx.codes.TOO_MANY_REQUESTS:
            pause = _retry_after(reply) or min(max(waited, 1), _LONGEST_BACKOFF_SECONDS)
            if waited + pause > _SECONDS_TO_WAIT_OUT:
                raise SqgError(f"{self._url} keeps limiting requests (429). Run this again later: nothing is lost.")
            note(f"{self._url} limits requests. Waiting {pause:g} s.")
            time.sleep(pause)
            waited += pause
        if reply.next_request is not None:  # the token goes only to the address that the user named
            target = reply.next_request.url.copy_with(query=None, fragment=None, userinfo=b"")
            address = printable(str(target).partition("/api/")[0])
            raise SqgError(f"{self._url} redirects to {address}. If that is Label Studio, give it as --url.")
        return reply


def _retry_after(reply: httpx.Response) -> int:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0
