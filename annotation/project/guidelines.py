"""The manager's own guidelines and examples. Each change is a version, and each answer records its own."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annotation.core.database import timestamp
from annotation.core.excerpts import excerpt
from annotation.core.records import StrPath
from annotation.project.gold.records import STAGES, respaced
from annotation.project.gold.table import gold_in_table
from annotation.project.state.records import Stage
from annotation.project.state.store import Project
from annotation.project.tasks.instructions import PASSAGES, instructions_for
from sqg_data.errors import SqgError
from sqg_data.io.files import open_binary, open_text
from sqg_data.notices import quoted

MAX_CHARACTERS = 50_000
MAX_EXAMPLES = 100

_DOCUMENTS = (b"%PDF", b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how PDF, RTF and Word files begin
_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*")
_BULLET = re.compile(r"[-*+•]\s+")
_OWN_LINE = re.compile(r"\d+[.)]\s|\|")  # a numbered item, or a table's row
_STAGE_OF_HEADING = {"vote": "vote", "votes": "vote", "voting": "vote", "span": "span", "spans": "span"}

Lines = dict[str, list[str]]  # by stage


@dataclass(frozen=True)
class Guidelines:
    """The `version` in force, what it has `shown` with votes and with spans, and the `answers` under each version."""

    version: int
    shown: Lines
    answers: dict[int, int]


def set_guidelines(
    project: StrPath, rules: StrPath | None = None, *, examples: StrPath | None = None, reset: bool = False
) -> Guidelines:
    """Put your own guidelines in place of the toolkit's, on every sheet and screen from the next `push` on.

    A change makes a new version. What you do not name stays as it is, so with no file this only reports.

    Args:
        project: The project's folder.
        rules: A text or Markdown file. What stands under a heading that starts with "Vote" or "Span" is for that
            stage, and the rest is for both.
        examples: A table of turns with their right answers and explanations, laid out as for `add_gold`.
        reset: First go back to the toolkit's rules, without examples.

    Returns:
        The `version` in force, the lines that are `shown` by stage, and the number of `answers` under each version.

    Example:
        >>> import annotation, pathlib
        >>> _ = annotation.create_project("guided-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> _ = pathlib.Path("rules.md").write_text("Keep only what a child could answer.")
        >>> annotation.set_guidelines("guided-project", "rules.md").shown["vote"][0]
        'Keep only what a child could answer.'
    """
    with Project.open(project) as opened, opened.transaction(writes=bool(rules or examples or reset)):
        stored = opened.rows("SELECT rules, examples FROM guidelines ORDER BY version DESC LIMIT 1")
        current = stored[0] if stored else ("{}", "{}")
        old_rules, old_examples = ("{}", "{}") if reset else current
        new_rules = json.dumps(_read_rules(Path(rules))) if rules else old_rules
        new_examples = json.dumps(_read_examples(opened, Path(examples))) if examples else old_examples
        if (new_rules, new_examples) != current:
            opened.add("guidelines", rules=new_rules, examples=new_examples, at=timestamp())
        query = f"""
            SELECT guidelines, count(DISTINCT task) FROM answers JOIN tasks USING (task)
            WHERE set_aside IS NULL AND stage != {Stage.RULES:d} GROUP BY 1
        """
        shown = {stage.label: list(instructions_for(opened, stage)) for stage in STAGES}
        return Guidelines(opened.guidelines_version(), shown, dict(opened.rows(query)))


def _read_rules(path: Path) -> Lines:
    with open_binary(path) as stream:
        if (head := stream.read(4096)).startswith(_DOCUMENTS) or b"\0" in head:
            raise SqgError(f"{path} is not plain text. Save the guidelines as text or Markdown, in UTF-8.")
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise SqgError(f"{path} is longer than {MAX_CHARACTERS:,} characters, and tops every sheet. Shorten it.")
    rules: Lines = {}
    section, section_level = None, 0
    for level, block in _blocks(text):
        stage = _STAGE_OF_HEADING.get(re.split(r"\W+", block.casefold())[0]) if level else None
        if stage or 0 < level <= section_level:
            section, section_level = stage, level
        for each in [section] if section else [stage.label for stage in STAGES]:
            rules.setdefault(each, []).append(f"{block.rstrip(':')}:" if level else block)
    # Headings alone, such as the title, do not replace the rules of a stage.
    has_text = {block for level, block in _blocks(text) if not level}
    if not (rules := {stage: lines for stage, lines in rules.items() if has_text.intersection(lines)}):
        raise SqgError(f"{path} holds no guidelines. Write them, or go back to the toolkit's with --reset.")
    return rules


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each heading with its level, and each paragraph or list item on one line, with the level 0."""
    words: list[str] = []
    for line in [*map(str.strip, text.splitlines()), ""]:
        heading, bullet = _HEADING.fullmatch(line), _BULLET.match(line)
        if words and (heading or bullet or not line or _OWN_LINE.match(line)):
            yield 0, " ".join(words)
            words = []
        if heading:
            yield len(heading[1]), heading[2]
        elif any(map(str.isalnum, line)):
            words += line[bullet.end() if bullet else 0 :].split()


def _read_examples(project: Project, path: Path) -> Lines:
    examples: Lines = {"vote": [], "span": [], PASSAGES: []}
    secret = {respaced(text) for (text,) in project.rows("SELECT text FROM gold")}
    for gold in gold_in_table(path):
        if respaced(gold.text) in secret:
            raise SqgError(
                f"{path}: the passage {quoted(gold.text)} is gold, and everybody would read its answers. "
                "Take the examples from other passages."
            )
        examples[PASSAGES].append(respaced(gold.text))
        for turn, truth in zip(gold.suggestions, gold.truths, strict=True):
            asked, why = f"“{turn.original_question}” ({turn.original_answer})", truth.explanation
            if truth.span is None:
                examples["vote"].append(f"Example: delete {asked}. {why}".strip())
                continue
            shown = excerpt(gold.text, truth.span)
            rewrite = f" Rewrite: “{truth.question}”" if truth.question != turn.original_question else ""
            examples["vote"].append(f"Example: keep {asked}, from “{shown}”. {why}".strip())
            examples["span"].append(f"Example: for {asked}, mark “{shown}”.{rewrite} {why}".strip())
    if len(examples["vote"]) > MAX_EXAMPLES:
        raise SqgError(f"{path} has more than {MAX_EXAMPLES} examples, and tops every sheet. Keep the best.")
    return examples
