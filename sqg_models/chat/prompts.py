"""The request for one question, and the question in its reply."""

import re
from collections.abc import Mapping, Sequence

from sqg_data.chat.prompts import Prompt, UnusableReplyError
from sqg_data.records import Passage, Turn
from sqg_data.text import sentence_at
from sqg_models.chat.settings import ChatSettings

MAX_QUESTION_CHARACTERS = 300
_SENTENCE_REACH = 300  # characters on each side of the answer, for text without full stops
_USUAL_QUESTION_TOKENS = 12

_TASK = (
    'You write reading-comprehension questions. Write one question about the "passage" whose answer is exactly the '
    '"answer", as it is used in the "sentence". The question must not contain the answer. {style} Reply with the '
    "question alone, on one line."
)
_CONVERSATIONAL = _TASK.format(
    style='It is the next question of the "conversation" so far: keep it short, as people talk, and repeat no earlier '
    "question. Use a pronoun only for something that the conversation has just named."
)
_STANDALONE = _TASK.format(
    style="It must be clear to somebody who has not seen the passage: name what it is about, and never mention the "
    "passage, the text or the author."
)

_BUILT, _PAINTED = "Ada Ross built the Tay lighthouse in 1832.", "She painted it red, to be seen in fog."
_SAMPLE = {"passage": f"{_BUILT} {_PAINTED}"}
_OPENING = "Who built the Tay lighthouse?"
_CONVERSATIONAL_EXAMPLES: Sequence[tuple[Mapping[str, object], str]] = (
    ({**_SAMPLE, "conversation": [], "sentence": _BUILT, "answer": "Ada Ross"}, _OPENING),
    (
        {
            **_SAMPLE,
            "conversation": [{"question": _OPENING, "answer": "Ada Ross"}],
            "sentence": _PAINTED,
            "answer": "red",
        },
        "What colour did she paint it?",
    ),
)
_STANDALONE_EXAMPLES: Sequence[tuple[Mapping[str, object], str]] = (
    ({**_SAMPLE, "sentence": _BUILT, "answer": "1832"}, "When was the Tay lighthouse built?"),
    ({**_SAMPLE, "sentence": _PAINTED, "answer": "red"}, "What colour did Ada Ross paint the Tay lighthouse?"),
)

_WRAPPING = re.compile(r"^[\s*`]*(?:(?:question|q)\s*\d*\s*:|\d+[.)]\s|-\s)?[\s*`]*", re.IGNORECASE)
_IN_QUOTES = re.compile(r'["“](.*\?)["”]')


def prompt_for(
    passage: Passage, turn: Turn, earlier: Sequence[tuple[Turn, str]], settings: ChatSettings
) -> Prompt[str]:
    """`earlier` has the turns before this one, each with the question that the model wrote, or none."""
    # The passage comes first, so that a server can reuse its work on the start of the last prompt.
    data: dict[str, object] = {"passage": _window(passage.passage, turn, settings.window_characters)}
    if not settings.standalone:
        turns = [{"question": question, "answer": each.answer} for each, question in earlier if question]
        data["conversation"] = turns[max(len(turns) - settings.previous_turns, 0) :]
    data |= {"sentence": _sentence(passage, turn), "answer": turn.answer}
    task, examples = (
        (_STANDALONE, _STANDALONE_EXAMPLES) if settings.standalone else (_CONVERSATIONAL, _CONVERSATIONAL_EXAMPLES)
    )
    return Prompt(task, data, question_in, _USUAL_QUESTION_TOKENS, examples=examples)


def question_in(reply: str) -> str:
    """The one line of `reply` that is a question, without a label, emphasis or quotation marks around it."""
    lines = (" ".join(_unwrapped(line).split()) for line in reply.splitlines())
    questions = [line for line in lines if line.rstrip("\"”'’").endswith("?") and any(map(str.isalpha, line))]
    if len(questions) != 1 or len(questions[0]) > MAX_QUESTION_CHARACTERS or not questions[0].isprintable():
        raise UnusableReplyError("the reply was not one short question")
    return questions[0]


def _unwrapped(line: str) -> str:
    bare = _WRAPPING.sub("", line, count=1).rstrip(" \t*`")
    return quoted[1] if (quoted := _IN_QUOTES.fullmatch(bare)) else bare


def _window(text: str, turn: Turn, size: int) -> str:
    """More of it lies before the answer, where a question's subject tends to be."""
    start = max(min(turn.start - size * 2 // 3, len(text) - size), 0)
    return text[start : max(start + size, turn.end)]


def _sentence(passage: Passage, turn: Turn) -> str:
    """Shows which place is meant, where the answer's words occur more than once."""
    first, last = passage.sentences[turn.sentence], passage.sentences[sentence_at(passage.sentences, turn.end - 1)]
    return passage.passage[max(first.start, turn.start - _SENTENCE_REACH) : min(last.end, turn.end + _SENTENCE_REACH)]
