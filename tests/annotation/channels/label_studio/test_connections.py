"""Reaching a server, and installing one. Stand-ins on loopback play the servers and the proxies."""

import sys
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.channels.label_studio import server, transport
from annotation.channels.label_studio.bookmarks import Bookmark
from annotation.channels.label_studio.client import Client
from sqg_data import SqgError
from tests.annotation.channels.label_studio.gateway import gateway


def no_projects(_request):
    return httpx.Response(200, json={"count": 0, "results": []})


@pytest.fixture
def proxy(monkeypatch):
    """The requests that reach the proxy which the environment names."""
    seen = []
    with gateway(lambda request: seen.append(request) or no_projects(request)) as url:
        for name in ("no_proxy", "all_proxy", "http_proxy", "https_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("http_proxy", url)
        yield seen


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1"])
def test_no_proxy_is_used_for_this_machine(proxy, monkeypatch, host):
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1")
    with gateway(no_projects) as url:
        assert Client(url.replace("127.0.0.1", host), "token").queues() == []
    assert not proxy


def test_a_proxy_is_used_for_other_machines_and_a_bad_one_is_named(proxy, monkeypatch):
    monkeypatch.setattr(transport, "is_loopback", lambda _url: False)
    with gateway(no_projects) as url:
        Client(url, "token").queues()
        assert proxy
        monkeypatch.setenv("all_proxy", "gopher://me:hush@127.0.0.1")
        with pytest.raises(SqgError, match="the proxy in all_proxy") as caught:
            Client(url, "token")
    assert "hush" not in str(caught.value)


def test_a_redirect_is_named_and_not_followed():
    seen = []
    with (
        gateway(lambda request: seen.append(request) or no_projects(request), prefix="/studio") as target,
        gateway(lambda request: httpx.Response(301, headers={"Location": target + request.path})) as url,
        pytest.raises(SqgError, match=f"redirects to {target}\\. "),
    ):
        Client(url, "token").queues()
    assert not seen


def test_an_untrusted_certificate_is_named_and_can_be_trusted(certificate, monkeypatch):
    with gateway(no_projects, certificate) as url:
        with pytest.raises(SqgError, match=r"certificate that is not trusted \(self.signed.*SSL_CERT_FILE"):
            Client(url, "token").queues()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert Client(url, "token").queues() == []


@pytest.mark.parametrize("reply", [{"text": "<html>"}, {"json": [1]}, {"json": {"results": 5}}, {"content": b""}])
def test_something_else_at_the_address_gets_one_line(reply):
    with gateway(lambda _: httpx.Response(200, **reply)) as url, pytest.raises(SqgError, match="Check --url"):
        Client(url, "token").queues()


def test_a_rate_limit_is_waited_out_but_not_for_ever(monkeypatch):
    pauses = []
    monkeypatch.setattr(transport.time, "sleep", pauses.append)
    limits = [httpx.Response(429, headers={"Retry-After": "7"}), httpx.Response(429)]
    with gateway(lambda request: limits.pop(0) if limits else no_projects(request)) as url:
        assert (Client(url, "token").queues(), pauses) == ([], [7, 7])
    with gateway(lambda _: httpx.Response(429)) as url, pytest.raises(SqgError, match="keeps limiting"):
        Client(url, "token").queues()


def test_a_python_that_the_server_cannot_run_on_is_named_before_installing(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.setattr(sys, "version_info", (3, 14, 0))
        with pytest.raises(SqgError, match=r"needs Python 3\.10 to 3\.13, and this is 3\.14"):
            server.install_server(tmp_path / "new")
    assert not (tmp_path / "new").exists()
    (tmp_path / "pyvenv.cfg").write_text("home = /usr/bin\nversion = 3.14.0\n")
    with pytest.raises(SqgError, match=r"an environment of Python 3\.14"):
        server.install_server(tmp_path)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | st.tuples(st.integers(1, 4), st.integers(1, 60), st.integers(0, 20))))
def test_a_bookmark_yields_each_change_once_even_if_it_is_committed_late(events):
    """An event is a pull, or (task, seconds since the last event, seconds since the server stamped the change)."""
    now, held, stored, bookmark = datetime(2024, 3, 4, tzinfo=UTC), {}, {}, Bookmark()
    for event in [*events, None]:
        if event:
            task, passed, delay = event
            now += timedelta(seconds=passed, microseconds=1)
            held[task] = now - timedelta(seconds=delay)
            continue
        listed = {task: changed for task, changed in held.items() if changed >= (bookmark.since or changed)}
        assert bookmark.unread(listed) == [task for task in held if stored.get(task) != held[task]]
        stored, bookmark = dict(held), bookmark.after(listed, 0)
