import pytest

import annotation
from tests.annotation.simulation import make_shelves


@pytest.fixture
def make_project(tmp_path):
    def make(passages=4, annotators=("a1", "a2", "a3"), turns=5, **options):
        dataset = make_shelves(tmp_path / "dataset", passages, turns)
        annotation.create_project(tmp_path / "project", dataset, list(annotators), **options)
        return tmp_path / "project"

    return make


@pytest.fixture
def project(make_project):
    """Four passages of five turns, and three annotators."""
    return make_project()
