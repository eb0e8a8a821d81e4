"""The examples in the manual and in public docstrings run, and what the manual names exists.

In a page, blocks marked `sh` and `python` are run, and the lines of a block marked `text` must be in what the block
before it printed. At a comment that starts with "By hand:", simulated people fill in their sheets. Blocks marked
`console` need a server, a GPU or data that does not ship, and are not run. A block whose first line is a comment with a
file's name is saved as that file.
"""

import csv
import doctest
import inspect
import json
import re
import shlex
import shutil
from decimal import Decimal
from importlib import import_module
from pathlib import Path

import pytest

import cli
import sqg_data
import sqg_models
from sqg_data import demo
from sqg_models.training import launch
from tests.annotation.simulation import fill
from tests.helpers import run
from tests.sqg_models.tiny import tiny_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PACKAGES = ["sqg_data", "annotation", "sqg_models"]
GROUPS = {"sqg": cli.sqg, "sqg-data": cli.sqg_data}
SAVED_AS = re.compile(r"^# ([\w-]+\.(?:py|yaml))$", re.MULTILINE)
TEXT = "Port Ellen lies on the island of Islay, by a wide bay. Its lighthouse was built in 1832."


def name_of(page):
    return str(page.relative_to(ROOT))


def is_base_class(kind):
    return inspect.isabstract(kind) or issubclass(kind, sqg_models.Settings)


def public_objects():
    """Every exported function and class, and the public methods that those classes define, by name.

    A base class's methods are for a user to write, not to call, and the manual has their example.
    """
    for package in map(import_module, PACKAGES):
        for name in package.__all__:
            exported = getattr(package, name)
            yield f"{package.__name__}.{name}", exported
            has_methods = inspect.isclass(exported) and not is_base_class(exported)
            for attribute, method in vars(exported).items() if has_methods else ():
                if inspect.isfunction(method) and not attribute.startswith("_"):
                    yield f"{package.__name__}.{name}.{attribute}", method


PUBLIC = dict(public_objects())


def blocks(page):
    return re.findall(
        r"^```(sh|python|text|yaml)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture(scope="module")
def quick_examples(tmp_path_factory):
    """Tiny models that take two steps, the demo for CoQA, and no Java for METEOR."""
    real_settings = launch.new_settings

    def quick_settings(name, parent, chosen):
        quick = tiny_settings(name, max_steps=2, beam_size=1, max_question_length=4, select_by="loss")
        return real_settings(name, parent, {**chosen, **quick})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launch, "new_settings", quick_settings)
        patch.setattr("sqg_models.models.plugins._registered", {})
        patch.setattr("sqg_data.sources.coqa.builder.official_coqa", lambda: (demo.TRAIN, demo.TEST))
        patch.setenv("PATH", "")
        patch.delenv("JAVA_HOME", raising=False)
        patch.setenv("SQG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def fresh_clone(quick_examples, tmp_path, monkeypatch):
    """Works where a new reader does: beside the demo's text and one of their own."""
    (tmp_path / "sqg_data/demo").mkdir(parents=True)
    for name in ("lighthouse.txt", "tide-mill.md"):
        shutil.copy(ROOT / "sqg_data/demo" / name, tmp_path / "sqg_data/demo")
    (tmp_path / "passage.txt").write_text(TEXT, encoding="utf-8")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def readers_files(quick_examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_sources()
        sqg_data.build_from_coqa(demo=True)
        shutil.copytree("sqg-dataset", "squad-sentences")
        sqg_models.train(model="nqg++")
        for copy in ("nqg-run", "ignd-run", "graph2seq-run"):
            shutil.copytree("sqg-run", copy)
        sqg_models.generate("sqg-run")
    return folder


@pytest.fixture
def readers_folder(readers_files, tmp_path, monkeypatch):
    """Works where a reader of the reference does: beside source files, a dataset, runs and predictions."""
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "reader"))


def write_sources():
    question = {"id": "1", "question": "Where?", "answers": [{"text": "Port Ellen", "answer_start": 0}]}
    squad = json.dumps({"data": [{"title": "Islay", "paragraphs": [{"context": TEXT, "qas": [question]}]}]})
    files = {
        "dev-v1.1.json": squad,
        "train-v1.1.json": squad.replace(TEXT, "Port Ellen has a ferry, which sails twice a day."),
        "dev.txt.shuffle.test.source.txt": "port ellen lies on the island\n",
        "dev.txt.shuffle.test.target.txt": "what lies there ?\n",
        "dev.txt.shuffle.test.bio": "B I O O O O\n",
    }
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")


def simulated_work(row):
    """What a simulated auditor, voter, marker of spans or rater writes in a row, by the columns of their sheet."""
    if "verdict" in row:
        return {"verdict": "accept"}
    if "vote" in row:
        return {"vote": "delete" if row["answer"].lower() in ("yes", "no", "unknown") else "keep"}
    if "span" in row:
        return {"span": "ok" if "[" in row["text"] else "no span"}
    return {title: "2" for title in row if title.endswith("1-3")}


