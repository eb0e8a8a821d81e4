"""The sentence-level SQuAD of Zhou et al. (2017): line-aligned files of lower-cased Penn Treebank tokens.

`NAME.source.txt` holds the sentences, `NAME.target.txt` the questions, `NAME.bio` the answers as a tag for each token,
and `NAME.case` the capitals.
"""

import re
import reprlib
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.files import bounded_lines, open_text, portable_name
from sqg_data.records import WIKIPEDIA, Conversation, SourceTurn, Span
from sqg_data.text import trim

_SENTENCES = ".source.txt"
_FILE_NAME = re.compile(r"(?P<name>.*)(?P<part>\.source\.txt|\.target\.txt|\.bio|\.case|\.ner|\.pos)(?P<gzip>(\.gz)?)")
_TOKEN = re.compile(r"[^ \t]+")  # a no-break space is part of its token, as in "2 1/2"
_ONE_ANSWER = re.compile(r"O*(BI*)O*")


def is_zhou_file(path: Path) -> bool:
    return _FILE_NAME.fullmatch(path.name) is not None


def files_read(path: Path, *, restore_capitals: bool) -> list[Path]:
    """The sentences at `path`, then the files beside it that go with them: questions, answers and perhaps capitals."""
    named = _FILE_NAME.fullmatch(path.name)
    if named is None:
        return [path]
    parts = [_SENTENCES, ".target.txt", ".bio", *([".case"] if restore_capitals else [])]
    files = [path.with_name(f"{named['name']}{part}{named['gzip']}") for part in parts]
    if path != files[0]:
        raise SqgError(f"{path} goes with a file of sentences. Name only that one: {files[0]}")
    if path.is_file() and (missing := [file for file in files if not file.is_file()]):
        raise SqgError(f"{path} needs {missing[0].name} beside it. Put that file in the same folder.")
    return files


def read_zhou(path: Path, *, restore_capitals: bool = False) -> Iterator[Conversation]:
    """A conversation for every line. Its id holds the line's number, so that lines which repeat stay apart."""
    files = files_read(path, restore_capitals=restore_capitals)
    name = portable_name(path).rpartition(_SENTENCES)[0]
    for number, (sentence, question, bio, *case) in _aligned_lines(files):
        tokens = [Span(*token.span()) for token in _TOKEN.finditer(sentence)]
        if case:
            capitals = _tags(case[0], {"UP", "LOW"}, len(tokens), f"{files[3]}, line {number}")
            sentence = _with_capitals(sentence, tokens, capitals)
        answer = trim(sentence, _answer(bio, tokens, f"{files[2]}, line {number}"))
        turn = SourceTurn(1, question.strip(), answer.of(sentence), answer if answer.of(sentence) else None)
        yield Conversation(f"{name}-{number}", WIKIPEDIA, sentence, (turn,), is_one_sentence=True)


def _aligned_lines(files: Sequence[Path]) -> Iterator[tuple[int, Sequence[str]]]:
    for number, lines in enumerate(zip_longest(*map(_lines, files), fillvalue=""), 1):
        blank = [file for file, line in zip(files, lines, strict=True) if not line.strip()]
        if not blank:
            yield number, lines
        elif len(blank) < len(files):
            filled = next(file for file in files if file not in blank)
            raise SqgError(
                f"{blank[0]}, line {number}: empty or missing, though {filled.name} has that line. "
                "The files must match line by line."
            )


def _lines(path: Path) -> Iterator[str]:
    with open_text(path) as text:
        yield from (line.rstrip("\r\n") for _, line in bounded_lines(path, text))


def _tags(line: str, allowed: set[str], token_count: int, place: str) -> list[str]:
    tags = line.split()
    if unknown := [tag for tag in tags if tag not in allowed]:
        raise SqgError(f"{place}: {reprlib.repr(unknown[0])} is not a tag. Use {', '.join(sorted(allowed))}.")
    if len(tags) != token_count:
        raise SqgError(f"{place}: {len(tags)} tags for the sentence's {token_count} tokens. Give each token one tag.")
    return tags


def _answer(line: str, tokens: Sequence[Span], place: str) -> Span:
    marked = _ONE_ANSWER.fullmatch("".join(_tags(line, set("BIO"), len(tokens), place)))
    if marked is None:
        raise SqgError(f"{place}: the tags must mark one answer: B on its first token, I on its others, O elsewhere.")
    return Span(tokens[marked.start(1)].start, tokens[marked.end(1) - 1].end)


def _with_capitals(sentence: str, tokens: Sequence[Span], tags: Sequence[str]) -> str:
    letters = list(sentence)
    for token, tag in zip(tokens, tags, strict=True):
        capital = letters[token.start].upper()
        if tag == "UP" and len(capital) == 1:  # "ß" would become "SS", and move the offsets
            letters[token.start] = capital
    return "".join(letters)
