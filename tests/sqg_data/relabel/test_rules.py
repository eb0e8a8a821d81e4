import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.records import REASONS, Conversation, SourceTurn, Span
from sqg_data.relabel import relabel

FILLER = "Time went by. " * 6


def decide(marked, answer, question="What?"):
    """Decide one turn. «…» marks the evidence."""
    passage = marked.replace("«", "").replace("»", "")
    evidence = Span(marked.index("«"), marked.index("»") - 1) if "«" in marked else None
    [decision] = relabel(Conversation("p", "test", passage, (SourceTurn(1, question, answer, evidence),)), "train")
    return passage, decision


def outcome(marked, answer, question="What?"):
    """The passage with its span marked, or why the turn is deleted."""
    passage, decision = decide(marked, answer, question)
    if not decision.keep:
        return decision.reason
    return f"{passage[: decision.start]}‹{passage[decision.start : decision.end]}›{passage[decision.end :]}"


@pytest.mark.parametrize(
    ("marked", "answer", "expected"),
    [
        ("Tom saw «Tom»'s dog.", "Tom", "Tom saw ‹Tom›'s dog."),
        ("«Tom» saw Tom's dog.", "Tom", "‹Tom› saw Tom's dog."),
        ("Then« Tom ran\n»home.", " Tom ran\n", "Then ‹Tom ran›\nhome."),
        ("«She met Ann\nLee».", "Ann Lee", "She met ‹Ann\nLee›."),
        ("😀👨‍👩‍👧 «İ saw Ann».", "ann", "😀👨‍👩‍👧 İ saw ‹Ann›."),
        ("«Acme™ sells Zip™ boots».", "Zip™ boots", "Acme™ sells ‹Zip™ boots›."),
        ("«Acme™ sells boots».", "Acme™", "‹Acme™› sells boots."),
        ("«Acme™ sells boots».", "Acme", "‹Acme›™ sells boots."),
        ("«It was the RED barn».", "The red barn.", "It was ‹the RED barn›."),
        ("«He is Ed (a vet) now».", "Ed, a vet", "He is ‹Ed (a vet)› now."),
        ("«In the U.S. now».", "the U.S.", "In ‹the U.S.› now."),
        ("«He read it, then left».", ", then left", "He read it, ‹then left›."),
        ("A cat. He fed the c«at».", "cat", "A cat. He fed the ‹cat›."),
        ("Then M«ia and Ann» left.", "ia and Ann", "Then ‹Mia and Ann› left."),
        ("Ann woke. Ann sat. «She ate.»", "Ann", "Ann woke. ‹Ann› sat. She ate."),
        ("«No one came».", "no one", "‹No one› came."),
        ("«The category is new.»", "cat", "not_a_span"),
        ("«They all said don't go there.»", "Don", "not_a_span"),
        ("An unknown man.", "unknown", "unanswerable"),
    ],
)
def test_a_quoted_answer_is_placed_by_its_evidence_in_whole_words(marked, answer, expected):
    assert outcome(marked, answer) == expected


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("8", "Eight"),
        ("twenty-five", "25"),
        ("two hundred and six", "206"),
        ("2,500,000", "2.5 million"),
        ("21st", "twenty-first"),
        ("twelfth", "12"),
        ("XIV", "14"),
        ("$1,000", "$1000"),
        ("$5", "five dollars"),
        ("ten percent", "10%"),
        ("cafe\u0301", "café"),
        ("Zoë", "Zoe"),
        ("Ann’s hat", "Ann's hat"),
        ("U.S.", "US"),
        ("World Health Organization", "WHO"),
        ("UN", "United Nations"),
        ("sea horse", "seahorse"),
        ("Sen. Lee", "Senator Lee"),
        ("mathematics", "mathmatics"),
        ("baked pies", "baking a pie"),
        ("swam", "swimming"),
        ("Norwegian wool", "Norwegien wool"),
        ("Canadian", "Canada"),
        ("my bike", "her bike"),
        ("she fed the hens", "Ann fed the hens"),
        ("purchased a red kite", "bought a red kite"),
        ("figs, ripe plums and limes", "figs, plums and limes"),
    ],
)
def test_other_ways_to_write_an_answer_are_found(written, answer):
    assert (
        outcome(f"«Listen to this: {written}; nothing more.»", answer) == f"Listen to this: ‹{written}›; nothing more."
    )


@pytest.mark.parametrize(
    ("written", "answer"),
    [("1985", "1986"), ("3.5", "35"), ("3.5", "5"), ("twenty-five", "five"), ("2 cats", "3 cats")],
)
def test_another_number_is_no_match(written, answer):
    assert outcome(f"«It was {written}.»", answer) == "not_a_span"


