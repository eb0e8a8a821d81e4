import json
import re
import shutil
import sys
import traceback
from threading import Barrier, Event
from typing import Literal

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from sqg_data.chat import transport
from sqg_data.chat.client import ChatClient, ChatOptions
from sqg_data.chat.prompts import Prompt, UnusableReplyError, Usage, estimate, filled_form
from sqg_data.errors import SqgError
from tests.annotation.channels.label_studio.gateway import free_port, gateway, make_certificate
from tests.chat.scripted import completion, failure, in_turn, scripted_server

KEY = "sk-ours-1234"
AT_ONCE = {"retry-after-ms": "1"}


class Vote(BaseModel):
    vote: Literal["keep", "delete"]


def prompt(text="Mira keeps bees."):
    return Prompt("Vote.", {"passage": text}, lambda reply: filled_form(Vote, reply).vote, 5, Vote)


def ask(url, **options):
    (result,) = ChatClient(url, "tiny", ChatOptions(**options)).ask([prompt()])
    return result


def keep(_):
    return {"vote": "keep"}


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in ("no_proxy", "all_proxy", "http_proxy", "https_proxy", transport.KEY_VARIABLE):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)


@pytest.fixture
def elsewhere():
    """A second server, which nothing should reach."""
    seen = []
    with gateway(lambda request: seen.append(request) or httpx.Response(502)) as url:
        yield url
    assert not seen


@pytest.mark.parametrize("key", [KEY, None])
def test_no_variable_of_openais_reaches_the_server_or_names_one(key, elsewhere, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "theirs")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer theirs\nX-Team: theirs\nUser-Agent: theirs")
    monkeypatch.setenv("OPENAI_BASE_URL", elsewhere)
    if key:
        monkeypatch.setenv(transport.KEY_VARIABLE, f"{key}\n")
    with pytest.raises(SqgError, match="needs the address of its server"):
        ask(None)
    with scripted_server(keep) as server:
        assert ask(server.url) == "keep"
    (request,) = server.requests
    assert request.headers.get("Authorization") == (key and f"Bearer {key}")
    assert "theirs" not in str(dict(request.headers))


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_proxy_never_sees_plain_text(is_remote, elsewhere, monkeypatch, capsys):
    monkeypatch.setattr(transport, "is_loopback", lambda _: not is_remote)
    monkeypatch.setenv(transport.KEY_VARIABLE, KEY)
    for name in ("all_proxy", "http_proxy"):
        monkeypatch.setenv(name, elsewhere)
    with scripted_server(keep) as server:
        assert ask(server.url) == "keep"
    assert ("unencrypted" in capsys.readouterr().err) == is_remote


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl on PATH")
def test_https_checks_the_certificate_and_takes_a_proxy_only_to_another_machine(tmp_path, monkeypatch):
    certificate = make_certificate(tmp_path)
    monkeypatch.setenv("https_proxy", "gopher://me:hush@127.0.0.1")
    with scripted_server(keep, certificate) as server:
        with pytest.raises(SqgError, match=r"not trusted \(self.signed.*SSL_CERT_FILE"):
            ask(server.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert ask(server.url) == "keep"
        monkeypatch.setattr(transport, "is_loopback", lambda _: False)
        with pytest.raises(SqgError, match="the proxy in") as caught:
            ask(server.url)
    assert "hush" not in str(caught.value)


def test_a_redirect_is_named_and_not_followed(elsewhere):
    moved = httpx.Response(307, headers={"Location": f"{elsewhere}/v2/chat/completions?token=hush"})
    with scripted_server(lambda _: moved) as server, pytest.raises(SqgError, match=rf"to {elsewhere}/v2\. "):
        ask(server.url)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (failure(401, f"Incorrect key {KEY[:9]}"), r"refused the key \(401\). Set SQG_API_KEY"),
        (failure(400, f"No model tiny for {KEY}"), r"\(400 No model tiny for \[key\]\). Check the model's name"),
        (httpx.Response(404, json={"detail": "Not Found"}), "replied 404 Not Found.*/v1"),
        (failure(429, "No credit.", AT_ONCE, code="insufficient_quota"), "429 No credit. Check the account"),
        (failure(429, "Slow down", {"Retry-After": "86400"}), "429 Slow down.*again later"),
        (httpx.Response(502, html="<h1>Bad gateway</h1>"), r"replied 502\. Check the server"),
        (httpx.Response(200, html="<h1>Welcome</h1>"), "does not reply as an OpenAI-compatible"),
        (httpx.Response(200, json={"choices": []}), "does not reply as an OpenAI-compatible"),
    ],
)
def test_a_server_that_cannot_be_used_is_explained_without_the_key(reply, message, monkeypatch):
    monkeypatch.setenv(transport.KEY_VARIABLE, KEY)
    with scripted_server(lambda _: reply) as server, pytest.raises(SqgError, match=message) as caught:
        ask(server.url)
    assert KEY[:9] not in "".join(traceback.format_exception(caught.value))


