import pytest

from sqg_data.io.atomic import atomic_folder
from sqg_data.io.cards import write_card


def renew(folder, text):
    with atomic_folder(folder, owned=["README.md"]) as draft:
        write_card(text, draft, folder)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_what_is_added_at_the_end_stays_in_the_card(tmp_path, capsys, line_end):
    card = renew(tmp_path, "# Ten turns\n")["README.md"]
    (tmp_path / "README.md").write_bytes((card + b"## Cite us, \xe9\n").replace(b"\n", line_end))
    renew(tmp_path, "# Eleven turns\n")
    (card,) = renew(tmp_path, "# Twelve turns\n").values()
    assert card.startswith(b"# Twelve turns\n")
    assert card.endswith(b"-->\n## Cite us, \xe9\n")
    assert not capsys.readouterr().err


def test_every_edited_card_is_kept(tmp_path, capsys):
    for edit in (b"Our", b"My"):
        (tmp_path / "README.md").write_bytes(renew(tmp_path, "# The turns\n")["README.md"].replace(b"The", edit))
    files = renew(tmp_path, "# The turns\n")
    assert {name: content.split()[1] for name, content in files.items()} == {
        "README.md": b"The",
        "README.old-1.md": b"Our",
        "README.old-2.md": b"My",
    }
    assert "kept as README.old-2.md" in capsys.readouterr().err


@pytest.mark.parametrize(("old", "files"), [("# The turns\n", 1), ("# Our turns\n", 2)])
def test_a_card_without_a_divider_is_kept_unless_it_is_the_same(tmp_path, old, files):
    (tmp_path / "README.md").write_bytes(old.encode())
    assert len(renew(tmp_path, "# The turns\n")) == files
