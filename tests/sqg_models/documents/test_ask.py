"""`sqg ask` on documents. The model is tiny, so what is tested is the answers, and all around the questions."""

import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

import cli
import sqg_data
import sqg_models
from sqg_models.documents import batches
from sqg_models.runs import builtins
from tests.documents import LOCK, PICTURE, as_pdf, lines
from tests.helpers import CASES, refusal, run
from tests.sqg_models.memorising import memorising_run
from tests.sqg_models.tiny import PASSAGES, set_options, tiny_settings
from tests.sqg_models.training.test_processes import in_two_processes
from tests.stored_formats import FOLDER

BEES, STORM, DOG = (passage.passage for passage in PASSAGES)
LIGHTHOUSE = (Path(sqg_data.__file__).parent / "demo/lighthouse.txt").read_text()


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """The run, from a working folder that has `docs`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "cache"))
    Path("docs").mkdir()
    Path("docs/bees.md").write_text(f"# Bees\n\n{BEES}")
    Path("docs/town.pdf").write_bytes(as_pdf(lines(STORM), lines(DOG)))
    return memorising_run()


def ask(*arguments):
    return CliRunner().invoke(cli.sqg, ["ask", *map(str, arguments)], catch_exceptions=False)


def records(printed):
    return [json.loads(line) for line in printed.splitlines()]


def answers(printed):
    return [turn["answer"] for record in records(printed) for turn in record["turns"]]


@pytest.mark.parametrize(
    ("case", "prose", "answer"),
    [
        ("drops-letters.txt", "Łukasz Świątek opened a bakery in Łódź in 2019.", "Łukasz Świątek"),
        (
            "pdf-hyphens.txt",
            "The mill was built in 1911 by Margaret Hale, who had taught in Birmingham. "
            "It was enlarged because the town was growing quickly.",
            "Margaret Hale",
        ),
        ("markup.md", "The pump was designed by Mara Lind in Oxford.", "Mara Lind"),
        ("struck-text.html", "The fair opens on 10 June 2021. It is run by Ida Brandt.", "10 June 2021"),
        (
            "pdf-columns.pdf",
            "The mill at Norhaven was built in 1832 by Ida Brandt, who ran it for forty years.\n\n"
            "The ferry to Skarra leaves the north pier at seven and carries twelve cars.",
            "Ida Brandt",
        ),
        ("reference-list.md", "The tide at Norhaven rises four metres.", "four metres"),
    ],
    ids=lambda value: value[:16],
)
def test_answers_come_from_whole_words_of_prose(trained, case, prose, answer):
    result = run(cli.sqg, "ask", trained, CASES / f"ask-{case}", "--format", "jsonl", "--count", 20)
    assert [record["passage"] for record in records(result.stdout)] == [prose]
    assert any(answer in found for found in answers(result.stdout))
    assert "of the 20 questions asked for" in result.stderr


@pytest.mark.parametrize(("case", "reason"), [("not-english", "is not in English"), ("glyph-numbers", "unreadable")])
def test_text_that_cannot_be_read_is_said_to_be_so(trained, case, reason):
    assert reason in refusal(cli.sqg, "ask", trained, CASES / f"ask-{case}.txt", "--prose")
    assert reason in ask(trained, CASES / f"ask-{case}.txt").stderr  # the released form only warns


def test_the_released_form_warns_of_broken_words(trained):
    assert "hyphenated across lines" in run(cli.sqg, "ask", trained, CASES / "ask-pdf-hyphens.txt").stderr
    assert run(cli.sqg, "ask", trained, stdin=LIGHTHOUSE).stderr.count("Warning") == 0


def test_a_folder_as_json_lines_and_as_json(trained):
    printed = records(run(cli.sqg, "ask", trained, "docs", "--format", "jsonl").stdout)
    places = [("docs/bees.md", None, BEES), ("docs/town.pdf", 1, STORM), ("docs/town.pdf", 2, DOG)]
    assert [(each["document"], each["page"], each["passage"]) for each in printed] == places
    for each in printed:
        jsonschema.validate(each, json.loads((FOLDER / "asked-passage.schema.json").read_text()))
        assert each["turns"]
        assert all(turn["answer"] == each["passage"][turn["start"] : turn["end"]] for turn in each["turns"])
    assert json.loads(run(cli.sqg, "ask", trained, "docs", "--json").stdout)["passages"] == printed
    assert not list(Path("cache/asking").iterdir())


def test_what_cannot_be_read_is_named_and_the_rest_go_on(trained):
    Path("docs/a-scan.pdf").write_bytes(as_pdf(PICTURE))
    Path("docs/locked.pdf").write_bytes(as_pdf(lines(BEES), trailer=LOCK))
    Path("docs/torn.docx").write_bytes(b"PK\x03\x04")
    result = ask(trained, "docs", "-o", "out.json")
    assert result.exit_code == 3
    for said in ("a-scan.pdf has pictures", "locked.pdf is locked", "torn.docx is damaged", "Skipped 3 of 5"):
        assert said in result.stderr
    written = json.loads(Path("out.json").read_text())
    assert (len(written["passages"]), len(written["skipped"])) == (3, 3)
    assert "None of the 2" in refusal(cli.sqg, "ask", trained, "docs/a-scan.pdf", "docs/locked.pdf", "-o", "out.json")
    assert json.loads(Path("out.json").read_text()) == written


def test_what_may_not_be_read_is_skipped_also_for_a_dataset(trained, monkeypatch):
    """Permissions are simulated, since they do not hold for root."""
    Path("docs/closed").mkdir()
    Path("docs/closed.txt").write_text(BEES)

    def denying(method):
        def denied(path, *given, **named):
            if path.stem == "closed":
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return method(path, *given, **named)

        return denied

    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).stem != "closed")
    for method in ("open", "iterdir"):
        monkeypatch.setattr(Path, method, denying(getattr(Path, method)))
    result = ask(trained, "docs", "--format", "dataset")
    assert (result.exit_code, result.stderr.count("may not be read")) == (3, 2)
    assert [file.name for file in sqg_data.Dataset("sqg-dataset").manifest.inputs] == ["bees.md", "town.pdf"]


def test_a_suffix_that_names_no_format_is_warned_of(trained):
    assert "quiz.docx will hold plain text" in run(cli.sqg, "ask", trained, "docs/bees.md", "-o", "quiz.docx").stderr
    assert "Warning" not in run(cli.sqg, "ask", trained, "docs/bees.md", "-o", "quiz.txt").stderr


@pytest.mark.parametrize(("value", "shows_passages"), [("True", False), ("yes", False), ("false", True)])
def test_a_standalone_quiz_has_no_passages_however_that_is_spelled(trained, monkeypatch, value, shows_passages):
    monkeypatch.setattr("sqg_models.documents.model.Model.load", lambda model: sqg_models.Asker(trained))
    quiz = run(cli.sqg, "ask", trained, "docs/bees.md", "--format", "quiz", "--set", f"standalone={value}").stdout
    assert (BEES in quiz) == shows_passages


def test_a_range_of_pages_and_given_answers(trained):
    printed = run(cli.sqg, "ask", trained, "docs/town.pdf", "--pages", "2", "--answer", "a baker").stdout
    assert printed.splitlines() == ["[Page 2]", "Q1: Who found the dog?", "A1: A baker"]


@pytest.mark.parametrize("count", [1, 4, 11, 20])
def test_the_count_is_a_total_which_other_passages_make_up(trained, monkeypatch, count):
    monkeypatch.setattr(batches, "CHARACTERS_AT_ONCE", 700)
    for number, text in enumerate([LIGHTHOUSE, "It is so. " * 40, LIGHTHOUSE, LIGHTHOUSE]):
        Path(f"{number}.txt").write_text(text)
    report = sqg_models.ask(sorted(Path().glob("*.txt")), run=trained, count=count)
    counts = [len(passage.turns) for passage in report.passages]
    assert report.questions == sum(counts) == count
    assert max(counts) <= count // 2 + 1


def test_chat_csv_and_quiz_keep_text_as_text(trained):
    Path("=sum.txt").write_text("Mira keeps bees & calls them <Queen Bees>, as we do.")
    asking = ["ask", trained, "=sum.txt", "docs/town.pdf", "--count", 6, "-o"]
    for name in ("a.jsonl", "a.chat.jsonl", "a.csv", "a.html"):
        assert "Wrote 6 questions about" in run(cli.sqg, *asking, name).stdout
    passages = records(Path("a.jsonl").read_text())
    turns = [(turn["question"], turn["answer"]) for each in passages for turn in each["turns"]]

    chats = [each["messages"] for each in records(Path("a.chat.jsonl").read_text())]
    assert [message["role"] for message in chats[0][:3]] == ["system", "user", "assistant"]
    assert chats[0][0]["content"].endswith(passages[0]["passage"])
    assert [message["content"] for chat in chats for message in chat[1:]] == [text for turn in turns for text in turn]

    rows = list(csv.DictReader(Path("a.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["question"], row["answer"]) for row in rows] == turns
    assert (rows[0]["document"], rows[-1]["page"]) == ("'=sum.txt", "2")

    quiz, key = Path("a.html").read_text().split("Answer key")
    assert "&amp; calls them &lt;Queen Bees&gt;" in quiz
    assert quiz.count("<li>") == key.count("<li>") == 6
    assert f"<li>{turns[-1][1]} " in key


def test_a_dataset_is_taken_like_any_other(trained):
    run(cli.sqg, "ask", trained, "docs", "--format", "dataset")
    dataset = sqg_data.Dataset("sqg-dataset")
    assert sqg_data.validate("sqg-dataset") == []
    assert [passage.id for passage in dataset.passages("test")] == ["docs/town.pdf:p2:2"]
    assert {decision.decided_by for decision in dataset.decisions()} == {"model:run"}
    run(cli.sqg, "train", "--model", "copynet", *set_options(tiny_settings("copynet", epochs=1)))
    run(cli.sqg_data, "project", "create", "--annotators", "a,b,c")
    shutil.rmtree("sqg-project")
    run(cli.sqg_data, "audit", "sqg-dataset", "--via", "csv")
    assert "Mira" in "".join(sheet.read_text() for sheet in Path().glob("*/sheets/*.csv"))


def test_the_json_of_one_text_has_offsets_into_the_file_though_its_prose_is_asked_about(trained):
    text = "Margaret Hale\r\n\r\nThe ﬁrst mill [3] cost $500 in 1911. It was sold to Mar-\r\ngaret Hale for 40% more."
    Path("a.txt").write_bytes(text.encode())
    turns = json.loads(run(cli.sqg, "ask", trained, "a.txt", "--prose", "--json", "--count", 9).stdout)["turns"]
    assert all(turn["answer"] == text[turn["start"] : turn["end"]] for turn in turns)
    in_prose = answers(run(cli.sqg, "ask", trained, "a.txt", "--format", "jsonl", "--count", 9).stdout)
    assert [turn["answer"].replace("-\r\n", "").replace("ﬁ", "fi") for turn in turns] == in_prose
    assert {"$500", "Mar-\r\ngaret Hale"} <= {turn["answer"] for turn in turns}


def test_the_run_is_the_builtin_unless_the_first_argument_names_one(trained, monkeypatch):
    monkeypatch.setattr(builtins, "BUILTINS", ("builtin",))
    monkeypatch.setattr(builtins, "SHIPPED", shutil.copytree(trained, Path("shipped/builtin").absolute()).parent)
    loaded = []
    monkeypatch.setattr("sqg_models.documents.model.Model.load", lambda model: loaded.append(model) or asker)
    asker = sqg_models.Asker(trained)
    by_default = run(cli.sqg, "ask", "docs", "--standalone").stdout
    assert by_default.startswith("[docs/bees.md]\nQ1: ")
    assert run(cli.sqg, "ask", "builtin", "docs/bees.md", "docs/town.pdf").stdout == by_default
    assert run(cli.sqg, "ask", stdin=f"Bees\n\n{BEES}").stdout in by_default
    run(cli.sqg, "ask", "api:a/b", "docs", "--url", "http://127.0.0.1:1/v1")
    assert [(str(model.run), model.settings) for model in loaded] == [
        ("builtin", {"standalone": True}),
        ("builtin", {}),
        ("builtin", {}),
        ("api:a/b", {"url": "http://127.0.0.1:1/v1"}),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("docs absent.pdf", "absent.pdf: no such file"),
        ("docs --answer bees", "for one document"),
        ("docs/town.pdf --offsets 1:5", "Give words"),
        ("docs/town.pdf --verbatim", "town.pdf is not a text file"),
        ("docs --standalone", "copynet, which has no standalone questions"),
        ("docs --pages 0", "not a range of pages"),
        ("docs --json --format csv", "--json is short for"),
        ("docs -o docs/bees.md", "is an input of this command"),
        ("docs --format dataset -o docs", "is not empty"),
    ],
)
def test_refusals(trained, options, message):
    assert message in refusal(cli.sqg, "ask", trained, *options.split())


def test_a_first_argument_that_does_not_exist_is_refused_before_anything_loads():
    code = "import atexit, sys, cli; atexit.register(lambda: print('torch' in sys.modules)); cli.sqg()"
    result = subprocess.run([sys.executable, "-c", code, "ask", "sqg-rnu", __file__], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "False\n")
    assert "sqg-rnu does not exist" in result.stderr


KILLED_AT_THE_THIRD_BATCH = """
import os, signal, cli, sqg_models
from sqg_models.documents import batches
batches.CHARACTERS_AT_ONCE, lives, ask_each = 1, [1, 1], sqg_models.Asker.ask_each
def mortal(*arguments):
    return ask_each(*arguments) if lives and lives.pop() else os.kill(os.getpid(), signal.SIGKILL)
