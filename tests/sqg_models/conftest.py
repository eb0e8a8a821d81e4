import pytest
import torch

from sqg_models.metrics import meteor
from tests.helpers import make_dataset
from tests.sqg_models.tiny import PASSAGES

# Tensors this small gain nothing from threads, and lose much when the cores are busy.
torch.set_num_threads(1)


@pytest.fixture(scope="module", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_dataset(tmp_path_factory):
    """The same passages in all three splits: these tests ask what a model can memorise."""
    return make_dataset(tmp_path_factory.mktemp("tiny") / "dataset", PASSAGES, PASSAGES, PASSAGES)


@pytest.fixture(scope="session")
def meteor_jar():
    """The real program, with a Java to run it."""
    try:
        meteor._find_java()
        return meteor._find_jar()
    except meteor.MeteorUnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    from sqg_models.doctor.stand_ins import StandIns  # slow to import

    return StandIns(tmp_path_factory.mktemp("stand-ins"))


@pytest.fixture(scope="session")
def synthetic_dataset(tmp_path_factory):
    from sqg_models.doctor.trials import TINY_PASSAGES

    return make_dataset(tmp_path_factory.mktemp("synthetic") / "dataset", *[TINY_PASSAGES] * 3)


@pytest.fixture
def untrained(stand_ins):
    """Makes any model as the doctor does, with nothing downloaded."""
    from sqg_models.doctor.trials import TINY_PASSAGES
    from sqg_models.models import model_class
    from sqg_models.training.launch import new_settings

    def untrained(name, **changes):
        torch.manual_seed(0)
        return model_class(name).create(new_settings(name, None, stand_ins.settings(name, **changes)), TINY_PASSAGES)

    return untrained
