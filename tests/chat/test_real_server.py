"""Every test against the real chat server is in this file, so that a test run starts only one. Replies are short."""

import pytest

import annotation
from sqg_data import demo
from sqg_data.chat.client import ChatClient, ChatOptions
from sqg_data.chat.prompts import Prompt, UnusableReplyError, estimate
from sqg_data.errors import SqgError
from tests.annotation.gold.crates import crate_rows
from tests.annotation.simulation import exported, make_shelves, vote_by_sheet, write_rows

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


def test_a_weak_model_fails_its_test_and_none_of_its_work_counts(real_server, tmp_path):
    project, gold = tmp_path / "project", tmp_path / "gold.csv"
    annotation.create_project(project, make_shelves(tmp_path / "dataset", 2), ["a1", "a2"])
    write_rows(gold, list(crate_rows(2, turns=3)))
    annotation.add_gold(project, gold)
    # A right answer takes 21 tokens.
    options = {"url": real_server.url, "turns": 1, "max_reply_tokens": 28, "timeout": 600, "concurrency": 1}
    tested = annotation.annotate_with_model(project, real_server.model, **options)
    assert tested.standing == "failed"
    assert tested.used.reply_tokens > 0
    assert annotation.annotate_with_model(project, real_server.model, **options).used.requests == 0
    vote_by_sheet(project)
    assert annotation.measure_agreement(project).models == []
    assert {each.decided_by.split()[0] for each in exported(project, include_unaudited=True).values()} == {"vote:a1+a2"}
