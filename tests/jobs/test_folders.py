import errno
import fcntl
import shlex

import pytest

from robosoccer.cli.main import _split_overrides
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.locks import locked
from robosoccer.games import provenance
from robosoccer.jobs.folders import command_line, slug, write_table
from robosoccer.jobs.training import deciding_settings, finish_run, with_shorthands
from robosoccer.learning.config import SECTIONS, load_config


def test_a_table_replaces_only_itself(tmp_path):
    path = tmp_path / "results.csv"
    assert write_table(path, [{"a": 1}]) == write_table(path, [{"a": 2}]) == path
    path.write_text("a\n2\nmy sum\n")
    assert write_table(path, [{"a": 3}]).read_text() == "a\n3\n"
    assert path.read_text() == "a\n2\nmy sum\n"


def test_any_name_gives_a_short_file_name():
    assert slug("long " * 20) == "long-" * 12
    assert slug("../") not in ("", ".", "..")


def test_a_recorded_command_gives_the_settings_of_its_call():
    variants = [{"home": 3, "away": 3}, {}]
    line = command_line(["tune"], {"steps": None, "game": {"senses": "nao", "home": 1}, "pool.variants": variants})
    settings = {"game.senses": "nao", "game.home": 1, "pool.variants": variants}
    assert _split_overrides(shlex.split(line), SECTIONS) == (["robosoccer", "tune"], settings)


@pytest.mark.parametrize("overrides", [{"train.steps": 5}, {"train": {"steps": 5}}])
def test_a_shorthand_may_repeat_its_setting_but_not_contradict_it(overrides):
    assert with_shorthands(overrides, {"train.steps": 5, "train.seed": None}) == {"train": {"steps": 5}}
    with pytest.raises(RobosoccerError, match="disagree"):
        with_shorthands(overrides, {"train.steps": 6})


def test_a_stale_lock_on_a_disk_without_flock_is_named(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with locked(tmp_path):
        pass
    (tmp_path / ".lock").write_text("4321\nanother-host\n")
    with pytest.raises(RobosoccerError, match=r"\.lock may be stale.*flock.*delete it"), locked(tmp_path):
        pass


def test_the_number_of_threads_does_not_set_runs_apart():
    one, two = (deciding_settings(load_config("soccer/self-play", {"train.threads": count})) for count in (1, 2))
    assert one == two


def test_a_run_that_goes_on_under_another_simulator_says_so(tiny, tmp_path, monkeypatch):
    def stop(row):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finish_run(load_config(tiny), tmp_path, stop)
    monkeypatch.setattr(provenance, "_probe", lambda *_: (1.0,))
    with pytest.warns(UserWarning, match="the classic simulator changed"):
        run = finish_run(load_config(tiny), tmp_path)
    assert run.finished and run.record.earlier[0].differences(run.provenance) == ["the classic simulator"]
