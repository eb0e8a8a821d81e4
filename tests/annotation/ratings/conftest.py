import pytest

from tests.annotation.ratings.raters import make_inputs


@pytest.fixture
def inputs(tmp_path):
    """Two systems' predictions for three passages of two turns, and the dataset."""
    return make_inputs(tmp_path)
