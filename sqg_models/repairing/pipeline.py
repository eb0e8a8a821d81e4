"""Repairing a dataset, a few passages at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from operator import attrgetter
from os import PathLike
from pathlib import Path

from sqg_data.dataset.card import added_sections
from sqg_data.dataset.layout import DECISIONS_FILE
from sqg_data.dataset.store import Dataset
from sqg_data.dataset.writer import require_replaceable, write_dataset
from sqg_data.errors import SqgError
from sqg_data.io.json_files import read_json
from sqg_data.progress import ProgressBar
from sqg_data.records import SPLITS, Decision, Passage, Split
from sqg_data.terminal import aligned
from sqg_models.linguistics.result_cache import ResultCache, open_cache
from sqg_models.repairing.calibration import Calibration
from sqg_models.repairing.deciding import Reviser
from sqg_models.repairing.model import SHIPPED, RepairModel
from sqg_models.repairing.replies import Reply, Respond

MODEL_NAME = "repair"
CALIBRATION_FILE = "calibration.json"

_PASSAGES_AT_A_TIME = 32
_SOURCES_WITHOUT_CONVERSATIONS = ("squad", "marco")  # their questions stand alone, whatever is deleted


@dataclass
class RepairReport:
    """What `repair` changed in the splits that it repaired.

    Attributes:
        output: The new dataset's folder.
        turns: The source turns of those splits.
        decided_by_model: Those whose decision the model changed, or gave a new confidence.
        restored, questions_changed: Differences from the dataset that was given.
        rewritten: The kept questions that now differ from the source's.
        only_flagged: Those that lost their context, and have no safe rewrite.
    """

    output: Path
    turns: int = 0
    decided_by_model: int = 0
    restored: int = 0
    questions_changed: int = 0
    rewritten: int = 0
    only_flagged: int = 0

    def __str__(self) -> str:
        counts = {
            "Source turns read": self.turns,
            "Decided anew by the model": self.decided_by_model,
            "  deleted turns restored": self.restored,
            "  questions changed": self.questions_changed,
            "Rewritten questions now": self.rewritten,
            "Flagged, with no safe rewrite": self.only_flagged,
        }
        return aligned([[label, f"{count:,}"] for label, count in counts.items()])


def repair(
    dataset: str | PathLike[str] = "sqg-dataset",
    output: str | PathLike[str] = "sqg-repaired",
    *,
    splits: Iterable[Split] = SPLITS,
) -> RepairReport:
    """Write a copy of a dataset in which a model has gone over the automatic decisions. People's are left alone.

    The model rewrites the questions that deletions left without their context, restores turns whose answer the rules
    did not find, and weighs other unsure decisions anew. Its replies are cached, so an interrupted call resumes.

    Args:
        dataset: The folder of a dataset.
        output: The folder to write, which may be `dataset` itself.
        splits: The splits to repair. The others are copied as they are.

    Returns:
        Counts of what changed in those splits.

    Example:
        >>> report = sqg_models.repair("sqg-dataset", "sqg-repaired", splits=["test"])
        >>> report.turns, report.rewritten > 0
        (38, True)
    """
    source, chosen = Dataset(dataset), list(splits)
    if not chosen or not set(chosen) <= set(SPLITS):
        raise SqgError(f"Cannot repair splits={splits!r}. Give a list of one or more from {', '.join(SPLITS)}.")
    require_replaceable(Path(output))
    model = RepairModel()
    with open_cache(MODEL_NAME, model.fingerprint) as cache:
        calibration = read_json(SHIPPED / CALIBRATION_FILE, Calibration)
        reviser = Reviser(MODEL_NAME, cached(model.respond, cache), calibration)
        return revise_dataset(source, Path(output), chosen, reviser)


def revise_dataset(source: Dataset, output: Path, splits: Sequence[Split], reviser: Reviser) -> RepairReport:
    """Write `source` to `output`, with the `reviser`'s decisions in `splits`."""
    settings = source.manifest.settings
    noted = {"model": reviser.name, "splits": [split for split in SPLITS if split in splits]}
    manifest = source.manifest.model_copy(update={"settings": settings | {"repair": noted}})
    report, done = RepairReport(output), 0
    with write_dataset(output, manifest) as writer, ProgressBar("Repairing", sum(map(source.count, splits))) as bar:
        writer.card_sections |= {
            f"{title.removesuffix(', before repair')}, before repair": text
            for title, text in added_sections(source.path).items()
        }
        stream = _passages_with_decisions(source)
        while chunk := list(islice(stream, _PASSAGES_AT_A_TIME)):
            revised = [list(turns) for _, _, turns in chunk]
            dialogues = [(each[0], turns) for each, turns in zip(chunk, revised, strict=True) if each[1] in splits]
            reviser.look_again(dialogues)
            if settings.get("source") not in _SOURCES_WITHOUT_CONVERSATIONS:
                reviser.rewrite(dialogues)
            for (passage, split, before), after in zip(chunk, revised, strict=True):
                writer.add(passage, split, after)
                for pair in zip(before, after, strict=True) if split in splits else ():
                    _count(report, *pair)
            done += len(dialogues)
            bar.update(done, f"{report.decided_by_model:,} turns decided")
    return report


def cached(respond: Respond, cache: ResultCache) -> Respond:
    """`respond`, asked only what `cache` lacks."""

    def respond_once(prompts: Sequence[str]) -> list[list[Reply]]:
        stored = dict(cache.results(prompts, respond, max(len(prompts), 1), "Repairing"))
        return [[Reply(*reply) for reply in stored[prompt]] for prompt in prompts]

    return respond_once


def _count(report: RepairReport, before: Decision, after: Decision) -> None:
    report.turns += 1
    report.decided_by_model += after != before
    report.restored += after.keep and not before.keep
    report.questions_changed += after.keep and after.question != before.question
    report.rewritten += after.keep and after.question != after.original_question
    report.only_flagged += after.needs_rewrite and after.question == after.original_question


def _passages_with_decisions(dataset: Dataset) -> Iterator[tuple[Passage, Split, list[Decision]]]:
    """In the order of the decisions, which within a split is that of its passages. Some passages have none."""
    passages = {split: dataset.passages(split) for split in SPLITS}
    for (split, passage_id), turns in groupby(dataset.decisions(), attrgetter("split", "passage_id")):
        while (passage := next(passages[split], None)) and passage.id != passage_id:
            yield _without_decisions(passage, dataset), split, []
        if passage is None:
            raise _out_of_step(dataset, passage_id)
        yield passage, split, list(turns)
    for split, rest in passages.items():
        yield from ((_without_decisions(passage, dataset), split, []) for passage in rest)


def _without_decisions(passage: Passage, dataset: Dataset) -> Passage:
    if passage.turns:
        raise _out_of_step(dataset, passage.id)
    return passage


def _out_of_step(dataset: Dataset, passage_id: str) -> SqgError:
    return SqgError(
        f"{dataset.path}, passage {passage_id!r}: the splits and {DECISIONS_FILE} do not list the same passages in "
        "the same order. Build the dataset again."
    )
