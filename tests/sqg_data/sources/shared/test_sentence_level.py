from hypothesis import assume, given
from hypothesis import strategies as st

from sqg_data.records import Conversation, SourceTurn, Span
from sqg_data.sources.shared.sentence_level import answer_sentence

prose = st.lists(st.text(max_size=6) | st.sampled_from([". ", "?\n\n", '!" ', " Ann"]), max_size=8).map("".join)


@given(prose, prose.map(str.strip), prose)
def test_the_answer_is_at_its_offsets_in_its_sentence(before, answer, after):
    assume(answer)
    turn = SourceTurn(1, "What?", answer, Span(len(before), len(before) + len(answer)))
    cut = answer_sentence(Conversation("p", "test", before + answer + after, (turn,)), turn, "q")
    assert cut.turns[0].evidence.start >= 0
    assert cut.turns[0].evidence.of(cut.passage) == answer
