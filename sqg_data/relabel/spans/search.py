"""The search for an answer that its evidence does not quote: the order in which likenesses are tried."""

import re
from dataclasses import dataclass

from sqg_data.english.numbers import cardinal, is_number
from sqg_data.records import SourceTurn
from sqg_data.relabel.spans import list_answers
from sqg_data.relabel.spans.boundaries import as_phrase, without_dangling_words
from sqg_data.relabel.spans.exact_match import cut_quotation, exact_runs, shared_context, words_outside
from sqg_data.relabel.spans.fuzzy_match import NearMatch, best_near_match
from sqg_data.relabel.spans.word_matching import stem
from sqg_data.relabel.spans.words import Words, read_words
from sqg_data.relabel.turn_types import Asks
from sqg_data.relabel.verdicts import Ground, Verdict

_REACH = 20  # words beyond the evidence, within its sentences, where an answer may run on
_MOST = 0.66  # shares of the answer's content words
_SOME = 0.3
_PARAPHRASE_STRETCH = 3  # words of evidence for each of the answer
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|whom|whose|name|where|when|year|date|old)\b", re.IGNORECASE)


def search(passage: Words, turn: SourceTurn, asked: Asks) -> Verdict:
    answer = read_words(turn.answer)
    if not answer.keys or not passage.keys:
        return Verdict(Ground.NOT_FOUND)
    evidence = passage.run_under(turn.evidence) if turn.evidence else range(0)
    cut = cut_quotation(passage.text, turn.answer, turn.evidence) if turn.evidence else None
    if cut and (run := passage.run_under(cut)):
        return Verdict(Ground.SAME_WORDS, passage.span(run))
    attempt = _Search(passage, turn.question, asked, answer, evidence or passage.whole)
    return attempt.from_evidence() if evidence else attempt.without_evidence()


