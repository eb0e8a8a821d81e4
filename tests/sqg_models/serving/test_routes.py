import json
import sys
from urllib.parse import urlsplit

import httpx
import pytest

import cli
from sqg_models.serving import guard
from tests.documents import PICTURE, as_pdf, lines
from tests.helpers import refusal
from tests.sqg_models.tiny import PASSAGES

BEES, STORM, _ = (passage.passage for passage in PASSAGES)
TURN = {"question": "What does Mira keep?", "answer": "bees", "start": 11, "end": 15}


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        yield client


def test_from_a_document_to_a_download(client):
    pdf = as_pdf(lines(STORM), lines(BEES))
    (passage,) = client.post("api/read?name=a.pdf&pages=2", content=pdf).json()["passages"]
    assert passage == {"document": "a.pdf", "page": 2, "passage": BEES}
    given = client.post("api/ask", json={"text": BEES, "answers": ["bees", [33, 46]]}).json()
    assert given["turns"][0] == TURN
    assert given["turns"][1]["answer"] == "behind a barn"
    assert len(client.post("api/ask", json={"text": BEES, "count": 2}).json()["turns"]) == 2
    for format in client.get("api/about").json()["formats"]:
        exported = client.post("api/export", json={"format": format, "passages": [passage | given]})
        assert TURN["question"] in exported.text
        assert exported.headers["content-disposition"].startswith("attachment")


def exporting(**turn):
    return {"format": "csv", "passages": [{"document": "a", "page": None, "passage": BEES, "turns": [TURN | turn]}]}


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("read?name=a.pdf", as_pdf(PICTURE), "a.pdf has pictures but no text"),
        ("read?pages=x", b"Mira keeps bees.", "not a range of pages"),
        ("ask", {"text": BEES, "answers": ["wasps"]}, "'wasps' is not in the text"),
        ("ask", {"text": BEES, "answers": [[5, 500]]}, "not a span"),
        ("ask", {"text": "a" * 100_001}, "text: "),
        ("ask", {"text": "a \ud800"}, "text"),
        ("ask", {"text": BEES, "run": "/elsewhere"}, "run: Extra"),
        ("ask", {"text": BEES, "standalone": True}, "has no standalone questions"),
        ("ask", b"{", "Send a JSON object"),
        ("ask", b"[" * 100_000, "parsing the body"),
        ("export", exporting(start=10), "an answer is not the passage's text"),
        ("export", exporting(answer=BEES, start=0, end=500), "an answer is not the passage's text"),
        ("export", exporting() | {"format": "dataset"}, "no format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_requests_are_answered_in_one_line(client, route, body, message):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = client.post(f"api/{route}", content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == 400
    assert message in response.json()["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "localhost.example.org", "Origin": "http://localhost.example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_other_origins_and_host_names_are_refused(client, headers):
    assert client.get("", headers=headers).status_code == 403
    assert client.post("api/ask", json={"text": BEES}, headers=headers).status_code == 403


def test_size_is_limited_before_anything_is_read(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_REQUEST_BYTES", len(BEES))
    assert client.post("api/read", content=BEES).status_code == 200
    assert client.post("api/read", content=f"{BEES} ").status_code == 413
    assert client.post("api/read", content=iter([BEES.encode()])).status_code == 411


def test_a_missing_reader_is_named(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    response = client.post("api/read?name=a.pdf", content=as_pdf(lines(BEES)))
    assert "Reading a.pdf needs the 'documents' extra" in response.json()["error"]


def test_only_the_page_is_served(client):
    assert "default-src 'none'" in client.get("").headers["content-security-policy"]
    assert {client.get(path).status_code for path in ("docs", "openapi.json", "%2e%2e/routes.py")} == {404}


def test_a_port_that_is_taken(address):
    assert urlsplit(address).hostname == "127.0.0.1"
    assert "Name another with --port" in refusal(cli.sqg, "serve", "--port", urlsplit(address).port)
