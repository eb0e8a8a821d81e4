import io
import json
import os
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

import pytest

import cli
import sqg_data
from sqg_data.errors import SqgError
from sqg_data.io.outputs import check_output_file, output_file, write_output
from tests.helpers import make_dataset, make_passage, refusal, run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names")


@pytest.fixture(autouse=True)
def dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_dataset(Path("sqg-dataset"), [make_passage("Wałęsa spoke 😀.", [("Who?", "Wałęsa")])])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "sheet",
    [
        '"task","vote"\r\n"T1-9C2E","é"',
        "Task;Vote\rT1-9C2E;é",
        "Votes of José\n\nvote\ttask\tquestion\nkeep\tT1-9C2E\t",
    ],
)
def test_a_sheet_is_known_however_it_was_saved(sheet, encoding):
    Path("mailed").write_bytes(sheet.encode(encoding))
    with pytest.raises(SqgError, match="mailed is a sheet of tasks, so it is left alone"):
        write_output(Path("mailed"), "new")


@pytest.mark.parametrize("old", ["", "old", '{"words": ["a","task","b"]}', "<p>a,task,b", "question,answer\nWho?,Ann"])
def test_any_other_file_is_replaced(old):
    Path("out.csv").write_text(old)
    write_output(Path("out.csv"), "new")
    assert Path("out.csv").read_text() == "new"


def test_an_own_file_is_known_by_any_route(dataset):
    Path("link").symlink_to(dataset / "manifest.json")
    Path("shelf").symlink_to(dataset)
    (dataset / "README.md").rename("card")
    (dataset / "README.md").symlink_to("../card")
    for route in ("link", "shelf/manifest.json", "absent/../shelf/manifest.json", "shelf/readme.MD", "shelf/README.md"):
        with pytest.raises(SqgError, match="is part of the dataset"):
            check_output_file(Path(route))
    with chdir(dataset), pytest.raises(SqgError, match="is part of the dataset"):
        check_output_file(Path("manifest.json"))


def test_other_names_in_a_stored_folder_and_other_programs_folders_are_free(dataset):
    for name in ("run.json", "manifest.json", "README.md", "assets/page.html", f"{dataset}/page.html"):
        write_output(Path(name), "{}")
        assert Path(name).read_text() == "{}"


def test_a_source_is_kept_even_under_another_name_but_an_export_can_be_repeated():
    sqg_data.build_from_coqa(sqg_data.export("sqg-dataset"), output="again")
    Path("copy").write_bytes(Path("sqg-export.jsonl").read_bytes())
    assert "copy is a file that the dataset was built from" in refusal(cli.sqg_data, "export", "again", "-o", "copy")
    run(cli.sqg_data, "export", "again")


@pytest.mark.parametrize("named", ["sqg-dataset/train.parquet", "--exclude=sqg-dataset"])
def test_a_build_does_not_replace_its_input(named):
    source = sqg_data.export("sqg-dataset")
    assert "sqg-dataset holds an input" in refusal(cli.sqg_data, "build-from-coqa", source, named)


@pytest.mark.parametrize("name", ["-", pytest.param("/dev/stdout", marks=linux_only)])
def test_standard_output_gets_the_output_and_nothing_else(name):
    assert json.loads(run(cli.sqg_data, "export", "-o", name).stdout)["id"] == "p"
    assert run(cli.sqg_data, "stats", "--html", name).stdout.endswith("</html>\n")
    assert "both" in refusal(cli.sqg_data, "stats", "--html", name, "--json")
    assert list(Path().iterdir()) == [Path("sqg-dataset")]


@linux_only
def test_an_open_file_is_appended_to_and_a_failure_sends_nothing():
    def fail(path):
        with output_file(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    Path("all").write_text("old ")
    with Path("all").open("a") as file:
        write_output(Path(f"/dev/fd/{file.fileno()}"), "new ")
        with redirect_stdout(file):
            write_output(Path("/dev/stdout"), "newer")
            with pytest.raises(KeyboardInterrupt):
                fail(Path("-"))
    assert Path("all").read_text() == "old new newer"


def printed_in_cp1252(*arguments):
    """As on Windows, when the output is redirected."""
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as stream:
        cli.sqg_data(arguments, standalone_mode=False)
        stream.flush()
        return stream.buffer.getvalue().decode("utf-8")


def test_redirected_output_is_utf_8():
    assert "Wałęsa" in printed_in_cp1252("show")
    assert json.loads(printed_in_cp1252("show", "--json"))["passage"] == "Wałęsa spoke 😀."


@linux_only
def test_data_work_in_a_folder_whose_name_is_not_utf_8():
    folder = os.fsdecode(b"caf\xe9")
    source, dataset, project = (f"{folder}/{folder}{end}" for end in (".jsonl", "", "-project"))
    printed_in_cp1252("export", "-o", source)
    assert json.loads(printed_in_cp1252("build-from-coqa", source, "-o", dataset, "--json"))["dataset"] == dataset
    for arguments in (
        ["stats", dataset, "--html", f"{dataset}.html"],
        ["project", "create", project, "--dataset", dataset, "--annotators", "a,b,c"],
        ["project", "push", project],
        ["project", "pull", project],
        ["project", "report", project],
        ["project", "export", project, "-o", dataset],
        ["audit", dataset, "--via", "csv"],
    ):
        assert printed_in_cp1252(*arguments)
    assert sqg_data.validate(dataset) == []
