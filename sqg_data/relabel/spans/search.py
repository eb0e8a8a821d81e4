"""The search for an answer with no exact match in its evidence, from the strictest kind of match to the loosest."""

import re
from dataclasses import dataclass

from sqg_data.english.numbers import cardinal, is_number
from sqg_data.records import SourceTurn
from sqg_data.relabel.spans import list_answers
from sqg_data.relabel.spans.boundaries import expand_to_phrase, without_dangling_words
from sqg_data.relabel.spans.exact_match import exact_runs, shared_context, truncated_match, words_outside
from sqg_data.relabel.spans.fuzzy_match import FuzzyMatch, best_fuzzy_match
from sqg_data.relabel.spans.word_matching import stem
from sqg_data.relabel.spans.words import Words, read_words
from sqg_data.relabel.turn_types import QuestionType
from sqg_data.relabel.verdicts import Category, Verdict

_WINDOW = 20  # words beyond the evidence, within its sentences, that an answer may extend into
_HIGH_RECALL = 0.66  # shares of the answer's content words
_LOW_RECALL = 0.3
_MAX_PARAPHRASE_RATIO = 3  # words of evidence for each of the answer
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|whom|whose|name|where|when|year|date|old)\b", re.IGNORECASE)


def search(passage: Words, turn: SourceTurn, asked: QuestionType) -> Verdict:
    answer = read_words(turn.answer)
    if not answer.keys or not passage.keys:
        return Verdict(Category.NOT_FOUND)
    evidence = passage.run_under(turn.evidence) if turn.evidence else range(0)
    cut = truncated_match(passage.text, turn.answer, turn.evidence) if turn.evidence else None
    if cut and (run := passage.run_under(cut)):
        return Verdict(Category.SAME_WORDS, passage.span(run))
    attempt = _Search(passage, turn.question, asked, answer, evidence or passage.whole)
    return attempt.from_evidence() if evidence else attempt.without_evidence()


