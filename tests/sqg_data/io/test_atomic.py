import errno

import pytest

from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_file, atomic_folder, write_text


def contents(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def test_an_interrupted_file_leaves_the_old_one_and_no_draft(tmp_path):
    def interrupted():
        with atomic_file(tmp_path / "file") as draft:
            draft.write_text("new")
            raise KeyboardInterrupt

    write_text(tmp_path / "file", "old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert contents(tmp_path) == {"file": "old"}


def test_writing_through_a_link_keeps_the_link(tmp_path):
    write_text(tmp_path / "file", "old")
    (tmp_path / "link").symlink_to("file")
    write_text(tmp_path / "link", "new")
    assert contents(tmp_path) == {"file": "new", "link": "new"}


def test_a_new_folder_drops_what_it_owned_and_keeps_the_rest(tmp_path):
    for name in ("replaced", "stale", "notes"):
        write_text(tmp_path / "out" / name, "old")
    with atomic_folder(tmp_path / "out", owned={"replaced", "stale"}) as draft:
        (draft / "replaced").write_text("new")
    assert contents(tmp_path) == {"out/replaced": "new", "out/notes": "old"}


def test_a_file_system_without_locks_is_written_and_no_draft_is_taken_for_abandoned(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("sqg_data.io.atomic.FileLock", refuse)
    with atomic_file(tmp_path / "file") as draft:
        draft.write_text("last")
        write_text(tmp_path / "file", "first")
    assert contents(tmp_path) == {"file": "last"}


def test_the_wrong_kind_of_path_is_refused(tmp_path, monkeypatch):
    write_text(tmp_path / "file", "old")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SqgError, match="is a folder"):
        write_text(tmp_path, "new")
    with pytest.raises(SqgError, match="is a file"), atomic_folder(tmp_path / "file", owned=()):
        pass
    with pytest.raises(SqgError, match="current directory"), atomic_folder(tmp_path, owned=()):
        pass
