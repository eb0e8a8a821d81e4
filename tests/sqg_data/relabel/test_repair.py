import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.english.lexicon import word_set
from sqg_data.records import Conversation, SourceTurn, Span
from sqg_data.relabel import relabel

PASSAGE = "Rain fell. Mia waved, and she smiled. Omar ran, and he fell. The tree house shook."
RAIN = Span(0, 4)


def last_decision(deleted, answer, question, *, earlier="What fell?", turn_id=3, rewrite=True):
    """The decision on `question`, which follows a kept turn and then a deleted one."""
    turns = (
        SourceTurn(1, earlier, "Rain", RAIN),
        SourceTurn(2, deleted, answer),
        SourceTurn(turn_id, question, "Rain", RAIN),
    )
    _, removed, decision = relabel(Conversation("p", "test", PASSAGE, turns), "train", rewrite=rewrite)
    assert not removed.keep
    return decision


@pytest.mark.parametrize(
    ("deleted", "answer", "question", "expected"),
    [
        ("Was he taking any vitamins?", "yes", "What kind?", "What kind of vitamins?"),
        ("Did he buy a red van?", "no", "What kind?", "What kind of van?"),
        ("Does she have goats?", "yes", "How many?", "How many goats does she have?"),
        ("Was she in a choir?", "yes", "Which one?", "Which choir was she in?"),
        ("Is a pilot named?", "yes", "Who?", "Which pilot is named?"),
        ("Did they pack lunch?", "yes", "What lunch?", "What lunch did they pack?"),
        ("Did she ever move?", "yes", "And when?", "And when did she move?"),
        ("Did the dam burst?", "yes", "When did that happen?", "When did the dam burst?"),
        ("Was he cross?", "Yes.", "why", "why was he cross"),
        ("Will he sing?", "Nope", "Why not?", "Why won't he sing?"),
        ("DID HE SING?", "no", "HOW COME?", "WHY DIDN'T HE SING?"),
        ("Did anyone else carry it?", "yes", "Who?", "Who else carried it?"),
        ("Does someone watch the gate?", "yes", "Who?", "Who watches the gate?"),
        ("Was there anyone who stayed?", "yes", "Who?", "Who stayed?"),
        ("Did she hand anything to him?", "yes", "What?", "What did she hand to him?"),
        ("Did he argue with anyone?", "yes", "With whom?", "With whom did he argue?"),
        ("Did they argue?", "yes", "What about?", "What did they argue about?"),
        ("Did she win?", "yes", "By how many points?", "By how many points did she win?"),
        ("Does he paint?", "yes", "What?", "What does he paint?"),
        ("Did Omar win the cup?", "no", "Who did?", "Who won the cup?"),
        ("Did he hide it in the shed?", "no", "Where?", "Where did he hide it?"),
        ("Did either of them stop?", "yes", "Which one?", "Which one stopped?"),
        ("How many ships sank?", "nine", "Name one.", "Name one of the ships."),
        ("How many ships sank?", "nine", "What were they?", "What were the ships?"),
        ("Anything else?", "yes", "What?", "What else?"),
        ("Does she have an uncle?", "yes", "What is his name?", "What is the uncle's name?"),
        ("Did Mia stay?", "no", "Where did she go?", "Where did Mia go?"),
        ("Is the tree house new?", "no", "When was it built?", "When was the tree house built?"),
        ("Did they offer any prize?", "yes", "When?", "When did they offer some prize?"),
        ("Did they offer any prizes?", "yes", "When?", "When did they offer prizes?"),
        ("Did anyone faint?", "yes", "Where?", "Where did someone faint?"),
        ("Did anyone flabbergast him?", "yes", "Who?", "Who flabbergasted him?"),
        ("Did she knit anything special for him?", "yes", "What exactly?", "What did she knit for him?"),
        ("Did he resign?", "yes", "Why did he do that?", "Why did he resign?"),
        ("Does she think it is fair?", "no", "Why not?", "Why doesn't she think it is fair?"),
        ("Did he want to swim?", "no", "Why?", "Why didn't he want to swim?"),
        ("Did she know the baker?", "yes", "How?", "How did she know the baker?"),
        ("Was she given a medal?", "yes", "For what?", "For what was she given a medal?"),
        ("Did they wait a long time?", "yes", "How long?", "How long did they wait?"),
        ("Was the crater large?", "yes", "How wide?", "How wide was the crater?"),
        ("Does he keep any tools?", "yes", "Such as?", "What tools does he keep?"),
        ("Was there a witness?", "yes", "Who was that?", "Who was the witness?"),
        ("Did she buy a kite?", "yes", "What color?", "What color was the kite?"),
        ("Do they sell cheese?", "yes", "What kind?", "What kind of cheese?"),
        ("Did she sing at the fair?", "yes", "What song?", "What song did she sing at the fair?"),
        ("Was there anybody else?", "yes", "Who?", "Who else?"),
        ("Any other hobby?", "yes", "Like what?", "What other hobby?"),
        ("Did he leave on Monday?", "no", "When?", "When did he leave?"),
        ("Is he from Peru?", "no", "Where then?", "Where is he from?"),
        ("Is it about pirates?", "no", "What about?", "What is it about?"),
        ("Did he dance with Mia?", "no", "With whom?", "With whom did he dance?"),
        ("Does it have ten rooms?", "no", "How many?", "How many rooms does it have?"),
        ("How many soldiers fled?", "nine", "Who?", "Which soldiers fled?"),
        ("Did Mia shiver?", "no", "What did she wear?", "What did Mia wear?"),
        ("Was he hurt?", "Omar was", "Who hurt him?", "Who hurt Omar?"),
        ("Was the bus late?", "yes", "How long until it got to them?", "How long until the bus got to them?"),
    ],
)
def test_lost_words_are_restored(deleted, answer, question, expected):
    decision = last_decision(deleted, answer, question)
    assert (decision.question, decision.needs_rewrite, decision.original_question) == (expected, True, question)


