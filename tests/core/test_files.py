import errno

import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import replacing, user_path, write_atomically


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
