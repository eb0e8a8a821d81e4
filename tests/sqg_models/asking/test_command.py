import json

import jsonschema
import pytest
from click.testing import CliRunner

import sqg_models
from cli import sqg
from sqg_models.models import MODELS
from sqg_models.runs.run import Run
from tests.helpers import refusal, run
from tests.sqg_models.tiny import PASSAGES, tiny_model, tiny_settings
from tests.stored_formats import FOLDER

BEES = PASSAGES[0].passage


@pytest.fixture(scope="module")
def trained(tiny_dataset, tmp_path_factory):
    path = tmp_path_factory.mktemp("asking") / "run"
    settings = tiny_settings("copynet", epochs=120, validate_every=120)
    sqg_models.train(tiny_dataset, model="copynet", output=path, settings=settings)
    return path


def test_it_prints_the_conversation_in_the_order_given(trained):
    result = run(sqg, "ask", trained, "--answer", "bees", "--offsets", "33:46", "--answer=on fridays", stdin=BEES)
    assert result.stdout.splitlines() == [
        "Q1: What does Mira keep?",
        "A1: bees",
        "Q2: Where are the hives?",
        "A2: behind a barn",
        "Q3: When does she sell honey?",
        "A3: on Fridays",
    ]


def test_offsets_count_carriage_returns_but_no_byte_order_mark(trained, tmp_path):
    text = BEES.replace(". ", ".\r\n")
    file = tmp_path / "bees.txt"
    file.write_bytes(text.encode("utf-8-sig"))
    asked = json.loads(run(sqg, "ask", trained, file, "--json", "--count", 3).stdout)
    assert asked == json.loads(run(sqg, "ask", trained, "-", "--json", "--count", 3, stdin=file.read_bytes()).stdout)
    jsonschema.validate(asked, json.loads((FOLDER / "asked.schema.json").read_text()))
    assert len(asked["turns"]) == 3
    assert all(text[turn["start"] : turn["end"]] == turn["answer"] for turn in asked["turns"])


def test_it_says_what_was_dropped_or_not_found(trained):
    assert "dropped 0 of 1 " in run(sqg, "ask", trained, "--check", "--answer", "bees", stdin=BEES).stderr
    assert "of the 99 questions" in run(sqg, "ask", trained, "--count", 99, stdin=BEES).stderr


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_text_cannot_steer_the_terminal(trained, form):
    printed = run(sqg, "ask", trained, "--offsets", "0:12", *form, stdin="a\x1b]0;\x9b\u202e\rbees here").stdout
    assert "bees" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", [], "text.txt: The text is empty"),
        (b"caf\xe9 au lait", [], "text.txt is not UTF-8"),
        ("bees".encode("utf-16-le"), [], "text.txt has a zero byte"),
        (b"Mira keeps bees.", ["--answer", "beez"], "text.txt: The answer 'beez' is not in the text"),
        (b"bees", ["--offsets", "1-3"], "write START:END"),
        (b"bees", ["--answer", "bees", "--count", "2"], "--count says how many"),
        (b"bees", ["--set", "qa_reach=50"], "Add --check"),
        (b"bees", ["--set", "epochs=2"], "fixed once a run is trained"),
    ],
)
def test_bad_input_is_one_line(trained, tmp_path, content, options, message):
    (tmp_path / "text.txt").write_bytes(content)
    assert message in refusal(sqg, "ask", trained, tmp_path / "text.txt", *options)


def test_standard_input_must_be_utf8(trained):
    assert "Standard input is not UTF-8" in CliRunner().invoke(sqg, ["ask", str(trained)], input=b"caf\xe9 x").stderr


@pytest.mark.parametrize("name", MODELS)
def test_every_model_asks_about_text_without_sentences(name, tmp_path):
    Run.create(tmp_path / "run", name, tiny_model(name), "")
    text = " ".join(f"item{number}" for number in range(400))
    turns = sqg_models.Asker(tmp_path / "run", settings={"beam_size": 1}).ask(text, count=3).turns
    assert [turn.start * 3 // len(text) for turn in turns] == [0, 1, 2]
