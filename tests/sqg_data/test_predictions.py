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
