import errno
from pathlib import Path

import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import (
    is_ours,
    leftovers,
    ours_or_beside,
    replacing,
    replacing_own,
    user_path,
    write_atomically,
    write_own,
)


def test_a_write_that_fails_midway_keeps_the_old_file_and_leaves_no_other(tmp_path):
    path = tmp_path / "result.txt"
    write_atomically(path, "old")
    with pytest.raises(RobosoccerError, match="No space left"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_tilde_is_home_or_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert user_path("~/goal.mp4") == tmp_path / "goal.mp4"
    assert str(user_path("~goal.mp4")) == "~goal.mp4"


def test_only_a_file_that_we_wrote_and_nobody_changed_is_replaced(tmp_path):
    path = tmp_path / "best.toml"
    write_own(path, "first")
    write_own(path, "second")
    path.write_text("second, edited")
    with pytest.raises(RobosoccerError, match=r"best\.toml exists"):
        write_own(path, "third")
    assert path.read_text() == "second, edited"
    assert ours_or_beside(path) == tmp_path / "best-2.toml"


def test_a_copy_that_a_user_keeps_under_another_name_is_theirs(tmp_path):
    write_own(tmp_path / "plot.pdf", "ours")
    (tmp_path / "plot.pdf").rename(tmp_path / "thesis.pdf")
    (tmp_path / "empty.mp4").touch()
    assert not is_ours(tmp_path / "thesis.pdf") and not is_ours(tmp_path)
    assert is_ours(tmp_path / "plot.pdf") and is_ours(tmp_path / "empty.mp4")


def test_another_users_list_in_a_shared_folder_does_not_stop_a_write(tmp_path, monkeypatch):
    open_file = Path.open

    def refusing(path, *arguments, **keywords):
        if path.name == ".robosoccer":
            raise PermissionError
        return open_file(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", refusing)
    write_own(tmp_path / "plot.pdf", "ours")
    assert (tmp_path / "plot.pdf").read_text() == "ours"
    assert not is_ours(tmp_path / "plot.pdf")


def test_a_file_that_appears_during_a_long_write_is_kept(tmp_path):
    path = tmp_path / "goal.mp4"
    with pytest.raises(RobosoccerError, match="exists"), replacing_own(path) as scratch:
        scratch.write_text("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs" and list(tmp_path.iterdir()) == [path]


def test_leftovers_are_those_of_the_named_files_alone(tmp_path):
    for name in (".goal.7.partial.mp4", ".report.2.final.7.partial.html", ".report.my.partial.html", "report.html"):
        (tmp_path / name).touch()
    with replacing(tmp_path / "report.html") as first, replacing(tmp_path / "notes [1]") as second:
        first.touch()
        second.touch()
        assert set(leftovers(tmp_path, ["report.html", "notes [1]"])) == {first, second}
