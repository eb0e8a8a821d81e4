"""Kinds of answer that can be told without the passage."""

import re

from sqg_data.relabel.words import Words

_UNKNOWN = re.compile(
    r"|unknown|unkown|unanswerable|cannotanswer|(i )?dont know|not (known|stated|specified|mentioned)"
    r"|((it|the (story|passage|article)) )?(doesnt|does not) say"
)
_YES_OR_NO = frozenset({"yes", "yeah", "yep", "yup", "no", "nope"})
_OTHER_VERDICT = re.compile(
    r"true|false|maybe|probably|possibly|apparently|sure|of course|not (really|yet|exactly|always|at all|quite)"
    r"|(he|she|it|they) (is|are|was|were|did|does|do|has|have|had|can|could|will|would)(nt| not)?"
)
_COMMENT_FOLLOWS = re.compile(r"\W*\w+\s*[,.;:!(](?!\s*\d)")  # "No, he left", but neither "No one" nor "No. 5"
_LIST = re.compile(r"[,;&]\s|\band\b", re.IGNORECASE)


def is_unknown(answer: Words) -> bool:
    return _UNKNOWN.fullmatch(" ".join(answer.keys)) is not None


def is_yes_or_no(answer: Words) -> bool:
    if answer.keys and answer.keys[0] in _YES_OR_NO:
        return len(answer.keys) == 1 or answer.keys[0] != "no" or _COMMENT_FOLLOWS.match(answer.text) is not None
    return _OTHER_VERDICT.fullmatch(" ".join(answer.keys)) is not None


def is_list(answer: Words) -> bool:
    return _LIST.search(answer.text) is not None
