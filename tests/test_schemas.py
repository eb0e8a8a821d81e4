import pydantic
import pytest

from tests.stored_formats import FOLDER, schema_files

IS_PINNED = f"pydantic=={pydantic.VERSION}" in (FOLDER.parent / "constraints.txt").read_text().split()


@pytest.mark.skipif(not IS_PINNED, reason="each version of pydantic words a schema in its own way")
def test_schemas_match_the_records():
    stored = {file.name: file.read_text(encoding="utf-8") for file in FOLDER.iterdir()}
    assert stored == schema_files(), "run `make schemas`"
