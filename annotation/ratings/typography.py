"""One typography for all questions, whether a system writes plain text or a tokeniser's output.

The spaces around punctuation are thrown away and put back by rule. Where a rule errs, it errs alike for every system.
"""

import re
from collections.abc import Iterator

_TREEBANK = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}", "``": '"', "''": '"'}
_MOSES = {"&apos;": "'", "&quot;": '"', "&amp;": "&", "@-@": "-"}
_TYPOGRAPHIC = {"“": '"', "”": '"', "`": "'", "‘": "'", "’": "'", "--": "—", "–": "-", "…": "..."}
_SPELLINGS = _TREEBANK | _MOSES | _TYPOGRAPHIC
_SPELLING = re.compile("|".join(map(re.escape, _SPELLINGS)))
_MARK = re.compile(r"""[?!,;:.%()\[\]{}$£€¥#&/—"'-]""")

# On text with a space around every mark, in this order.
_INSIDE_WORDS = [
    (r"(?<=\w) ?n ' t\b", "n't"),
    (r"(?<=[\w.)]) ' (s|d|m|ll|re|ve)\b(?! -)", r"'\1"),
    (r"\b([odl]) ' (?=\w\w)", r"\1'"),  # o'clock
    (r"\b(can) (not)\b|\b(gon|wan) (na)\b|\b(got) (ta)\b", r"\1\2\3\4\5\6"),
    (r"(?<=\d) , (?=\d{3}\b)(?<!\d{4} , )", ","),
    (r"(?<=\d) : (?=\d\d\b)", ":"),
    (r"(?<=\d) \. (?=\d)", "."),
    (r"(?<!\bno )(?<!\S)\. (?=\d)", "."),  # .5
    (r"(?<=\b[^\W\d]) \. (?=[^\W\d] \.)", "."),  # u.s.
    (r"(?<=\w) \. (?=(?:com|org|net)\b)", "."),
]
_SPACE_TO_DROP = re.compile(r" (?=[?!,;:%)\]}/—-]|\.(?!\d))|(?<=[(\[{$£€¥#/—-]) ")
_NOT_PLURALS = {"is", "was", "has", "does", "as", "his", "this", "its", "says", "means", "calls"}


def levelled(question: str) -> str:
    """`question` in lower case, with straight quotes and ordinary spacing."""
    text = _SPELLING.sub(lambda match: _SPELLINGS[match[0]], question.lower())
    text = " ".join(_MARK.sub(r" \g<0> ", text).split())
    for pattern, replacement in _INSIDE_WORDS:
        text = re.sub(pattern, replacement, text)
    return _SPACE_TO_DROP.sub("", " ".join("".join(_with_quotes_attached(text.split())).split()))


def _with_quotes_attached(tokens: list[str]) -> Iterator[str]:
    """Each token with the space before it, if it needs one. A lone apostrophe after a plural is a possessive."""
    open_quotes: set[str] = set()
    space = ""
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else ""
        is_quote = token in ("'", '"')
        is_possessive = token == "'" and before.endswith("s") and before not in _NOT_PLURALS
        opens = is_quote and token not in open_quotes and not is_possessive and token in tokens[index + 1 :]
        if opens:
            open_quotes.add(token)
        elif is_quote:
            open_quotes.discard(token)
            space = ""
        yield space + token
        space = "" if opens else " "
