"""Scoring line-aligned text, with no dataset: a question on each line, against the same line of each reference file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqg_data.errors import SqgError, TooLargeError
from sqg_data.io.files import bounded_lines, open_text, within_memory
from sqg_data.notices import warn
from sqg_data.progress import note
from sqg_data.terminal import counted
from sqg_models.evaluation import aspects
from sqg_models.evaluation.bertscore import BertScore, BertScorer
from sqg_models.evaluation.cleaning import cleaned_question, debris_warnings, plain
from sqg_models.evaluation.counting import METEOR_LEFT_OUT, signature
from sqg_models.metrics import corpus_scores, quick_counts
from sqg_models.metrics.bleu import brevity
from sqg_models.metrics.meteor import MeteorUnavailableError, meteor_counts
from sqg_models.metrics.tokens import is_tokenised, mean_length, scoring_line

Lines = str | Path | Sequence[str]

MAX_LINES = 1_000_000
MAX_LINE_CHARACTERS = 10_000

_NOT_PLAIN_TEXT = re.compile(r'\A\s*(?:\{\s*"|\[\s*[{"]|[{\[]\s*\Z|<(?i:!doctype|html))|\0')


@dataclass(frozen=True, slots=True, kw_only=True)
class LineEvaluation:
    """What `evaluate_lines` returns. Scores and percentages are on 0-100.

    Attributes:
        bleu_1, bleu_2, bleu_3, bleu_4, rouge_l, meteor, meteor_unavailable: As in `Evaluation`.
        brevity_penalty, length_ratio, hypothesis_tokens, reference_tokens, bertscore: Likewise.
        length, reference_length: Mean words in a hypothesis, and in a reference.
        distinct: The percentage of different questions, `generated` and among each line's first `reference`.
        signature: How the scores were computed. Scores with equal signatures are comparable.
    """

    bleu_1: float
    bleu_2: float
    bleu_3: float
    bleu_4: float
    rouge_l: float
    meteor: float | None
    meteor_unavailable: str | None
    brevity_penalty: float
    length_ratio: float
    hypothesis_tokens: int
    reference_tokens: int
    length: float
    reference_length: float
    distinct: aspects.Share
    bertscore: BertScore | None
    signature: str


def evaluate_lines(
    hypotheses: Lines,
    references: str | Path | Sequence[Lines],
    *,
    meteor: bool = True,
    tokenize: bool | None = None,
    clean: bool = False,
    bertscore: bool = False,
    bertscore_settings: Mapping[str, object] | None = None,
) -> LineEvaluation:
    """Score questions against references that are aligned with them line by line.

    Args:
        hypotheses: A text file, or its lines.
        references: A file, or a list of files or of lists of lines. A line may be empty in all of them but one.
        meteor: Whether to compute METEOR, which needs Java and takes several seconds.
        tokenize: Whether to lower-case and tokenise the text. By default it is, unless all of it already has been.
        clean: Remove special tokens such as `</s>` and a leading "question:", and straighten curly quotes.
        bertscore: Whether to compute BERTScore. It is slow, and needs the `bertscore` extra.
        bertscore_settings: With `bertscore`, overrides of `bertscore_model` and `bertscore_layer`.

    Returns:
        The scores, as pycocoevalcap gives them for the tokenised lines.

    Example:
        >>> import sqg_models
        >>> references = [["Who left?", "When was that?"], ["Who went away?", "When?"]]
        >>> sqg_models.evaluate_lines(["Who left?", "When?"], references, meteor=False).rouge_l
        100.0
    """
    asked, expected = _aligned(hypotheses, [references] if isinstance(references, str | Path) else references)
    if clean:
        asked, expected = list(map(cleaned_question, asked)), [list(map(plain, each)) for each in expected]
    else:
        for warning in debris_warnings(asked, [" ".join(each) for each in expected]):
            warn(f"{_name(hypotheses)}: {warning}")
    if tokenize is None:
        tokenize = not (is_tokenised(asked) and is_tokenised([line for each in expected for line in each]))
        if not tokenize:
            note("The text is already tokenised and in lower case, so it is scored as it stands.")
    as_scored = scoring_line if tokenize else str
    ours, theirs = list(map(as_scored, asked)), [list(map(as_scored, each)) for each in expected]

    counts, meteor_unavailable = dict(quick_counts(ours, theirs)), None if meteor else METEOR_LEFT_OUT
    if meteor:
        try:
            counts["meteor"] = meteor_counts(ours, theirs)
        except MeteorUnavailableError as error:
            meteor_unavailable = str(error)
    scores, numbers = corpus_scores(counts), set(map(len, expected))
    scope = {"lines": len(asked), "refs": numbers.pop() if len(numbers) == 1 else "var"}
    return LineEvaluation(
        meteor=scores.pop("meteor", None),
        **scores,
        meteor_unavailable=meteor_unavailable,
        **brevity(counts["bleu"].sum(axis=0)),
        length=mean_length(ours),
        reference_length=mean_length([line for each in theirs for line in each]),
        distinct=aspects.distinct(asked, [each[0] for each in expected]),
        bertscore=BertScorer(bertscore_settings or {}).score(asked, expected) if bertscore else None,
        signature=signature(scope, has_meteor=meteor_unavailable is None, clean=clean, tokenized=tokenize),
    )


def _aligned(hypotheses: Lines, references: Sequence[Lines]) -> tuple[list[str], list[list[str]]]:
    """The hypotheses, and each one's references."""
    if not references:
        raise SqgError("There are no references. Name at least one file of them.")
    sources = [hypotheses, *references]
    texts = [_read(Path(each)) if isinstance(each, str | Path) else list(map(_spaced, each)) for each in sources]
    # Empty lines after the last reference are only the end of a file. Before it, they keep the others in their places.
    due = max((number for lines in texts[1:] for number, line in enumerate(lines, 1) if line), default=0)
    if not due:
        raise SqgError(f"{_name(references[0])} has no text. Give a question on each line.")
    for source, lines in zip(sources, texts, strict=True):
        if len(lines) < due or any(lines[due:]):
            longest = next(each for each, others in zip(references, texts[1:], strict=True) if any(others[due - 1 :]))
            raise SqgError(
                f"{_name(source)} has {counted(len(lines), 'line')}, and {_name(longest)} has {due:,}. "
                "Give each file the same number, with an empty line for a missing question."
            )
    asked, *columns = (lines[:due] for lines in texts)
    expected = [list(filter(None, each)) for each in zip(*columns, strict=True)]
    if [] in expected:
        raise SqgError(
            f"{_name(references[0])}, line {expected.index([]) + 1:,}: there is no reference. "
            "Give one, or remove that line from every file."
        )
    if empty := asked.count(""):
        warn(f"{_name(hypotheses)}, line {asked.index('') + 1:,}: empty, and so scores nothing ({empty:,} in all).")
    return asked, expected


def _read(path: Path) -> list[str]:
    lines = []
    with open_text(path) as text, within_memory(path):
        for number, line in bounded_lines(path, text, limit=MAX_LINE_CHARACTERS):
            if number > MAX_LINES:
                raise TooLargeError(f"{path} has more than {MAX_LINES:,} lines. Check that it is the right file.")
            if "\t" in line.strip():
                raise SqgError(f"{path}, line {number:,}: a tab, as in a table. Save each column as a file of its own.")
            if number == 1 and _NOT_PLAIN_TEXT.search(line):
                raise SqgError(
                    f"{path} is not plain text with a question on each line. "
                    "For a table of predictions, use: sqg evaluate FILE DATASET"
                )
            lines.append(_spaced(line))
    return lines


def _spaced(line: str) -> str:
    return " ".join(line.split())


def _name(source: Lines) -> str:
    return str(source) if isinstance(source, str | Path) else "A list of lines"
