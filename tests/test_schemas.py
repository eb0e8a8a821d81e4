from tests.stored_formats import FOLDER, schema_files


def test_schemas_match_the_records():
    stored = {file.name: file.read_text(encoding="utf-8") for file in FOLDER.iterdir()}
    assert stored == schema_files(), "run `make schemas`"
