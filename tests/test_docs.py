"""The manual's examples run, a page at a time, in a folder with the files that a reader would have."""

import json
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import cli
import sqg_data
import sqg_models
from sqg_data import demo
from sqg_models import experiment
from sqg_models.training import launch
from tests.helpers import run
from tests.sqg_models.tiny import tiny_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GROUPS = {"sqg": cli.sqg, "sqg-data": cli.sqg_data}
TEXT = "Port Ellen lies on the island of Islay, by a wide bay. Its lighthouse was built in 1832."
# An example that makes one of these folders starts without it.
MAKES = {r"(sqg |\.)train\b": "sqg-run", r"ratings create|create_ratings": "sqg-ratings"}


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """Also makes the examples quick: tiny models that take two steps, the demo for CoQA, and no Java for METEOR."""
    real_settings = launch.new_settings

    def quick_settings(name, parent, chosen):
        quick = tiny_settings(name, max_steps=2, beam_size=1, max_question_length=4, select_by="loss")
        return real_settings(name, parent, {**chosen, **quick})

    folder = tmp_path_factory.mktemp("reader")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launch, "new_settings", quick_settings)
        patch.setattr(experiment, "new_settings", quick_settings)
        patch.setattr("sqg_data.sources.coqa.builder.official_coqa", lambda: (demo.TRAIN, demo.TEST))
        patch.setenv("PATH", "")
        patch.delenv("JAVA_HOME", raising=False)
        patch.setenv("SQG_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.chdir(folder)
        write_readers_files(folder)
        yield folder


def write_readers_files(folder):
    sqg_data.build_from_coqa(demo=True)
    for dataset in ("squad-dataset", "squad-sentences"):
        shutil.copytree("sqg-dataset", dataset)
    for run_folder in ("sqg-run", "nqg-run"):
        sqg_models.train(model="nqg++", output=run_folder)
    for copy in ("ignd-run", "graph2seq-run"):
        shutil.copytree("nqg-run", copy)
    for predictions in ("predictions.jsonl", "dual-graph.jsonl", "copynet.jsonl"):
        sqg_models.generate("sqg-run", output=predictions)

    question = {"id": "1", "question": "Where?", "answers": [{"text": "Port Ellen", "answer_start": 0}]}
    files = {
        "passage.txt": TEXT,
        "turns.csv": f'passage,question,answer\n"{TEXT}",When was it built?,1832\n',
        "dev-v1.1.json": json.dumps(
            {"data": [{"title": "Islay", "paragraphs": [{"context": TEXT, "qas": [question]}]}]}
        ),
        "dev.txt.shuffle.test.source.txt": "port ellen lies on the island\n",
        "dev.txt.shuffle.test.target.txt": "what lies there ?\n",
        "dev.txt.shuffle.test.bio": "B I O O O O\n",
    }
    files["train-v1.1.json"] = files["dev-v1.1.json"].replace(TEXT, "Port Ellen has a ferry, which sails twice a day.")
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    shutil.copytree(ROOT / "benchmarks/experiments", folder / "benchmarks/experiments")


def run_shell_example(code):
    """Runs our own two commands. Lines for make, pip, benchmarks and several GPUs are beyond a test."""
    for line in code.splitlines():
        for command in line.split(" && "):
            words, stdin = shlex.split(command, comments=True), None
            if words[:1] == ["cat"]:
                stdin, words = Path(words[1]).read_text(encoding="utf-8"), words[3:]
            if words and words[0] in GROUPS:
                run(GROUPS[words[0]], *words[1:], stdin=stdin)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, readers_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(readers_folder, tmp_path / "reader"))
    for language, code in examples(page):
        for pattern, made in MAKES.items():
            if re.search(pattern, code):
                shutil.rmtree(made, ignore_errors=True)
        if language == "sh":
            run_shell_example(code)
        else:
            exec(code, {"text": TEXT})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("package", ["sqg_data", "annotation", "sqg_models"])
def test_every_public_name_exists_and_is_listed(package):
    module, listed = import_module(package), (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
    assert all(callable(getattr(module, name)) for name in module.__all__)
    assert [name for name in module.__all__ if not re.search(rf"[`.]{name}`", listed)] == []
