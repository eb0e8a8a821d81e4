"""HTTP for the chat client. Text and the key go to the named address alone, and every failure becomes one line."""

import os
import re
import ssl
from threading import Event
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx
import openai

from sqg_data.addresses import is_loopback
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_data.progress import note

KEY_VARIABLE = "SQG_API_KEY"

_RETRIES = 2  # the SDK's quick ones, after a time-out, a lost connection, a 429 or a 5xx
_SECONDS_TO_CONNECT = 10
_SECONDS_TO_WAIT_OUT = 900  # a rate limit, for one request
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 5, 60
_LONGEST_DETAIL = 300


class RefusedRequestError(SqgError):
    """The server objects to what one request holds. `detail` is its own explanation."""

    def __init__(self, url: str, status: int, detail: str) -> None:
        super().__init__(f"{url} refused the request ({status} {detail}). Check the model's name and the server.")
        self.status, self.detail = status, detail


class _Sdk(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own would add OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS from the environment."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "sqg-toolkit"}


class Transport:
    """Posts chat completions to the server at `url`. Any number of threads may share it."""

    def __init__(self, url: str, timeout: float) -> None:
        self._url, self._timeout = url, timeout
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise SqgError(f"{KEY_VARIABLE} has a space or a character that no key has. Copy the key again.")
        is_encrypted, is_remote = urlsplit(url).scheme == "https", not is_loopback(url)
        if self._key and is_remote and not is_encrypted:
            warn(f"{url} is not https, so the key in {KEY_VARIABLE} is sent unencrypted.")
        self._sdk = _Sdk(
            base_url=url,
            api_key=self._key or "unused",  # left out, it would be OPENAI_API_KEY
            timeout=openai.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT)),
            max_retries=_RETRIES,
            # A proxy only tunnels https, but would read anything else. And its own loopback is not ours.
            http_client=_http_client(url, is_encrypted=is_encrypted, may_use_proxy=is_encrypted and is_remote),
        )

    def post(self, request: dict[str, Any], abandoned: Event) -> bytes:
        """The body of the server's reply. A rate limit is waited out, unless the work is `abandoned` meanwhile."""
        waited = 0
        headers = {} if self._key else {"Authorization": openai.Omit()}
        while True:
            try:
                reply = self._sdk.chat.completions.with_raw_response.create(**request, extra_headers=headers)
                return bytes(reply.content)
            except openai.RateLimitError as error:
                asked = error.response.headers.get("Retry-After", "")
                pause = min(max(waited, _FIRST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
                pause = max(pause, int(asked[:9])) if asked.isdecimal() else pause
                if error.code == "insufficient_quota" or waited + pause > _SECONDS_TO_WAIT_OUT:
                    raise self._refusal(error) from None
                note(f"{self._url} limits requests. Waiting {pause} s.")
                if abandoned.wait(pause):
                    raise self._refusal(error) from None
                waited += pause
            except openai.APIStatusError as error:
                raise self._refusal(error) from None  # the cause holds the request, and so the key
            except openai.APITimeoutError:
                raise SqgError(
                    f"{self._url} did not reply within {self._timeout:g} s, {_RETRIES + 1} times over. "
                    "Check the server, or raise the timeout."
                ) from None
            except openai.APIConnectionError as error:
                raise self._unreachable(error) from None

    def _refusal(self, error: openai.APIStatusError) -> SqgError:
        status, detail = error.status_code, self._detail(error)
        if status in (401, 403):  # its explanation may quote part of the key
            problem = "refused the key" if self._key else "needs a key"
            return SqgError(f"{self._url} {problem} ({status}). Set {KEY_VARIABLE} to one for this server and model.")
        if status < 400:
            target = self._hidden(_bare(self._url, error.response.headers.get("Location", "")))
            return SqgError(f"{self._url} redirects to {target}. If that is the server you mean, give it as --url.")
        if status in (404, 405):
            remedy = "Check the model's name, and --url, which mostly ends in /v1."
        elif status == 429:
            remedy = "Check the account's limits, and run this again later."
        elif status < 500:
            return RefusedRequestError(self._url, status, detail)
        else:
            remedy = "Check the server, and run this again."
        return SqgError(f"{self._url} replied {f'{status} {detail}'.strip()}. {remedy}")

    def _unreachable(self, error: BaseException) -> SqgError:
        while (cause := error.__cause__ or error.__context__) and not isinstance(error, OSError):
            error = cause
        if isinstance(error, ssl.SSLCertVerificationError):
            return SqgError(
                f"{self._url} has a certificate that is not trusted ({error.verify_message}). "
                "If it is your own, name its file in SSL_CERT_FILE."
            )
        reason = self._hidden(str(error))[:_LONGEST_DETAIL].rstrip(".")
        return SqgError(f"{self._url} cannot be reached ({reason}). Check --url, and that the server is running.")

    def _detail(self, error: openai.APIStatusError) -> str:
        """The server's explanation. A web page says no more than its status."""
        body = error.body
        said = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body or ""
        text = "" if "html" in error.response.headers.get("Content-Type", "") else str(said)
        return " ".join(self._hidden(text).split())[:_LONGEST_DETAIL].rstrip(".")

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _http_client(url: str, *, is_encrypted: bool, may_use_proxy: bool) -> Any:
    try:
        certificates = httpx.create_ssl_context() if is_encrypted else True
    except OSError as error:
        raise SqgError(f"The certificates cannot be read ({error}). Check SSL_CERT_FILE.") from None
    try:
        return openai.DefaultHttpxClient(verify=certificates, trust_env=may_use_proxy, follow_redirects=False)
    except Exception:  # of several types, whose messages may quote the proxy's password
        raise SqgError(f"{url}: the proxy in all_proxy or https_proxy cannot be used. Mend it, or unset it.") from None


def _bare(url: str, location: str) -> str:
    """Where a redirect leads, as --url would name it."""
    try:
        parts = urlsplit(urljoin(url, location))
    except ValueError:
        return "no valid address"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.removesuffix('/chat/completions')}"
