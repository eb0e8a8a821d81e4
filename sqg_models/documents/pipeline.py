"""`ask`: from files and folders to conversations, in any format."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from sqg_data.building.pipeline import Paths, path_list
from sqg_data.documents.finding import STANDARD_INPUT, find_documents
from sqg_data.documents.page_ranges import PageRanges
from sqg_data.documents.plain import decode
from sqg_data.documents.reading import checked_format, name_of, naming, read_bytes, read_document
from sqg_data.documents.records import Excerpt
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_models.asking.answers import Answer
from sqg_models.asking.records import Asked
from sqg_models.documents.formats import SUFFIXES, format_for
from sqg_models.documents.job import asking_about
from sqg_models.documents.model import Model
from sqg_models.documents.one_text import by_passage, in_source, joined
from sqg_models.documents.output import Output
from sqg_models.documents.records import AskedPassage, AskReport
from sqg_models.documents.verbatim import stands_by_default, verbatim_text
from sqg_models.hardware import is_main_process, make_accelerator
from sqg_models.runs.run import Checkpoint


def ask(
    paths: Paths,
    *,
    run: str | Path = "builtin",
    output: str | Path | None = None,
    format: str | None = None,
    count: int | None = None,
    pages: str | None = None,
    answers: Sequence[Answer] = (),
    prose: bool | None = None,
    check: bool = False,
    checkpoint: Checkpoint = "best",
    settings: Mapping[str, object] | None = None,
) -> AskReport:
    """Generate a conversation about each passage of some documents. One that gives no prose is skipped.

    Args:
        paths: A path or several: text, Markdown, HTML, PDF or DOCX files, or folders of them. "-" is standard input.
        run: A run's folder, a builtin's name, or `api:MODEL` for a model on a chat server.
        output: The file or dataset to write, or "-" to print. By default, the conversations are returned.
        format: "text", "json", "jsonl", "chat", "csv", "quiz" or "dataset". By default, as the output's suffix says.
        count: How many questions to ask in all. By default, it grows with the length of the prose.
        pages: The pages of each PDF to read, as in "3-7,10".
        answers: With one document, the answers to ask about, each as its words or as `(start, end)`.
        prose: Whether one text file is read for its prose, or else taken as it stands. By default it stands if it has
            `answers`, or if `run` is a folder and the format is "text" or "json".
        check: Whether to check every question with a QA model, even where the run would not.
        checkpoint: Which weights to use: the "best" on validation, or the "last".
        settings: As for `Asker`, such as `standalone` and `url`.

    Returns:
        The counts, the reason for each skipped document, and the conversations unless there is an `output`.

    Example:
        >>> import pathlib, sqg_models
        >>> _ = pathlib.Path("bees.md").write_text("# Bees\\n\\nMira keeps **bees** behind a barn.")
        >>> (asked,) = sqg_models.ask("bees.md", run="sqg-run", count=2).passages
        >>> asked.passage, len(asked.turns)
        ('Mira keeps bees behind a barn.', 2)
    """
    named, ranges = path_list(paths), None if pages is None else PageRanges.parse(pages)
    files = find_documents(named, quiet=not is_main_process())
    is_one_file = len(named) == 1 and not named[0].is_dir()
    _check_choices(files, is_one_file, count, answers, prose)
    if pages and prose is False:
        raise SqgError("A text that is taken as it stands has no pages. Leave out --pages or --verbatim.")
    model, report = Model(run, check, checkpoint, dict(settings or {})), AskReport()
    target = Output(None if output is None else Path(output), format or _implied_format(output), files, model, report)
    if not is_one_file:
        with asking_about(files, model, report, named=named, count=count, pages=ranges) as passages:
            target.write(passages)
        return report

    read, name = cache(read_bytes), name_of(files[0])  # standard input can be read only once
    with naming(name):
        kind = checked_format(name, content := read(files[0]))
    if prose is False or (prose is None and not pages and stands_by_default(kind, run, target.format, bool(answers))):
        text = verbatim_text(name, kind, content, may_warn=prose is None and not answers)
        _ask_as_one([Excerpt(name, None, text)], model, answers, count, target, is_verbatim=True)
    elif answers:
        if not all(isinstance(answer, str) for answer in answers):
            raise SqgError(f"{name} is read for its prose, so offsets into it mean nothing. Give words, with --answer.")
        document = read_document(name, content, ranges)
        for warning in document.warnings:
            warn(warning)
        _ask_as_one(document.passages, model, answers, count, target, is_verbatim=False)
    else:
        with asking_about(files, model, report, named=named, count=count, pages=ranges, read=read) as passages:
            is_by_offsets = kind == "text" and target.format == "json"
            target.write(passages, as_one=(lambda asked: in_source(decode(content), asked)) if is_by_offsets else None)
    return report


def _check_choices(
    files: Sequence[Path], is_one_file: bool, count: int | None, answers: Sequence[Answer], prose: bool | None
) -> None:
    if not files:
        raise SqgError("There is no document to ask about. Name a file or a folder.")
    if STANDARD_INPUT in files and make_accelerator().num_processes > 1:
        raise SqgError("Several processes cannot share standard input. Name a file.")
    if count is not None and count < 1:
        raise SqgError(f"The count is {count}. Ask for at least 1 question.")
    if not is_one_file and (answers or prose is False):
        raise SqgError("--answer, --offsets and --verbatim are for one document. Name one file.")


def _implied_format(output: str | Path | None) -> str:
    if output is None:
        return "jsonl"
    implied = format_for(Path(output).name)
    if implied is None and Path(output).suffix and is_main_process():
        warn(f"{output} will hold plain text, since its suffix is none of {', '.join(SUFFIXES.values())}.")
    return implied or "text"


def _ask_as_one(
    passages: Sequence[Excerpt],
    model: Model,
    answers: Sequence[Answer],
    count: int | None,
    target: Output,
    *,
    is_verbatim: bool,
) -> None:
    asker, text = model.load(), joined(passages)
    try:
        asked = asker.ask(text, answers or None, count=count)
    except SqgError as error:
        raise SqgError(f"{passages[0].document}: {error}") from error
    target.report.documents, target.report.words = 1, len(text.split())
    target.write(by_passage(passages, asked), as_one=_only if is_verbatim else None)


def _only(passages: Iterable[AskedPassage]) -> Asked:
    (passage,) = passages
    return Asked(passage.turns, passage.dropped)