@pytest.mark.parametrize(
    ("deleted", "answer", "question"),
    [
        ("Did he leave after the vote?", "no", "When?"),  # not "When did he leave after the vote?"
        ("Was she holding a baby?", "yes", "How old?"),
        ("Is it like chess?", "no", "What is the difference?"),
        ("Did the twins pass?", "yes", "Which pupils didn't?"),
        ("Can ice burn?", "yes", "What would cause that?"),
        ("Did he join a club?", "yes", "Who founded that club?"),
        ("Was he married?", "yes", "What is her name?"),
        ("Did they thank Mia?", "yes", "What did she say?"),
        ("Did he come for the cake?", "no", "Why?"),
        ("Did he say that she left?", "yes", "When?"),
        ("Did he take pictures?", "yes", "Of what?"),
        ("Did anyone kidnap him?", "yes", "Who?"),  # a verb that we cannot conjugate with certainty
        ("Was someone famous born there?", "yes", "Who?"),
        ("Was it late, after all that?", "yes", "Why?"),
        ("Did he stay?", "unknown", "Why?"),
        ("Did he walk?", "no", "What did he do instead?"),
    ],
)
def test_without_a_safe_rewrite_the_question_is_only_flagged(deleted, answer, question):
    decision = last_decision(deleted, answer, question)
    assert (decision.question, decision.needs_rewrite) == (question, True)


@pytest.mark.parametrize(
    ("deleted", "answer", "question"),
    [
        ("Did he stay?", "no", "Where did he go?"),
        ("Did it rain?", "yes", "Who won?"),
        ("Did Omar stay?", "no", "Where did she go?"),  # Omar is "he"
        ("Did Mia stay?", "no", "Where did Ada put her hat?"),
        ("Did the lamps fail?", "yes", "What did they do next?"),
        ("Is the tree house new?", "no", "What time was it?"),
        ("Did it rain?", "yes", "What town is this?"),
        ("Did he stay?", "no", "Who wrote this story?"),
        ("By bus?", "no", "How?"),
    ],
)
def test_sound_questions_are_left_alone(deleted, answer, question):
    decision = last_decision(deleted, answer, question)
    assert (decision.question, decision.needs_rewrite) == (question, False)


def test_an_antecedent_in_the_last_kept_turn_is_not_lost():
    assert not last_decision("Did Mia stay?", "no", "Where did she go?", earlier="What wet Mia?").needs_rewrite


def after_opening(deleted, question):
    """The decision on `question`, when all the turns before it are deleted."""
    turns = [SourceTurn(turn_id, *turn) for turn_id, turn in enumerate([*deleted, (question, "Rain", RAIN)], 1)]
    *removed, decision = relabel(Conversation("p", "test", PASSAGE, tuple(turns)), "train")
    assert not any(each.keep for each in removed)
    return decision


@pytest.mark.parametrize(
    ("deleted", "question", "expected"),
    [
        ([("Did Mia stay?", "no"), ("Was she cold?", "yes")], "Where did she go?", "Where did Mia go?"),
        ([("Does he have hens?", "yes"), ("How many?", "nine")], "What kind?", "What kind of hens?"),
        ([("Is farming the work of monks?", "no")], "What is their task?", "What is their task?"),
    ],
)
def test_context_is_sought_in_the_whole_run_of_deleted_turns(deleted, question, expected):
    decision = after_opening(deleted, question)
    assert (decision.question, decision.needs_rewrite) == (expected, True)


def test_a_pronoun_that_never_had_an_antecedent_has_lost_none():
    assert not after_opening([("Was she cold?", "yes")], "Where did she go?").needs_rewrite


def test_a_gap_in_turn_ids_is_no_deletion():
    assert not last_decision("Did he stay?", "yes", "Why?", turn_id=9).needs_rewrite


def test_with_rewriting_off_the_flag_is_still_set():
    decision = last_decision("Did he stay?", "yes", "Why?", rewrite=False)
    assert (decision.question, decision.needs_rewrite) == ("Why?", True)


WORDS = sorted(word_set("did was there he it they Mia Mia's the a any anyone anything else of at with goats have who"))
DELETED = st.text(max_size=20) | st.builds(
    "{} {}?".format,
    st.sampled_from(["Did", "Was", "How many"]),
    st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join),
)
FRAGMENTS = [
    "When?",
    "How many?",
    "How old?",
    "What kind?",
    "What about?",
    "Like what?",
    "Why did he?",
    "Who?",
    "What?",
    "Why?",
    "Where?",
    "Which one?",
    "Who did?",
    "With whom?",
    "What is it?",
    "What goats?",
]


@given(DELETED, st.sampled_from(FRAGMENTS) | st.text(max_size=20))
def test_only_a_flagged_question_changes(deleted, question):
    for answer in ("yes", "no"):
        turns = (SourceTurn(1, deleted, answer), SourceTurn(2, question, "Rain", RAIN))
        first, second = relabel(Conversation("p", "test", PASSAGE, turns), "train")
        assert (first.question, first.needs_rewrite) == (deleted, False)
        assert second.needs_rewrite or second.question == question
