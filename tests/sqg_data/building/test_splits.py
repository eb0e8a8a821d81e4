from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.building.splits import Splitter, fingerprint
from sqg_data.errors import SqgError

TEXTS = [fingerprint(f"Passage {number}.") for number in range(4000)]


def test_shares_are_met_and_the_seed_matters():
    splits = [Splitter(0.1, 0.2, seed=0).split_of(text) for text in TEXTS]
    shares = {split: count / len(TEXTS) for split, count in Counter(splits).items()}
    assert shares == pytest.approx({"train": 0.7, "validation": 0.1, "test": 0.2}, abs=0.025)
    assert splits != [Splitter(0.1, 0.2, seed=1).split_of(text) for text in TEXTS]


@given(st.text(), st.integers())
def test_spacing_and_a_test_share_do_not_move_validation(text, seed):
    plain = Splitter(0.5, 0, seed).split_of(fingerprint(text))
    spaced = Splitter(0.5, 0.3, seed).split_of(fingerprint(f" {text}\n".replace(" ", "  ")))
    assert (plain == "validation") == (spaced == "validation")


@pytest.mark.parametrize("shares", [(0.5, 0.5), (-0.1, 0), (float("nan"), 0)])
def test_impossible_shares_are_refused(shares):
    with pytest.raises(SqgError, match="add up to less than 1"):
        Splitter(*shares, seed=0)
