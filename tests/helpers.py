"""What tests of every package share."""

from pathlib import Path

from click.testing import CliRunner

from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import keeping, write_dataset
from sqg_data.records import Passage, Turn
from sqg_data.text import sentence_at, split_sentences

CASES = Path(__file__).parent / "cases"  # small files of the kinds that people really have


def run(group, *arguments, stdin=None):
    """Run a command that must succeed. The result has `stdout` and `stderr`."""
    result = CliRunner().invoke(group, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def refusal(group, *arguments):
    """Run a command that must fail with a one-line error, and return that line."""
    result = CliRunner().invoke(group, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code != 0, result.output
    line = result.stderr.splitlines()[-1]
    assert line.startswith("Error: "), result.stderr
    return line


def make_passage(text, turns, passage_id="p"):
    """A passage from (question, answer) pairs, each answer at its first occurrence in `text`."""
    sentences = split_sentences(text)
    placed = []
    for turn_id, (question, answer) in enumerate(turns, 1):
        start = text.index(answer)
        placed.append(Turn(turn_id, question, answer, start, start + len(answer), sentence_at(sentences, start)))
    return Passage(passage_id, "test", text, sentences, tuple(placed))


def make_dataset(path, train=(), validation=(), test=()):
    """A dataset folder that holds the given passages, with every turn kept. Returns `path`."""
    with write_dataset(path, Manifest()) as writer:
        for split, passages in {"train": train, "validation": validation, "test": test}.items():
            for passage in passages:
                writer.add(passage, split, [keeping(passage, turn, split) for turn in passage.turns])
    return path