@dataclass(frozen=True, slots=True)
class _Search:
    passage: Words
    question: str
    asked: Asks
    answer: Words
    evidence: range

    def from_evidence(self) -> Verdict:
        runs = exact_runs(self.passage, self.answer.keys)
        exact = min(runs, key=lambda run: words_outside(run, self.evidence), default=None)
        if exact and words_outside(exact, self.evidence) < len(exact):
            return self._keep(Ground.SAME_WORDS, exact)
        sentences = self.passage.sentences_around(self.evidence, _REACH)
        near = best_near_match(self.passage, self.answer, sentences, self.evidence)
        if near and self._mistakes_rank_for_count(near):
            near = None
        # An inflection in the evidence beats the very word elsewhere. A looser likeness does not.
        if near and not near.missing and not (exact and (near.loose or near.extra or self._is_off_evidence(near))):
            return self._as_list(sentences, near) or self._keep_near(near)
        if self._is_reckoned():
            # A count or a choice that the evidence does not state was worked out. Elsewhere, its word is chance.
            stated = [run for run in runs if not words_outside(run, sentences) or self._counts_what_is_asked(run)]
            if stated:
                return self._keep(Ground.SOME_WORDS, min(stated, key=lambda run: words_outside(run, self.evidence)))
            return Verdict(Ground.INFERRED)
        if exact:
            return self._keep(Ground.QUOTED_ELSEWHERE, exact)
        return self._as_list(sentences, near) or self._from_part(near)

    def without_evidence(self) -> Verdict:
        question = read_words(self.question)
        if runs := exact_runs(self.passage, self.answer.keys):
            run = max(runs, key=lambda run: shared_context(self.passage, run, question))
            names_a_thing = question.content - {"how", "many"}
            if self._is_count() and names_a_thing and not shared_context(self.passage, run, question):
                return Verdict(Ground.NOT_FOUND)
            return self._keep(Ground.ONLY_OCCURRENCE if len(runs) == 1 else Ground.LIKELIEST_OCCURRENCE, run)
        near = best_near_match(self.passage, self.answer, self.evidence, self.evidence)
        if listed := self._as_list(self.evidence, near):
            return listed
        if near is None or near.recall < _MOST or near.lacks_number or self._is_reckoned():
            return Verdict(Ground.INFERRED if self._is_reckoned() else Ground.NOT_FOUND)
        ground = Ground.SOME_WORDS if near.missing else Ground.MOST_WORDS
        return self._keep(ground, as_phrase(self.passage, near, self.evidence))

    def _from_part(self, near: NearMatch | None) -> Verdict:
        """Decide an answer of which the evidence's sentences have only some words, or none."""
        if near and near.recall >= _MOST and not near.lacks_number:
            return self._keep_near(near)
        far = self._whole_answer_elsewhere()
        if far and (len(far.found) > 1 or not self.answer.text[1:].islower()):  # one common word is there by chance
            return self._keep(Ground.SOME_WORDS, as_phrase(self.passage, far, self.evidence))
        if near.lacks_number if near else any(is_number(key) and key != "1" for key in self.answer.keys):
            return Verdict(Ground.INFERRED)
        if near and near.recall >= _SOME and not self._is_off_evidence(near):
            return self._keep_near(near)
        paraphrase = self._as_paraphrase()
        if far and not paraphrase.span:
            return self._keep(Ground.PARAPHRASE, as_phrase(self.passage, far, self.evidence))
        return paraphrase

    def _whole_answer_elsewhere(self) -> NearMatch | None:
        far = best_near_match(self.passage, self.answer, self.passage.whole, self.evidence)
        return far if far and not (far.missing or far.loose) and far.extra <= len(far.found) // 3 else None

    def _as_list(self, region: range, near: NearMatch | None) -> Verdict | None:
        parts = list_answers.items(self.answer)
        if not parts or (near and not near.missing and list_answers.is_compact(self.passage, self.answer, near.run)):
            return None
        if run := list_answers.covering_run(self.passage, parts, region):
            if not list_answers.is_compact(self.passage, self.answer, run):
                return Verdict(Ground.SCATTERED)
            if near and near.run.start <= run.stop and run.start <= near.run.stop:
                run = range(min(run.start, near.run.start), max(run.stop, near.run.stop))
            return self._keep(Ground.SOME_WORDS, run)
        if near and "and" in self._keys(self.evidence) and len(self.evidence) <= len(self.answer.keys) + 2:
            return self._as_paraphrase()  # the same list, with "he" for a name
        if run := list_answers.covering_run(self.passage, parts, self.passage.whole):
            is_compact = list_answers.is_compact(self.passage, self.answer, run)
            return self._keep(Ground.SOME_WORDS, run) if is_compact else Verdict(Ground.SCATTERED)
        return None

    def _as_paraphrase(self) -> Verdict:
        """Short evidence is the answer in other words, unless a name or a date was asked for."""
        run = without_dangling_words(self.passage, self.evidence)
        is_short = 0 < len(run) <= _PARAPHRASE_STRETCH * len(self.answer.keys)
        lacks_name = _ASKS_FOR_A_NAME.search(self.question) and not self.answer.content & set(self._keys(run))
        if not is_short or lacks_name or self.asked is Asks.CHOICE or any(map(self.passage.opens_sentence, run[1:])):
            return Verdict(Ground.NOT_FOUND)
        return self._keep(Ground.PARAPHRASE, run)

    def _keep_near(self, near: NearMatch) -> Verdict:
        run = as_phrase(self.passage, near, self.evidence)
        # Of "they would be hostages" one word is found, and evidence of like length says the rest.
        if 2 * len(run) < len(self.answer.keys) >= len(self.evidence) - 2 and not self._is_off_evidence(near):
            whole = range(min(run.start, self.evidence.start), max(run.stop, self.evidence.stop))
            return self._keep(Ground.SOME_WORDS, without_dangling_words(self.passage, whole) or run)
        if not (near.missing or near.extra or near.loose or near.reordered or self._is_off_evidence(near)):
            return self._keep(Ground.SAME_WORDS, run)
        return self._keep(Ground.MOST_WORDS if near.recall >= _MOST else Ground.SOME_WORDS, run)

    def _keep(self, ground: Ground, run: range) -> Verdict:
        return Verdict(ground, self.passage.span(run))

    def _keys(self, run: range) -> list[str]:
        return self.passage.keys[run.start : run.stop]

    def _is_off_evidence(self, near: NearMatch) -> bool:
        return words_outside(near.run, self.evidence) >= len(near.run)

    def _is_count(self) -> bool:
        return self.asked is Asks.COUNT and len(self.answer.content) == 1 and any(map(is_number, self.answer.keys))

    def _mistakes_rank_for_count(self, near: NearMatch) -> bool:
        return self._is_count() and any(cardinal(key) != key for key in self._keys(near.run))

    def _is_reckoned(self) -> bool:
        return self._is_count() or (self.asked is Asks.CHOICE and len(self.answer.content) == 1)

    def _counts_what_is_asked(self, run: range) -> bool:
        """Whether a number is followed by a word of the question, as "three cats" is for "How many cats?"."""
        asked_about = set(map(stem, read_words(self.question).content))
        return self._is_count() and any(stem(key) in asked_about for key in self._keys(range(run.stop, run.stop + 2)))
