import json

import pytest

import cli
import sqg_models
from sqg_data.cache import cache_folder
from sqg_data.chat.prompts import UnusableReplyError
from sqg_data.errors import SqgError
from sqg_models.chat.prompts import prompt_for, question_in
from sqg_models.chat.settings import ChatSettings, chat_model_name
from tests.chat.scripted import completion, failure, scripted_server
from tests.helpers import make_dataset, make_passage, refusal, run

TEXT = "Mira keeps bees behind a barn. She sells the honey in Leeds."
ANSWERS = ["Mira", "bees", "Leeds"]


def about_the_answer(asked):
    return f"What has {len(asked.data['answer'])} letters?"


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    turns = [("A secret reference?", answer) for answer in ANSWERS]
    return make_dataset(tmp_path / "sqg-dataset", test=[make_passage(f"{TEXT} {n}.", turns, f"p{n}") for n in range(8)])


def questions_in(path):
    return [json.loads(line)["question"] for line in path.read_text().splitlines()]


def test_a_chat_model_is_a_baseline_that_reads_only_its_own_questions(dataset, tmp_path):
    with scripted_server(about_the_answer) as server:
        printed = run(cli.sqg, "generate", "api:org/tiny:1b", "--url", server.url)
    assert questions_in(tmp_path / "predictions.jsonl") == [f"What has {n} letters?" for n in (4, 4, 5)] * 8
    assert "about 24 requests" in printed.stderr
    assert "Used 24 requests" in printed.stderr
    assert {each.body["model"] for each in server.requests} == {"org/tiny:1b"}
    assert not any("secret" in str(each.body) or "Mira" in each.instructions for each in server.requests)
    last = server.requests[-1].data
    assert last["conversation"] == [{"question": "What has 4 letters?", "answer": each} for each in ANSWERS[:2]]
    assert (last["sentence"], last["answer"]) == ("She sells the honey in Leeds.", "Leeds")


@pytest.mark.parametrize("standalone", [False, True])
def test_sqg_ask_takes_a_chat_model_and_keeps_its_own_spans(standalone):
    options = ["--json", "--set=check_picks=false", *(f"--answer={answer}" for answer in ANSWERS)]
    with scripted_server(about_the_answer) as server:
        options += ["--url", server.url, *(["--standalone"] if standalone else [])]
        turns = json.loads(run(cli.sqg, "ask", "api:tiny", *options, stdin=TEXT).stdout)["turns"]
    assert [(turn["question"], TEXT[turn["start"] : turn["end"]]) for turn in turns] == [
        (f"What has {len(answer)} letters?", answer) for answer in ANSWERS
    ]
    assert {"conversation" in each.data for each in server.requests} == {not standalone}
    assert {"has not seen the passage" in each.instructions for each in server.requests} == {standalone}


def test_a_stopped_job_resumes_and_a_finished_one_is_forgotten(dataset, tmp_path):
    credit = 13

    def metered(asked):
        return about_the_answer(asked) if len(server.requests) <= credit else failure(402, "Out of credit")

    with scripted_server(metered) as server:
        arguments = ["generate", "api:tiny", "--url", server.url, "--set", "concurrency=1"]
        assert "Out of credit" in refusal(cli.sqg, *arguments)
        assert not (tmp_path / "predictions.jsonl").exists()
        (journal,) = cache_folder("chat").iterdir()
        journal.write_bytes(journal.read_bytes()[:-5])
        credit = 1000
        assert "Used 12 requests" in run(cli.sqg, *arguments).stderr
        resumed = questions_in(tmp_path / "predictions.jsonl")
        assert "Used 24 requests" in run(cli.sqg, *arguments).stderr
    assert resumed == questions_in(tmp_path / "predictions.jsonl")


def test_a_missing_question_is_empty_and_reported_and_a_useless_model_is_stopped(dataset, tmp_path):
    def stumped_by_bees(asked):
        return completion("What do", "length") if asked.data["answer"] == "bees" else "Who?"

    with scripted_server(stumped_by_bees) as server:
        printed = run(cli.sqg, "generate", "api:tiny", "--url", server.url)
    assert questions_in(tmp_path / "predictions.jsonl") == ["Who?", "", "Who?"] * 8
    assert "no question for 8 answers, because the reply was cut off" in printed.stderr
    assert server.requests[-1].data["conversation"] == [{"question": "Who?", "answer": "Mira"}]
    with scripted_server(lambda _: "I like bees.") as server:
        assert "20 answers in a row" in refusal(cli.sqg, "generate", "api:tiny", "--url", server.url)


def test_wrong_combinations_are_named_before_anything_is_sent(dataset, tmp_path):
    with scripted_server(about_the_answer) as server:
        url = ["--url", server.url]
        assert "needs the address of its server" in refusal(cli.sqg, "generate", "api:tiny")
        assert "model's name" in refusal(cli.sqg, "generate", "api:", *url)
        assert "Unknown setting 'beam_size'" in refusal(cli.sqg, "generate", "api:tiny", *url, "--set", "beam_size=2")
        with pytest.raises(SqgError, match="as api:MODEL"):
            sqg_models.Asker("builtin", settings={"url": server.url})
    assert not server.requests
    (tmp_path / "api:mine").mkdir()
    assert chat_model_name("api:mine") is None


@pytest.mark.parametrize(
    "reply",
    ["Who is {}?", "Question: Who is {}?", '**Q1:** "Who is {}?"', "Here is one:\n\n1. Who  is {}?\nAnswer: Tom"],
)
def test_a_question_is_found_in_its_wrapping(reply):
    assert question_in(reply.format('the "boss"')) == 'Who is the "boss"?'


@pytest.mark.parametrize("reply", ["Mira does.", "Who?\nWhere?", "???", "Who " * 100 + "?", "Who \x1b[2Jis it?"])
def test_anything_but_one_short_question_is_refused(reply):
    with pytest.raises(UnusableReplyError):
        question_in(reply)


@pytest.mark.parametrize("before", [0, 50, 5000, 10_000])
def test_a_prompt_does_not_grow_with_the_passage(before):
    passage = make_passage("so " * before + "bees" + " so" * (10_000 - before), [("", "bees")])
    data = prompt_for(passage, passage.turns[0], [], ChatSettings()).data
    assert len(data["passage"]) == 2400
    assert "bees" in data["sentence"]
    assert data["sentence"] in data["passage"]
