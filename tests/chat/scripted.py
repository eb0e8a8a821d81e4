"""A chat server on loopback, whose replies a function writes."""

import json
from contextlib import contextmanager
from typing import NamedTuple

import httpx

from tests.annotation.channels.label_studio.gateway import gateway


class Asked(NamedTuple):
    """A request, as the server got it. `data` is the JSON of the last message."""

    headers: dict
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])


class ScriptedServer(NamedTuple):
    url: str
    requests: list


def completion(text, finish_reason="stop", **fields):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return httpx.Response(200, json={"object": "chat.completion", "choices": [choice], **fields})


def failure(status, message="", headers=None, **fields):
    return httpx.Response(status, json={"error": {"message": message, **fields}}, headers=headers)


def in_turn(*replies):
    """A script that gives these replies, and then the last for ever."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


@contextmanager
def scripted_server(script, certificate=None):
    """`script` turns each `Asked` into the reply's text, a dict to send as JSON text, or a whole `httpx.Response`."""
    requests = []

    def answer(request):
        if request.path != "/chat/completions":
            return failure(404, "Not Found")
        requests.append(asked := Asked(httpx.Headers(request.headers), json.loads(request.body)))
        reply = script(asked)
        if isinstance(reply, httpx.Response):
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply))

    with gateway(answer, certificate, prefix="/v1") as url:
        yield ScriptedServer(url, requests)
