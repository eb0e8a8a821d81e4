"""Writing conversations as they come: to standard output, a file, a dataset, or the report."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from sqg_data.dataset.writer import require_replaceable
from sqg_data.errors import SqgError
from sqg_data.io.outputs import check_output_file, check_output_folder, is_standard_output, output_file
from sqg_models.asking.records import Asked
from sqg_models.documents.dataset import write_asked
from sqg_models.documents.formats import FORMATS, render
from sqg_models.documents.model import Model
from sqg_models.documents.records import AskedPassage, AskReport
from sqg_models.hardware import is_main_process


@dataclass
class Output:
    """Where the conversations go. A path that would destroy something is refused before any work."""

    path: Path | None
    format: str
    files: Sequence[Path]
    model: Model
    report: AskReport

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise SqgError(f"There is no format {self.format!r}. Choose from {', '.join(FORMATS)}.")
        if self.path and self.format == "dataset":
            check_output_folder(self.path, inputs=self.files)
            require_replaceable(self.path)
        elif self.path:
            check_output_file(self.path, inputs=self.files)

    def write(
        self, passages: Iterable[AskedPassage], as_one: Callable[[Iterable[AskedPassage]], Asked] | None = None
    ) -> None:
        """The JSON of one text is a single conversation, which `as_one` makes."""
        passages = self._counted(passages)
        if self.path is None:
            self.report.passages += passages
        elif not is_main_process():
            deque(passages, maxlen=0)
        elif self.format == "dataset":
            write_asked(self.path, passages, self.model.name, self.files)
        elif self.format == "json" and as_one:
            self._send(self.path, [f"{json.dumps(asdict(as_one(passages)), indent=2)}\n"])
        else:
            is_one, standalone = len(self.files) == 1, self.model.is_standalone
            pieces = render(
                self.format, passages, is_one_document=is_one, standalone=standalone, skipped=self.report.skipped
            )
            self._send(self.path, pieces)

    def _counted(self, passages: Iterable[AskedPassage]) -> Iterator[AskedPassage]:
        for passage in passages:
            self.report.questions += len(passage.turns)
            self.report.dropped += len(passage.dropped)
            yield passage

    def _send(self, path: Path, pieces: Iterable[str]) -> None:
        if is_standard_output(path):
            for piece in pieces:
                sys.stdout.write(piece)
                sys.stdout.flush()
            return
        encoding = "utf-8-sig" if self.format == "csv" else "utf-8"  # Excel needs the mark to detect UTF-8
        with output_file(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
            file.writelines(pieces)
