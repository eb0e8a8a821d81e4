import json

import pytest

from sqg_data import validate


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, exactly as given, and return the path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def save(tmp_path):
    """Save a value as JSON under a name, and return the path."""

    def save(value, name="input.json"):
        (tmp_path / name).write_text(json.dumps(value))
        return tmp_path / name

    return save


@pytest.fixture
def whole(tmp_path):
    """Build one file into a valid dataset's test split, and return its passages and its decisions."""

    def whole(builder, file, **options):
        dataset = builder(test=file, output=tmp_path / "whole", workers=1, **options).dataset
        assert validate(dataset) == []
        return list(dataset.passages("test")), list(dataset.decisions())

    return whole
