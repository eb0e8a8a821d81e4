import pytest


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, exactly as given, and return the path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
