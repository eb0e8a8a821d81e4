import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import annotation
from annotation.channels.label_studio.client import TOKEN_VARIABLE
from annotation.channels.label_studio.server import default_environment, local_token, program_in
from tests.annotation.channels.label_studio.gateway import free_port, make_certificate
from tests.annotation.channels.label_studio.people import BrowserUser
from tests.annotation.simulation import make_shelves


def require(is_present, reason):
    if not is_present:
        (pytest.fail if os.environ.get("SQG_REQUIRE_SERVER") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    require(chromium, "needs chromium on PATH")
    with sync_playwright() as playwright:
        # Nothing but our own server can be reached.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A project of two passages, of three turns each, whose server the tests share."""
    folder = tmp_path_factory.mktemp("host")
    dataset = make_shelves(
        folder / "dataset", 2, 3, filler=' 😀 It cost $5.\r\n<script>alert("x")</script> A label reads dusty.'
    )
    annotation.create_project(folder / "project", dataset, ["a1", "a2", "a3"])
    return folder / "project"


@pytest.fixture(scope="module")
def server(host):
    require(program_in(default_environment()).is_file(), "needs Label Studio: make label-studio")
    with annotation.serve(host, port=free_port()) as running:
        yield running


@pytest.fixture(scope="module")
def users(server, browser):
    return {name: BrowserUser(browser, server, f"{name}@example.com") for name in ("a1", "a2", "a3", "manager")}


@pytest.fixture
def token(server, host, monkeypatch):
    """Lets other projects use the server."""
    legacy = local_token(host, server.url)
    monkeypatch.setenv(TOKEN_VARIABLE, legacy)
    return legacy


@pytest.fixture
def certificate(tmp_path):
    require(shutil.which("openssl"), "needs openssl on PATH")
    return make_certificate(tmp_path)
