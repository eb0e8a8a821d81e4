import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.records import REASONS, Conversation, SourceTurn, Span
from sqg_data.relabel import relabel


def outcome(marked, answer, question="What?"):
    """Decide one turn. «…» marks the evidence. Gives the passage with its span marked, or why it is deleted."""
    passage = marked.replace("«", "").replace("»", "")
    evidence = Span(marked.index("«"), marked.index("»") - 1) if "«" in marked else None
    [decision] = relabel(Conversation("p", "test", passage, (SourceTurn(1, question, answer, evidence),)), "train")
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
        ("«At the cafe\u0301 now».", "café", "At the ‹cafe\u0301› now."),
        ("«He has 8 cats».", "Eight", "He has ‹8› cats."),
        ("«He has twenty-five cats».", "25", "He has ‹twenty-five› cats."),
        ("«It cost $1,000 then».", "$1000", "It cost ‹$1,000› then."),
        ("«In the U.S. now».", "US", "In the ‹U.S.› now."),
        ("«He is Ed (a vet) now».", "Ed, a vet", "He is ‹Ed (a vet)› now."),
        ("«She likes mathematics».", "mathmatics", "She likes ‹mathematics›."),
        ("«They baked pies all day».", "baking a pie", "They ‹baked pies› all day."),
        ("A cat. He fed the c«at».", "cat", "A cat. He fed the ‹cat›."),
        ("Ann woke. Ann sat. «She ate.»", "Ann", "Ann woke. ‹Ann› sat. She ate."),
        ("«No one came».", "no one", "‹No one› came."),
        ("«She did not know.»", "no", "yes_no"),
        ("«He had no hat.»", "No, he lost it", "yes_no"),
        ("«He did.»", "he did", "yes_no"),
        ("An unknown man.", "unknown", "unanswerable"),
        ("«The category is new.»", "cat", "not_a_span"),
        ("«It was 1985.»", "1986", "not_a_span"),
        ("«It is 3.5 long.»", "35", "not_a_span"),
        (f"«Figs {'grow tall ' * 9}by plums, {'very far ' * 9}from limes.»", "figs, plums and limes", "scattered"),
    ],
)
def test_turns(marked, answer, expected):
    assert outcome(marked, answer) == expected


def test_without_evidence_the_question_chooses_the_place():
    filler = "Time went by. " * 6
    assert outcome(f"Ann sang. {filler}Ann danced.", "Ann", "Who danced?").endswith("‹Ann› danced.")


def test_a_fragment_after_a_deleted_turn_is_flagged():
    turns = [("Did he eat?", "yes"), ("What?", "figs"), ("Where?", "at home")]
    source_turns = tuple(SourceTurn(number, *turn) for number, turn in enumerate(turns, 1))
    decisions = relabel(Conversation("p", "test", "He ate figs at home.", source_turns), "train")
    assert [decision.needs_rewrite for decision in decisions] == [False, True, False]


@given(st.text(max_size=60), st.data())
def test_any_text_gets_a_sound_decision(passage, data):
    evidence = Span(*sorted(data.draw(st.integers(0, len(passage))) for _ in range(2)))
    answer = data.draw(st.just(evidence.of(passage)) | st.text(max_size=10))
    turn = SourceTurn(7, "What?", answer, data.draw(st.sampled_from([evidence, None])))
    [decision] = relabel(Conversation("p", "test", passage, (turn,)), "test")
    assert 0 <= decision.confidence <= 1
    if decision.keep:
        found = passage[decision.start : decision.end]
        assert 0 <= decision.start < decision.end <= len(passage)
        assert found == found.strip()
    else:
        assert decision.reason in REASONS
