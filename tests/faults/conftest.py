import shutil
import sys

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]  # the caps are Linux's


@pytest.fixture(scope="session")
def furnished(tmp_path_factory):
    from tests.faults.capped import succeed
    from tests.faults.home import furnish

    folder = tmp_path_factory.mktemp("furnished")
    succeed(folder, furnish)
    return folder


@pytest.fixture
def home(furnished, tmp_path):
    """A working folder with a sound file of every kind, a dataset, a project, a study and two runs."""
    return shutil.copytree(furnished, tmp_path / "home")
