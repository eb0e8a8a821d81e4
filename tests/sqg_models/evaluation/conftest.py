import pytest

from sqg_models.evaluation import meteor


@pytest.fixture(scope="session")
def meteor_jar():
    """The real program, with a Java to run it."""
    try:
        meteor._find_java()
        return meteor._find_jar()
    except meteor.MeteorUnavailableError as error:
        pytest.skip(str(error))
