"""The work on a set of documents: read them all, and then ask. Each step is shared out among the processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from accelerate.utils import gather_object

from sqg_data.documents.page_ranges import PageRanges
from sqg_data.documents.reading import name_of, read_bytes, read_document
from sqg_data.documents.records import Document, Excerpt
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_data.progress import ProgressBar, note
from sqg_data.terminal import counted
from sqg_models.documents.batches import Batcher, ask_batch
from sqg_models.documents.journal import Journal
from sqg_models.documents.model import Model
from sqg_models.documents.records import AskedPassage, AskReport
from sqg_models.documents.spool import spooled
from sqg_models.hardware import is_main_process, make_accelerator

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def asking_about(
    files: Sequence[Path],
    model: Model,
    report: AskReport,
    *,
    named: Sequence[Path],
    count: int | None,
    pages: PageRanges | None,
    read: Callable[[Path], bytes] = read_bytes,
) -> Iterator[Iterator[AskedPassage]]:
    """Yield the conversations, which are made as they are read. Unless the block ends well, they can be resumed.

    Reading comes first and is quick, so the size of the job is known, and what is skipped is said at once. A job is
    known by the paths that the user `named`, so a folder may gain or lose documents before it is resumed.
    """
    job = [model.identity(), [path.absolute() for path in named], count, pages]
    with spooled(_prose(files, pages, read, report)) as passages:
        if not report.documents:
            raise SqgError(report.skipped[0] if len(files) == 1 else f"None of the {len(files):,} documents was read.")
        asker = model.load()
        journal = Journal(job, lambda texts, counts: list(asker.ask_each(texts, counts)))
        if journal.has_entries and is_main_process():
            note("Resuming: the questions from before the job stopped are used again.")
        try:
            yield _conversations(passages, journal, count)
        except KeyboardInterrupt:
            if journal.has_entries and is_main_process():
                note("Stopped. Run the same command again to resume.")
            raise
    make_accelerator().wait_for_everyone()
    journal.discard()


def _prose(
    files: Sequence[Path], pages: PageRanges | None, read: Callable[[Path], bytes], report: AskReport
) -> Iterator[Excerpt]:
    def attempt(file: Path) -> Document | str:
        try:
            return read_document(name_of(file), read(file), pages)
        except SqgError as error:
            return str(error)

    is_main = is_main_process()
    with ProgressBar("Reading", len(files), visible=is_main) as bar:
        for done, (_, outcome) in enumerate(_shared_out(attempt, files), 1):
            if isinstance(outcome, str):
                report.skipped.append(outcome)
                warnings: Sequence[str] = [f"Skipped: {outcome}"] if len(files) > 1 else []
            else:
                report.documents += 1
                report.words += sum(len(passage.text.split()) for passage in outcome.passages)
                warnings = outcome.warnings
                yield from outcome.passages
            for warning in warnings if is_main else ():
                warn(warning)
            bar.update(done)


def _conversations(passages: Iterable[Excerpt], journal: Journal, count: int | None) -> Iterator[AskedPassage]:
    characters = sum(len(passage.text) for passage in passages)
    batcher, done, questions = Batcher(passages, characters, count), 0, 0
    with ProgressBar("Asking", characters, visible=is_main_process()) as bar:
        for batch, results in _shared_out(partial(ask_batch, journal.ask), batcher):
            batcher.give_back(batch, results)
            done += sum(len(result.passage) for result in results)
            questions += sum(len(result.turns) for result in results)
            with bar.hidden():
                yield from results
            bar.update(done, f"({counted(questions, 'question')})")


def _shared_out(work: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R]]:
    """Each item with its result, in order and in every process, though only one process works on it."""
    accelerator, waiting = make_accelerator(), iter(items)
    while taken := list(islice(waiting, accelerator.num_processes)):
        own = taken[accelerator.process_index :][:1]
        yield from zip(taken, gather_object([work(item) for item in own]), strict=True)
