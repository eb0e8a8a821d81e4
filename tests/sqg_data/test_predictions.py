import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.errors import SqgError
from sqg_data.predictions import Prediction, read_predictions, write_predictions


@given(st.lists(st.builds(Prediction, st.text(), st.integers(0, 999), st.text() | st.just("a\u2028b\r\nc\x85"))))
def test_what_is_written_is_read_back(tmp_path_factory, predictions):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    assert write_predictions(path, iter(predictions)) == len(predictions)
    assert read_predictions(path) == predictions


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    def interrupted():
        yield Prediction("p", 1, "New?")
        raise KeyboardInterrupt

    path = tmp_path / "predictions.jsonl"
    write_predictions(path, [Prediction("p", 1, "Old?")])
    with pytest.raises(KeyboardInterrupt):
        write_predictions(path, interrupted())
    assert read_predictions(path) == [Prediction("p", 1, "Old?")]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("line", ['{"passage_id": "p", "turn_id": 2}', '{"passage_id": "p", "tu', "Who ran?"])
def test_a_bad_line_is_named(tmp_path, line):
    path = tmp_path / "predictions.jsonl"
    path.write_text('{"passage_id": "p", "turn_id": 1, "question": "Who?", "score": 0.5}\n' + line)
    with pytest.raises(SqgError, match=r"predictions.jsonl, line 2.*passage_id, turn_id and question"):
        read_predictions(path)


@pytest.mark.parametrize(
    "extra",
    [
        {"predictions": ["x?", "y?"]},
        {"output": [1, 2, 3]},
        {"hypotheses": []},
        {"passage": {"id": "other"}},
        {"Question": "Why?", "turn": {"id": 9}, "gold": {"history": "Who?"}},
    ],
)
@pytest.mark.parametrize("lines", [1, 2])
def test_other_keys_beside_our_own_change_nothing(tmp_path, extra, lines):
    records = [extra | {"passage_id": "p", "turn_id": turn, "question": "Who?"} for turn in range(lines)]
    (path := tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert read_predictions(path) == [Prediction("p", turn, "Who?") for turn in range(lines)]


def test_a_rival_key_is_named_and_can_be_chosen(tmp_path, capsys):
    (path := tmp_path / "p.jsonl").write_text('{"passage_id": "p", "turn_id": 1, "question": "A?", "hyp": ["B?"]}')
    assert read_predictions(path) == [Prediction("p", 1, "A?")]
    assert "--column question=hyp" in capsys.readouterr().err
    assert read_predictions(path, columns={"question": "hyp"}) == [Prediction("p", 1, "B?")]


def test_a_list_that_is_passed_over_drops_no_line(tmp_path):
    (path := tmp_path / "p.jsonl").write_text('{"id": "p", "turn": 1, "prediction": "Who?", "hypotheses": []}')
    assert read_predictions(path) == [Prediction("p", 1, "Who?")]


@pytest.mark.parametrize("name", ["p.tsv", "p.csv"])
def test_json_lines_are_read_under_a_tables_name(tmp_path, name):
    predictions = [Prediction("p", 1, "Who?"), Prediction("p", 2, "Why?", gold_history=True)]
    write_predictions(tmp_path / name, predictions)
    assert read_predictions(tmp_path / name) == predictions