sqg_models.Asker.ask_each = mortal
cli.sqg()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_job_has_streamed_its_start_and_resumes_with_the_rest(trained, monkeypatch):
    command = ["ask", str(trained), "docs", "--format", "jsonl", "--count", "6"]
    environment = os.environ | {"PYTHONPATH": str(Path(cli.__file__).parent)}
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AT_THE_THIRD_BATCH, *command], capture_output=True, text=True, env=environment
    )
    assert (killed.returncode, len(records(killed.stdout))) == (-signal.SIGKILL, 2), killed.stderr

    run(cli.sqg, "ask", trained, "docs/bees.md", *command[3:])  # another job, which must leave this one's work alone

    asked, ask_each = [], sqg_models.Asker.ask_each
    monkeypatch.setattr(batches, "CHARACTERS_AT_ONCE", 1)
    monkeypatch.setattr(sqg_models.Asker, "ask_each", lambda *given: asked.extend(given[1]) or ask_each(*given))
    resumed = run(cli.sqg, *command)
    assert asked == [DOG]
    assert "Resuming" in resumed.stderr
    assert resumed.stdout.startswith(killed.stdout)
    assert resumed.stdout == run(cli.sqg, *command).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_write_what_one_does(trained):
    for number in range(5):
        Path(f"docs/{number}.txt").write_text(f"{LIGHTHOUSE.replace('1952', f'195{number}')}\n" * 9)
    command = ["ask", str(trained), "docs", "--format", "jsonl"]
    assert records(in_two_processes(command)) == records(run(cli.sqg, *command).stdout)