def run_shell_example(code):
    """Runs our own two commands, and returns what they printed. Lines for make are beyond a test."""
    printed = ""
    for line in code.replace("\\\n", "").splitlines():
        if line.startswith("# By hand:"):
            sheets = list(Path().glob("*/sheets/*.xlsx"))
            assert sheets, line
            for sheet in sheets:
                fill(sheet, simulated_work)
        words, stdin = shlex.split(line, comments=True), None
        words = [str(match) for word in words for match in (Path().glob(word) if word.endswith("-*") else [word])]
        if words[:1] == ["cat"]:
            stdin, words = Path(words[1]).read_text(encoding="utf-8"), words[3:]
        if words and words[0] != "make":
            printed += run(GROUPS[words[0]], *words[1:], stdin=stdin).stdout
    return printed


def run_examples(page):
    printed = ""
    for language, code in blocks(page):
        if saved_as := SAVED_AS.match(code):
            Path(saved_as[1]).write_text(code, encoding="utf-8")
        elif language == "sh":
            printed = run_shell_example(code)
        elif language == "python":
            exec(code, {})
        elif language == "text":
            assert [line for line in code.splitlines() if line not in printed] == [], printed
    return printed


def test_the_readme_gets_a_new_user_to_questions(fresh_clone):
    assert "Q1: " in run_examples(ROOT / "README.md")


def test_the_managers_guide_ends_with_a_certified_dataset_and_a_payroll(fresh_clone):
    run_examples(ROOT / "docs/guides/annotation.md")
    certified = sqg_data.Dataset("sqg-certified")
    assert certified.manifest.certificate.by_decider["people"].turns == 48
    assert {each.decided_by.partition("span:")[2] for each in certified.decisions()} == {"", "ann", "bo", "cy"}
    with Path("payroll.csv").open(encoding="utf-8-sig") as payroll:
        assert sum(Decimal(row["total"]) for row in csv.DictReader(payroll)) == Decimal("17.28")


def test_the_researchers_guide_rates_systems_and_ends_with_a_table_of_three_seeds(fresh_clone):
    assert "over 3 seeds" in run_examples(ROOT / "docs/guides/research.md")
    assert len(Path("my_model.py").read_text().splitlines()) < 60
    report = json.loads(run(cli.sqg_data, "ratings", "report", "--json").stdout)
    assert report["unrated"] == 0
    assert {"dual-graph", "copynet"} < set(report["means"])


def test_the_guide_for_your_own_text_ends_with_checked_questions(fresh_clone):
    sqg_data.build_from_coqa(demo=True)
    sqg_models.train(output="builtin")  # a folder wins over the name, and this one is quick
    assert '"dropped"' in run_examples(ROOT / "docs/guides/your-own-text.md")


def test_the_guide_for_your_own_table_ends_with_a_scored_model(fresh_clone):
    assert "ROUGE-L" in run_examples(ROOT / "docs/guides/your-own-table.md")
    assert [len(passage.turns) for passage in sqg_data.Dataset("helpdesk").passages("test")] == [2]


@pytest.mark.parametrize("page", list(filter(blocks, sorted(ROOT.glob("docs/reference/*.md")))), ids=name_of)
def test_the_references_examples_run(page, readers_folder):
    run_examples(page)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_paths_of_the_repository_exist(page):
    """A path that starts with a top-level folder is whole. Any other name of a source file may be the end of one."""
    folders = [*PACKAGES, "benchmarks", "docs", "schemas", "tests"]
    text = re.sub(r"\]\([^)]*\)", "", page.read_text(encoding="utf-8"))
    whole = re.findall(rf"(?<![\w/.-])(?:{'|'.join(folders)})/[\w./-]*[\w/]", text)
    ends = set(re.findall(r"[\w/-]+\.(?:pyi?|sql|toml|yaml)\b", text)) - {*whole, *SAVED_AS.findall(text)}
    files = [
        f"/{name_of(file)}" for pattern in ["*", *(f"{each}/**/*" for each in folders)] for file in ROOT.glob(pattern)
    ]
    assert [path for path in whole if not (ROOT / path).exists()] == []
    assert [end for end in ends if not any(file.endswith(f"/{end}") for file in files)] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_exists_and_is_listed(package):
    module, listed = import_module(package), (ROOT / "docs/reference/formats.md").read_text(encoding="utf-8")
    assert all(callable(getattr(module, name)) for name in module.__all__)
    assert [name for name in module.__all__ if not re.search(rf"[`.]{name}`", listed)] == []


@pytest.mark.parametrize("name", [name for name, each in PUBLIC.items() if inspect.isfunction(each)])
def test_a_public_function_documents_its_arguments_its_result_and_an_example(name):
    signature, docstring = inspect.signature(PUBLIC[name]), inspect.getdoc(PUBLIC[name]) or ""
    sections = dict(re.findall(r"^(\w+):\n((?:(?: .*)?(?:\n|$))+)", docstring, re.MULTILINE))
    described = re.findall(r"^    \**(\w+): ", sections.get("Args", ""), re.MULTILINE)
    assert [each for each in signature.parameters if each not in ("self", *described)] == []
    assert "Returns" in sections or signature.return_annotation in (None, "None")
    assert ">>> " in sections.get("Example", "")


@pytest.mark.parametrize("name", [name for name, each in PUBLIC.items() if ">>> " in (each.__doc__ or "")])
def test_a_public_docstrings_example_runs(name, readers_folder):
    packages = {package: import_module(package) for package in PACKAGES}
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, packages, name, None, None)
    assert doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example).failed == 0
