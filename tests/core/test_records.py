import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.records import read_record, write_record
from robosoccer.core.settings import Settings


class Tally(Settings):
    goals: int


def test_a_record_that_was_saved_again_on_windows_reads_the_same(tmp_path):
    write_record(path := tmp_path / "score.json", "score", Tally(goals=3))
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_record(path, "score", Tally).goals == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "sco', "truncated or damaged"),
        ("[" * 100_000, "truncated or damaged"),
        ('{"format": "run", "version": 1}', "not a robosoccer score"),
        ('{"format": "score", "version": 99}', "upgrade robosoccer"),
        ('{"format": "score", "version": 1}', "goals: is missing"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unreadable_record_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "score.json").write_text(text)
    with pytest.raises(RobosoccerError, match=f"score.json.*{cause}"):
        read_record(tmp_path / "score.json", "score", Tally)
