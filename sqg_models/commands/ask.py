"""`sqg ask`."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import sqg_models
from sqg_data.commands.options import PATH, json_option
from sqg_data.errors import SqgError
from sqg_data.terminal import printable
from sqg_models.commands.options import run_argument, set_option

if TYPE_CHECKING:
    from sqg_models.runs.run import Checkpoint

_OFFSETS = re.compile(r"([0-9]{1,12}):([0-9]{1,12})")
_OPTION_ORDER = "sqg.option_order"


class _CommandThatKeepsOrder(click.Command):
    """Click collects each option's values separately, which would lose the order of --answer among --offsets."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        *_, order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_OPTION_ORDER] = [parameter.name for parameter in order]
        return super().parse_args(ctx, args)


@click.command(cls=_CommandThatKeepsOrder)
@run_argument
@click.argument("passage", type=PATH, default="-")
@click.option("--answer", "words", multiple=True, metavar="TEXT", help="An answer, as words of the passage.")
@click.option("--offsets", multiple=True, metavar="START:END", help="An answer, by its offsets in the passage.")
@click.option("--count", type=click.IntRange(min=1), help="How many answers to pick.  [default: one for 35 words]")
@click.option("--check", is_flag=True, help="Drop the questions from which a QA model misses the answer.")
@click.option("--checkpoint", type=click.Choice(["best", "last"]), default="best", show_default=True)
@json_option
@set_option
def ask(
    run: Path,
    passage: Path,
    words: tuple[str, ...],
    offsets: tuple[str, ...],
    count: int | None,
    check: bool,
    checkpoint: "Checkpoint",
    as_json: bool,
    assignments: tuple[str, ...],
) -> None:
    """Ask a series of questions about the text in the file PASSAGE, or on standard input.

    --answer and --offsets can be repeated. With neither, it picks the answers itself.
    """
    from sqg_data.progress import note
    from sqg_models.asking.texts import name_of, read_text
    from sqg_models.settings.base import parse_assignments

    answers = _in_order_given(words, offsets)
    if answers and count:
        raise SqgError("--count says how many answers to pick. Leave it out, or else --answer and --offsets.")
    text = read_text(passage)
    asker = sqg_models.Asker(run, check=check, checkpoint=checkpoint, settings=parse_assignments(assignments))
    try:
        asked = asker.ask(text, answers or None, count=count)
    except SqgError as error:
        raise SqgError(f"{printable(name_of(passage))}: {error}") from error

    if as_json:
        click.echo(json.dumps(asdict(asked), indent=2))  # in ASCII, which leaves no control code unescaped
    else:
        for number, turn in enumerate(asked.turns, 1):
            click.echo(f"Q{number}: {_one_line(turn.question)}\nA{number}: {_one_line(turn.answer)}")
    if check:
        note(f"The check dropped {len(asked.dropped):,} of {len(asked.turns) + len(asked.dropped):,} questions.")
    if count and len(asked.turns) < count:
        note(f"Found only {len(asked.turns):,} of the {count:,} questions asked for.")


def _in_order_given(words: tuple[str, ...], offsets: tuple[str, ...]) -> list[str | tuple[int, int]]:
    values: dict[str, Iterator[str | tuple[int, int]]] = {"words": iter(words), "offsets": map(_parse_offsets, offsets)}
    return [next(values[name]) for name in click.get_current_context().meta[_OPTION_ORDER] if name in values]


def _parse_offsets(value: str) -> tuple[int, int]:
    if not (match := _OFFSETS.fullmatch(value)):
        raise SqgError(f"--offsets {value!r}: write START:END, as in --offsets 10:24.")
    return int(match[1]), int(match[2])


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
