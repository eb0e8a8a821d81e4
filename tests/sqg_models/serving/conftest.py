import pytest

from tests.sqg_models.memorising import memorising_run
from tests.sqg_models.serving.running import running_server


@pytest.fixture(scope="module")
def address():
    with running_server(memorising_run()) as address:
        yield address
