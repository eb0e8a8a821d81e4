import errno
import os
import stat
import sys

import pytest

from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_file, atomic_folder, sole_writer, write_text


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


def replace_folder(path, *names):
    with atomic_folder(path, owned=names) as draft:
        for name in names:
            (draft / name).write_text("new")


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes and groups")
def test_what_is_replaced_keeps_its_mode_and_group_but_not_its_time(tmp_path):
    group = 4242 if os.geteuid() == 0 else max(os.getgroups(), default=os.getegid())
    modes = {tmp_path / "file": 0o400, tmp_path / "out": 0o2750, tmp_path / "out/table": 0o660}
    write_text(tmp_path / "file", "old")
    replace_folder(tmp_path / "out", "table")
    for path, mode in modes.items():
        os.chown(path, -1, group)
        path.chmod(mode)
        os.utime(path, (0, 0))
    write_text(tmp_path / "file", "new")
    replace_folder(tmp_path / "out", "table", "added")
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes
    assert {path.stat().st_gid for path in tmp_path.rglob("*")} == {group}
    assert all(path.stat().st_mtime for path in modes)


def test_a_second_writer_is_refused_until_the_first_is_done(tmp_path):
    (tmp_path / "link").symlink_to("run")
    with sole_writer(tmp_path / "run", "training"):
        replace_folder(tmp_path / "run", "weights")
        with pytest.raises(SqgError, match="Another training is writing"), sole_writer(tmp_path / "link", "training"):
            pass
    with sole_writer(tmp_path / "run", "training"):
        pass
    assert {path.name for path in tmp_path.iterdir()} == {"link", "run"}


def test_of_two_writers_that_must_not_replace_a_folder_the_slower_fails(tmp_path):
    def write(name, meanwhile=lambda: None):
        with atomic_folder(tmp_path / "new", owned=None) as draft:
            (draft / name).touch()
            meanwhile()

    with pytest.raises(SqgError, match="filled by another command"):
        write("slower", lambda: write("quicker"))
    assert [path.name for path in tmp_path.rglob("*")] == ["new", "quicker"]
