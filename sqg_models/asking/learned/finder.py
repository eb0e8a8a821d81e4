"""Answer candidates from the shipped scorer."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from sqg_data.english.lexicon import DEMONSTRATIVES, word_set
from sqg_data.records import Span
from sqg_models.asking.candidates import CONTENT_TAGS, Candidate
from sqg_models.asking.learned.features import WordEncoder
from sqg_models.asking.learned.phrases import Words, find_words
from sqg_models.asking.learned.scorer import PhraseScorer
from sqg_models.asking.pos_tagging import Tag
from sqg_models.asking.topics import POINTER

WEIGHTS_FILE = Path(__file__).parents[2] / "shipped" / "picker" / "model.safetensors"

ANSWERS_PER_PART = 4  # for `Picker`: a long text is covered, yet a dull stretch can be passed over

_CLOSERS = frozenset("\"'”’)]")
_NO_FIRST_WORDS = DEMONSTRATIVES | word_set("very quite rather too")
_LIKELIEST_PHRASES = 200  # of a chunk; the rest have next to no probability
# Questions about one sentence tend to give each other's answers away.
_WEIGHT_OF_NEXT_IN_SENTENCE = 0.5


class LearnedFinder:
    """Finds candidates as `find_candidates` does, but none overlaps another."""

    def __init__(self, encoder_copy: str | None = None) -> None:
        self._encoder = WordEncoder(encoder_copy)
        self._scorer = PhraseScorer().eval()
        self._scorer.load_state_dict(load_file(WEIGHTS_FILE))

    def __call__(self, text: str, chunk: Span) -> Iterator[Candidate]:
        words = find_words(chunk.of(text))
        if not words.phrases:
            return
        (features,) = self._encoder.features([words])
        with torch.no_grad():
            # SQuAD's taste in answers does better than CoQA's own, even on CoQA's validation split.
            probabilities = self._scorer([features], standalone=[True])[0].exp()
        pointers = [Span(*found.span()) for found in POINTER.finditer(text, chunk.start, chunk.end)]
        for candidate in _candidates(words, features.phrases, probabilities, chunk.start):
            if not any(map(candidate.span.overlaps, pointers)):
                yield candidate


def _candidates(words: Words, phrases: Tensor, probabilities: Tensor, shift: int) -> Iterator[Candidate]:
    statements = {each for each in words.sentences if _is_statement(words, each)}
    found_in: Counter[range] = Counter()
    for share, phrase in sorted(_peaks(phrases, probabilities), key=lambda peak: -peak[0]):
        sentence = next(sentence for sentence in words.sentences if phrase.start in sentence)
        if (statements and sentence not in statements) or _is_unfit(words.texts, phrase, sentence):
            continue
        while phrase.start > sentence.start and words.tags[phrase.start - 1] == Tag.ROUGHLY:
            phrase = range(phrase.start - 1, phrase.stop)  # "fifty" is not true to "over fifty"
        weight = _WEIGHT_OF_NEXT_IN_SENTENCE ** found_in[sentence]
        found_in[sentence] += 1
        yield Candidate(
            Span(words.spans[phrase[0]].start + shift, words.spans[phrase[-1]].end + shift),
            share * weight * len(words.texts),  # a longer chunk has more answers to share out
            tuple(words.texts[index].lower() for index in phrase if words.tags[index] in CONTENT_TAGS),
        )


def _is_statement(words: Words, sentence: range) -> bool:
    """Headings, questions and fragments state no facts. Only a name, such as "rsync", opens one in lower case."""
    texts = words.texts[sentence.start : sentence.stop]
    ending = next((word for word in reversed(texts) if word not in _CLOSERS), "")
    is_cut = texts[0].islower() and words.tags[sentence.start] != Tag.WORD
    return ending.endswith((".", "!", ":")) and any(map(str.islower, texts)) and not is_cut


def _is_unfit(texts: list[str], phrase: range, sentence: range) -> bool:
    """Whether it only points or judges; or is in an aside, whose link to its sentence a generator has to guess."""
    before = texts[sentence.start + 1 : phrase.start]
    return texts[phrase.start].lower() in _NO_FIRST_WORDS or before.count("(") > before.count(")")


def _peaks(phrases: Tensor, probabilities: Tensor) -> Iterator[tuple[float, range]]:
    """Non-maximum suppression: the phrases that no likelier one overlaps, each with its expected F1.

    So "in 1952" and "1952" do not split their vote: the likelier gives the edges, and both count for it.
    """
    probabilities, order = probabilities.topk(min(_LIKELIEST_PHRASES, len(probabilities)))
    starts, stops = phrases[order, 0], phrases[order, 1] + 1  # (P,)
    shared = (torch.minimum(stops[:, None], stops) - torch.maximum(starts[:, None], starts)).clamp(min=0)  # (P, P)
    expected_f1 = (2 * shared / ((stops - starts)[:, None] + stops - starts)) @ probabilities
    taken: set[int] = set()
    for share, phrase in zip(expected_f1.tolist(), map(range, starts.tolist(), stops.tolist()), strict=True):
        if taken.isdisjoint(phrase):
            taken.update(phrase)
            yield share, phrase
