"""From a statement to a question: wh-movement, subject-auxiliary inversion and do-support, over a dependency tree."""

from collections.abc import Callable, Sequence

from sqg_models.linguistics.trees import AUXILIARIES, Tree

INTERROGATIVES = ("what", "who", "which", "whose", "when", "where", "why", "how", "how many", "how much", "how long")

_ADVERBIAL = frozenset({"when", "where", "why", "how", "how long"})  # these stand for a preposition too
_BEFORE_A_NOUN = frozenset({"nummod", "poss", "amod", "compound", "nmod", "quantmod"})
_SAME_ROLE = frozenset({"conj", "appos"})
_BE = frozenset({"am", "is", "are", "was", "were", "'s", "'re", "'m"})
_DO = {"VBD": "did", "VBZ": "does", "VBP": "do"}


def transform(
    words: Sequence[str], tree: Tree, answer: range, interrogative: str, base_form: Callable[[str], str]
) -> list[str]:
    """The question for `answer` that opens with `interrogative`. Without a verb, that takes the answer's place."""
    verb = tree.governing_verb(answer)
    if verb is None:
        rest = [*words[: answer.start], *interrogative.split(), *words[answer.stop :]]
        return [word for word in rest if word[0].isalnum() or word[0] == "'"]

    gap, kept_noun = _gap(tree, answer, verb, interrogative)
    opening = [*interrogative.split(), *(words[each] for each in kept_noun)]
    subject = tree.subject(verb)
    predicate = [each for each in tree.clause(verb, answer) if each not in gap and each not in subject]
    # What stood before the subject, as in "In 1990 she left", goes to the end.
    predicate.sort(key=lambda each: each < min(subject, default=0))
    if not subject or gap.issuperset(subject):
        return [*opening, *(words[each] for each in predicate)]

    written = {each: words[each] for each in predicate}
    auxiliary = next((each for each in tree.children[verb] if tree.relations[each] in AUXILIARIES), None)
    if auxiliary in written and tree.tags[auxiliary] != "TO":
        fronted = written.pop(auxiliary)
    elif words[verb] in _BE and verb in written:
        fronted = written.pop(verb)
    elif tree.tags[verb] in _DO:
        fronted = _DO[tree.tags[verb]]
        written[verb] = base_form(words[verb])
    else:
        fronted = "was"  # a bare participle, as in "a bridge built in 1900"
    return [*opening, fronted, *(words[each] for each in subject if each not in gap), *written.values()]


def _gap(tree: Tree, answer: range, verb: int, interrogative: str) -> tuple[set[int], list[int]]:
    """The words that leave the clause, and those of them that follow the interrogative, as in "how many boats"."""
    head, kept_noun = tree.head_of(answer), []
    if tree.relations[head] in _BEFORE_A_NOUN and interrogative not in _ADVERBIAL and tree.heads[head] > answer[-1]:
        head = tree.heads[head]
        kept_noun = list(range(answer.stop, head + 1))
    while tree.relations[head] in _SAME_ROLE and tree.heads[head] not in (head, verb):
        head = tree.heads[head]
    if interrogative in _ADVERBIAL and tree.relations[head] in ("pobj", "pcomp"):
        head = tree.heads[head]
    return {*answer, *(() if head == verb else tree.subtree(head))}, kept_noun
