"""Of several titles for one column of a table of turns, the one that the first release read is still read."""

import pytest

from sqg_data.sources.table.layout import COLUMNS

RELEASED = {
    "passage": "passage story context text paragraph document passage_text story_text",
    "question": "question questions question_text q",
    "answer": "answer answers answer_text input_text a",
    "id": "passage_id story_id conversation_id dialogue_id dialog_id id",
    "turn": "turn_id turn turn_number turn_no",
    "source": "source domain",
    "evidence": "evidence evidence_text span_text rationale",
    "start": "evidence_start span_start answer_start start",
    "end": "evidence_end span_end answer_end end",
}


@pytest.mark.parametrize("role", RELEASED)
def test_new_titles_come_after_the_released_ones(role):
    [column], released = [each for each in COLUMNS if each.name == role], RELEASED[role].split()
    assert list(column.known_titles[: len(released)]) == released