@pytest.mark.parametrize(
    ("question", "answer", "marked", "expected"),
    [
        ("Did she know?", "no", "«She did not know.»", "yes_no"),
        ("Did he have a hat?", "No, he lost it", "«He had no hat.»", "yes_no"),
        ("Did he go?", "he did", "«He did.»", "yes_no"),
        ("And Ann?", "Nope", "«Nope, not Ann.»", "yes_no"),
        ("Anyone else?", "yse", "«Ann came.»", "yes_no"),
        ("Anything else?", "eyes", "«It has eyes.»", "It has ‹eyes›."),
        ("Was the soup warm?", "boiling", "«It was boiling.»", "yes_no"),
        ("Did he eat anything?", "no food at all", "«He had no food at all.»", "yes_no"),
        ("Did he see anything?", "herons", "«He saw herons.»", "He saw ‹herons›."),
        ("Can you name one?", "Ann", "«Ann came.»", "‹Ann› came."),
        ("Was it hot or cold?", "cold", "«It was cold.»", "It was ‹cold›."),
        ("What did Ann reply?", "No", "«Ann said “No.”»", "Ann said “‹No›.”"),
        ("Did Ann say so?", "No", "«Ann said “No.”»", "yes_no"),
    ],
)
def test_yes_or_no_depends_on_the_question_too(question, answer, marked, expected):
    assert outcome(marked, answer, question) == expected


@pytest.mark.parametrize(
    ("question", "answer", "marked", "expected"),
    [
        ("How many came?", "two", "«Ann and Ed came.» They left at two.", "not_a_span"),
        ("How many came?", "four", "«Ed was the fourth.»", "not_a_span"),
        ("How many hens?", "two", "«She fed them.» The two hens ate.", "She fed them. The ‹two› hens ate."),
        ("Is Jo a boy or a girl?", "girl", "«She is Jo.» A girl waved.", "not_a_span"),
        ("What grew?", "figs, plums and limes", f"«Figs grew. {FILLER}Plums and limes too.»", "scattered"),
        ("What grew?", "figs and limes", "«Figs grew on the tall south wall beside the limes.»", "scattered"),
        ("Who came?", "Ann and Ed", "Ann woke up. «She and Ed» came.", "Ann woke up. ‹She and Ed› came."),
        ("What did he do?", "dozed", "He «took a nap».", "He ‹took a nap›."),
        ("Who was it?", "his aunt", "It was «a tall guest».", "not_a_span"),
    ],
)
def test_counts_lists_and_paraphrases(question, answer, marked, expected):
    assert outcome(marked, answer, question) == expected


def test_without_evidence_the_question_chooses_the_place():
    assert outcome(f"Ann sang. {FILLER}Ann danced.", "Ann", "Who danced?").endswith("‹Ann› danced.")


def test_confidence_falls_as_the_match_loosens():
    answers = ["a red kite", "red kites", "a big red kite", "toys flying"]
    confidences = [decide("He flew «a red kite».", answer)[1].confidence for answer in answers]
    assert confidences == sorted(set(confidences), reverse=True)


PIECES = [
    *"İßﬁ\u0301😀$%'’\"“”().,- \n_",
    "ann",
    "Ann",
    " and ",
    "twenty",
    " one",
    " hundred",
    "3",
    "s",
    "U.S.",
    " the ",
]
TEXT = st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@given(TEXT, st.data())
def test_any_text_gets_a_sound_decision(passage, data):
    spans = st.tuples(*[st.integers(0, len(passage))] * 2).map(lambda ends: Span(*sorted(ends)))
    answer = data.draw(spans.map(lambda span: span.of(passage)) | TEXT)
    question = data.draw(st.sampled_from(["What?", "How many?", "This or that?"]) | TEXT)
    turn = SourceTurn(7, question, answer, data.draw(st.none() | spans))
    [decision] = relabel(Conversation("p", "test", passage, (turn,)), "test")
    assert 0 <= decision.confidence <= 1
    if decision.keep:
        found = passage[decision.start : decision.end]
        assert 0 <= decision.start < decision.end <= len(passage)
        assert found == found.strip()
        assert decision.reason is None
    else:
        assert decision.reason in REASONS


@given(st.text(max_size=30), st.text(max_size=30), st.sampled_from(["Zoë Quill", "ZOE QUILL", "zoe quills"]))
def test_offsets_hold_whatever_surrounds_the_answer(before, after, answer):
    passage = f"{before} Zoë Quill {after}"
    turn = SourceTurn(1, "Who?", answer, Span(0, len(passage)))
    [decision] = relabel(Conversation("p", "test", passage, (turn,)), "test")
    assert passage[decision.start : decision.end] == "Zoë Quill"
    assert decision.start == len(before) + 1
