import math

import pytest
from optuna.distributions import FloatDistribution, IntDistribution

from robosoccer.learning.config import load_config
from robosoccer.learning.presets import preset_names
from robosoccer.tuning.space import Space, default_space, read_space


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("learner.rat = [0.1, 0.2]", "did you mean 'rate'"),
        ("lerner.rate = [0.1, 0.2]", "did you mean 'learner'"),
        ("learner.tau = [0.1, 0.2]", "not a setting of dqn"),
        ("learner.rate = { low = 0.1, high = 0.001 }", "reversed"),
        ("learner.rate = { low = 0.1, hihg = 0.2 }", "did you mean 'high'"),
        ("learner.rate = { low = 0.0, high = 0.1, log = true }", "low above 0"),
        ("learner.rate = { low = 0.1, high = nan }", "finite"),
        ("learner.gamma = { low = 0.9, high = 1.5 }", "less than or equal to 1"),
        ("learner.gamma = { low = 0.5, high = 1.0, step = 0.3 }", "do not lead"),
        ("learner.batch = { low = 1.5, high = 9 }", "whole numbers"),
        ("learner.batch = []", "one or more"),
        ("learner.batch = [8, 8]", "all different"),
        ("learner.batch = 8", "list of choices"),
        ("learner.optimizer = ['adam', 'adan']", "did you mean 'adam'"),
        ("train.seed = [1, 2]", "its own seeds"),
        ("", "empty"),
    ],
)
def test_a_bad_space_is_refused_before_anything_is_written(refused, tmp_path, entry, cause):
    (tmp_path / "study.toml").write_text(f'preset = "classic-keepaway/homogeneous"\n[search]\n{entry}\n')
    assert cause in refused("tune", tmp_path / "study.toml", "--out", tmp_path / "out", "--trials", 2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_has_a_default_space_of_usable_configs(preset):
    base = load_config(preset)
    space = Space(default_space(base), base)
    assert space.size == math.inf
    assert space.propose([], 1, 10)
    assert preset.endswith(("paper", "authors")) or space.own_point(), "a study would never try the preset itself"


def test_a_users_algorithm_has_no_default_space(refused, tmp_path):
    flags = ["--out", tmp_path / "out", "--trials", 1, "--learner.algorithm", "mine:Reinforce"]
    assert "mine:Reinforce has no default search space" in refused("tune", "free-kick/ippo", *flags)


def test_the_papers_space_is_its_table_and_holds_its_best_values():
    base = load_config("classic-keepaway/homogeneous-paper")
    space = Space(read_space("dqn-paper"), base)
    assert space.size == 2 * 5 * 4 * 3
    for key, distribution in space.distributions.items():
        section, name = key.split(".")
        assert base.to_table()[section][name] in distribution.choices


def test_the_setting_decides_whether_a_range_is_of_whole_numbers(tiny):
    entries = {"learner.gamma": {"low": 0, "high": 1}, "learner.memory": {"low": 1e3, "high": 1e4}}
    space = Space(read_space(entries), load_config(tiny))
    assert list(space.distributions.values()) == [FloatDistribution(0, 1), IntDistribution(1000, 10_000)]


def test_a_value_may_depend_on_another_searched_one(tiny):
    space = Space(read_space({"learner.batch": [16, 800], "learner.memory": [500, 1000]}), load_config(tiny))
    assert space.config({"learner.batch": 800, "learner.memory": 1000}).learner.batch == 800


def test_a_space_file_as_windows_saves_it(tmp_path):
    (tmp_path / "space.toml").write_bytes(b'\xef\xbb\xbf[Search]\r\n"Explore.Final-Epsilon" = [0.1]\r\n')
    assert read_space(tmp_path / "space.toml") == {"explore.final_epsilon": [0.1]}