@dataclass(slots=True)
class _Search:
    passage: Words
    question: str
    asked: QuestionType
    answer: Words
    evidence: range

    def from_evidence(self) -> Verdict:
        runs = exact_runs(self.passage, self.answer.keys)
        exact = min(runs, key=lambda run: words_outside(run, self.evidence), default=None)
        if exact and words_outside(exact, self.evidence) < len(exact):
            return self._keep(Category.SAME_WORDS, exact)
        sentences = self.passage.sentences_around(self.evidence, _WINDOW)
        fuzzy = best_fuzzy_match(self.passage, self.answer, sentences, self.evidence)
        if fuzzy and self._is_ordinal_for_count(fuzzy):
            fuzzy = None
        # An inflected match in the evidence beats an exact match elsewhere. A looser match does not.
        if fuzzy and not fuzzy.missing and not (exact and (fuzzy.loose or fuzzy.extra or self._is_off_evidence(fuzzy))):
            return self._as_list(sentences, fuzzy) or self._keep_fuzzy(fuzzy)
        if self._takes_reasoning():
            # A count or a choice that the evidence does not state was inferred. A match elsewhere is chance.
            stated = [run for run in runs if not words_outside(run, sentences) or self._counts_what_is_asked(run)]
            if stated:
                return self._keep(Category.SOME_WORDS, min(stated, key=lambda run: words_outside(run, self.evidence)))
            return Verdict(Category.INFERRED)
        if exact:
            return self._keep(Category.EXACT_ELSEWHERE, exact)
        return self._as_list(sentences, fuzzy) or self._from_part(fuzzy)

    def without_evidence(self) -> Verdict:
        question = read_words(self.question)
        if runs := exact_runs(self.passage, self.answer.keys):
            run = max(runs, key=lambda run: shared_context(self.passage, run, question))
            names_a_thing = question.content - {"how", "many"}
            if self._is_count() and names_a_thing and not shared_context(self.passage, run, question):
                return Verdict(Category.NOT_FOUND)
            return self._keep(Category.ONLY_OCCURRENCE if len(runs) == 1 else Category.LIKELIEST_OCCURRENCE, run)
        fuzzy = best_fuzzy_match(self.passage, self.answer, self.evidence, self.evidence)
        if listed := self._as_list(self.evidence, fuzzy):
            return listed
        if fuzzy is None or fuzzy.recall < _HIGH_RECALL or fuzzy.lacks_number or self._takes_reasoning():
            return Verdict(Category.INFERRED if self._takes_reasoning() else Category.NOT_FOUND)
        category = Category.SOME_WORDS if fuzzy.missing else Category.MOST_WORDS
        return self._keep(category, expand_to_phrase(self.passage, fuzzy, self.evidence))

    def _from_part(self, fuzzy: FuzzyMatch | None) -> Verdict:
        """Decide an answer of which the evidence's sentences have only some words, or none."""
        if fuzzy and fuzzy.recall >= _HIGH_RECALL and not fuzzy.lacks_number:
            return self._keep_fuzzy(fuzzy)
        far = self._whole_answer_elsewhere()
        if far and (len(far.found) > 1 or not self.answer.text[1:].islower()):  # one common word is there by chance
            return self._keep(Category.SOME_WORDS, expand_to_phrase(self.passage, far, self.evidence))
        if fuzzy.lacks_number if fuzzy else any(is_number(key) and key != "1" for key in self.answer.keys):
            return Verdict(Category.INFERRED)
        if fuzzy and fuzzy.recall >= _LOW_RECALL and not self._is_off_evidence(fuzzy):
            return self._keep_fuzzy(fuzzy)
        paraphrase = self._as_paraphrase()
        if far and not paraphrase.span:
            return self._keep(Category.PARAPHRASE, expand_to_phrase(self.passage, far, self.evidence))
        return paraphrase

    def _whole_answer_elsewhere(self) -> FuzzyMatch | None:
        far = best_fuzzy_match(self.passage, self.answer, self.passage.whole, self.evidence)
        return far if far and not (far.missing or far.loose) and far.extra <= len(far.found) // 3 else None

    def _as_list(self, region: range, fuzzy: FuzzyMatch | None) -> Verdict | None:
        parts = list_answers.items(self.answer)
        if not parts or (fuzzy and not fuzzy.missing and list_answers.is_compact(self.passage, self.answer, fuzzy.run)):
            return None
        if run := list_answers.covering_run(self.passage, parts, region):
            if not list_answers.is_compact(self.passage, self.answer, run):
                return Verdict(Category.SCATTERED)
            if fuzzy and fuzzy.run.start <= run.stop and run.start <= fuzzy.run.stop:
                run = range(min(run.start, fuzzy.run.start), max(run.stop, fuzzy.run.stop))
            return self._keep(Category.SOME_WORDS, run)
        if fuzzy and "and" in self._keys(self.evidence) and len(self.evidence) <= len(self.answer.keys) + 2:
            return self._as_paraphrase()  # the same list, with "he" for a name
        if run := list_answers.covering_run(self.passage, parts, self.passage.whole):
            is_compact = list_answers.is_compact(self.passage, self.answer, run)
            return self._keep(Category.SOME_WORDS, run) if is_compact else Verdict(Category.SCATTERED)
        return None

    def _as_paraphrase(self) -> Verdict:
        """Short evidence is the answer in other words, unless a name or a date was asked for."""
        run = without_dangling_words(self.passage, self.evidence)
        is_short = 0 < len(run) <= _MAX_PARAPHRASE_RATIO * len(self.answer.keys)
        lacks_name = _ASKS_FOR_A_NAME.search(self.question) and not self.answer.content & set(self._keys(run))
        crosses_sentences = any(map(self.passage.opens_sentence, run[1:]))
        if not is_short or lacks_name or self.asked is QuestionType.CHOICE or crosses_sentences:
            return Verdict(Category.NOT_FOUND)
        return self._keep(Category.PARAPHRASE, run)

    def _keep_fuzzy(self, fuzzy: FuzzyMatch) -> Verdict:
        run = expand_to_phrase(self.passage, fuzzy, self.evidence)
        # If few words match, as in "they would be hostages", take evidence of about the answer's length whole.
        if 2 * len(run) < len(self.answer.keys) >= len(self.evidence) - 2 and not self._is_off_evidence(fuzzy):
            whole = range(min(run.start, self.evidence.start), max(run.stop, self.evidence.stop))
            return self._keep(Category.SOME_WORDS, without_dangling_words(self.passage, whole) or run)
        if not (fuzzy.missing or fuzzy.extra or fuzzy.loose or fuzzy.reordered or self._is_off_evidence(fuzzy)):
            return self._keep(Category.SAME_WORDS, run)
        return self._keep(Category.MOST_WORDS if fuzzy.recall >= _HIGH_RECALL else Category.SOME_WORDS, run)

    def _keep(self, category: Category, run: range) -> Verdict:
        return Verdict(category, self.passage.span(run))

    def _keys(self, run: range) -> list[str]:
        return self.passage.keys[run.start : run.stop]

    def _is_off_evidence(self, fuzzy: FuzzyMatch) -> bool:
        return words_outside(fuzzy.run, self.evidence) >= len(fuzzy.run)

    def _is_count(self) -> bool:
        is_one_number = len(self.answer.content) == 1 and any(map(is_number, self.answer.keys))
        return self.asked is QuestionType.COUNT and is_one_number

    def _is_ordinal_for_count(self, fuzzy: FuzzyMatch) -> bool:
        return self._is_count() and any(cardinal(key) != key for key in self._keys(fuzzy.run))

    def _takes_reasoning(self) -> bool:
        return self._is_count() or (self.asked is QuestionType.CHOICE and len(self.answer.content) == 1)

    def _counts_what_is_asked(self, run: range) -> bool:
        """Whether a number is followed by a word of the question, as "three cats" is for "How many cats?"."""
        asked_about = set(map(stem, read_words(self.question).content))
        return self._is_count() and any(stem(key) in asked_about for key in self._keys(range(run.stop, run.stop + 2)))