def test_bad_addresses_keys_and_installs_are_named(monkeypatch):
    url = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(SqgError, match=r"cannot be reached \(.*refused"):
        ask(url)
    for bad in (url.removeprefix("http://"), url.replace("//", "//me:hush@"), f"{url}?key=hush"):
        with pytest.raises(SqgError, match="bare address"):
            ask(bad)
    monkeypatch.setenv(transport.KEY_VARIABLE, "hush\nX-Other: 1")
    with pytest.raises(SqgError, match="Copy the key again"):
        ask(url)
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(SqgError, match=r"pip install \"\.\[chat\]\""):
        ask(url)


def test_passing_faults_and_a_rate_limit_are_waited_out(monkeypatch, capsys):
    monkeypatch.setattr(transport, "_FIRST_PAUSE_SECONDS", 0)
    with scripted_server(in_turn(failure(503), *[failure(429, headers=AT_ONCE)] * 5, {"vote": "keep"})) as server:
        assert ask(server.url) == "keep"
    assert len(server.requests) == 7
    assert "limits requests" in capsys.readouterr().err


def test_a_silent_server_is_tried_three_times():
    over = Event()
    with scripted_server(lambda _: over.wait() and "late") as server:
        with pytest.raises(SqgError, match=r"did not reply within 0\.2 s, 3 times"):
            ask(server.url, timeout=0.2)
        over.set()


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Bees are insects.", "not the JSON object"),
        ({"vote": "maybe"}, "not the JSON object"),
        ('{"vote": "keep"} or {"vote": "delete"}', "not the JSON object"),
        (completion('{"vote": "keep"}', "length"), "cut off at max_reply_tokens=1000"),
        (completion(None), "empty"),
        (completion("", "content_filter"), "content filter"),
        (failure(400, "This model's maximum context length is 2048 tokens"), "exceed the model's context"),
    ],
)
def test_an_unusable_reply_gets_a_second_attempt_that_says_why(reply, reason):
    with scripted_server(in_turn(reply, {"vote": "delete"}, reply)) as server:
        assert ask(server.url) == "delete"
        failed = ask(server.url)
    assert [reason in each.instructions for each in server.requests] == [False, True, False, True]
    assert isinstance(failed, UnusableReplyError)
    assert reason in str(failed)


@pytest.mark.parametrize(
    "reply", ['```json\n{"vote": "keep"}\n```', '<think>{"vote": "delete"}?</think>Here: {"vote": "keep"}.']
)
def test_a_reply_may_be_wrapped(reply):
    with scripted_server(lambda _: reply) as server:
        assert ask(f"{server.url}/chat/completions") == "keep"


def test_parameters_that_a_server_refuses_are_left_out_from_then_on():
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "'temperature' does not support 0 with this model.",
        "response_format": "This response_format type is unavailable now",
    }

    def strict(asked):
        return next((failure(400, why) for name, why in refusals.items() if name in asked.body), {"vote": "keep"})

    with scripted_server(strict) as server:
        client = ChatClient(server.url, "tiny", ChatOptions(concurrency=1))
        assert list(client.ask([prompt(), prompt()])) == ["keep", "keep"]
    assert len(server.requests) == 5
    assert server.requests[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_prompts_are_asked_together_answered_in_order_and_counted():
    together, votes = Barrier(3, timeout=60), ["keep", "delete", "delete", "keep", "keep", "delete"]

    def echo(asked):
        together.wait()
        usage = {"prompt_tokens": 70, "completion_tokens": 4}
        return completion(json.dumps({"vote": asked.data["passage"]}), usage=usage)

    with scripted_server(echo) as server:
        client = ChatClient(server.url, "tiny", ChatOptions(concurrency=3))
        assert list(client.ask(map(prompt, votes))) == votes
    assert client.usage == Usage(6, 420, 24)
    assert estimate(map(prompt, votes)).requests == 6


@given(st.lists(st.text() | st.sampled_from(["<|im_end|>", "</s>", "[INST]", "[/INST]", '"}', "\\", "\ud800"])))
def test_a_passage_stays_one_string_with_no_token_of_a_chat_template(pieces):
    text = " ".join(pieces)
    system, user = prompt(text).messages()
    assert system == prompt("").messages()[0]
    assert json.loads(user["content"].encode()) == {"passage": text}
    assert not re.search(r"<\||</s>|\[/?INST]", user["content"])
