"""Every test against the real chat server is in this file, so that a test run starts only one. Replies are short."""

import pytest

from sqg_data import demo
from sqg_data.chat.client import ChatClient, ChatOptions
from sqg_data.chat.prompts import Prompt, UnusableReplyError, estimate
from sqg_data.errors import SqgError

TEXT = (demo.TRAIN.parent / "lighthouse.txt").read_text(encoding="utf-8")[:600]


def test_a_cut_off_reply_is_not_used_and_its_tokens_are_as_estimated(real_server):
    client = ChatClient(real_server.url, real_server.model, ChatOptions(max_reply_tokens=2, timeout=600))
    prompt = Prompt("Retell the passage.", {"passage": TEXT}, str, 2)
    (reply,) = client.ask([prompt])
    assert isinstance(reply, UnusableReplyError)
    assert "cut off" in str(reply)
    assert (client.usage.requests, client.usage.reply_tokens) == (2, 4)
    assert estimate([prompt, prompt]).prompt_tokens == pytest.approx(client.usage.prompt_tokens, rel=0.25)


def test_an_unknown_model_gets_the_servers_own_explanation(real_server):
    with pytest.raises(SqgError, match=r"pinned to 'smol'.*Check the model's name"):
        list(ChatClient(real_server.url, "other").ask([Prompt("Greet.", {}, str, 2)]))
