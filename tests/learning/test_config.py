import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.config import load_config
from robosoccer.learning.presets import preset_names, preset_path
from robosoccer.learning.sections import ExploreSettings, TrainSettings
from robosoccer.policies.team import TeamSettings

SHORT = 'preset = "free-kick/joint"\n\n[learner]\nalgorithm = "td3"\n\n[train]\nsteps = 500\nkeep = "last"\n'


def test_the_presets_are_the_promised_ones():
    promised = {
        "free-kick": "independent joint independent-dqn joint-dqn independent-paper joint-paper ippo mappo defence",
        "keepaway": "homogeneous heterogeneous joint",
        "classic-keepaway": "homogeneous heterogeneous homogeneous-paper heterogeneous-paper",
    }
    assert set(preset_names()) >= {f"{game}/{name}" for game, names in promised.items() for name in names.split()}


TEAM_TRANSITIONS = ("classic-keepaway/champion", "classic-keepaway/homogeneous", "classic-keepaway/homogeneous-authors")


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_is_what_its_name_says_and_survives_being_saved(name):
    config = load_config(name)
    assert config.game.name == name.partition("/")[0]
    assert (config.team.wrapper == "joint") == ("joint" in name or name in TEAM_TRANSITIONS)
    assert config.team.shared == ("heterogeneous" not in name)
    if config.learner.algorithm == "ppo":
        assert config.learner.critic == {"ippo": "own", "mappo": "central"}.get(
            name.split("/")[1], config.learner.critic
        )
    else:
        assert "ppo" not in name
        assert config.learner.discrete == ("dqn" in name or "keepaway" in name)
        assert config.train.keep == ("last" if "paper" in name or "classic" in name else "best")
    assert config.train.engine != "bullet"
    assert load_config(tomllib.loads(config.to_toml())) == config
    if name.endswith(("paper", "authors")):
        assert (config.team.features, config.train.n_step, config.explore.noise) == ("raw", 1, 0.0)
        assert config.train.reward_scale == (10 if "classic" in name else 1)  # cycles, or the reward as it is
        assert config.train.updates_per_decision == 1


@pytest.mark.parametrize("typed", [False, "False", "no"])
def test_unsharing_a_joint_preset_gives_each_player_a_network(typed):
    config = load_config("classic-keepaway/homogeneous", {"team.shared": typed})
    assert config.team == load_config("classic-keepaway/heterogeneous").team
    assert load_config("free-kick/joint", {"team.shared": typed}).team.wrapper == "independent"
    for kept in ({"team.shared": True}, {"team.shared": typed, "team.wrapper": "joint"}):
        assert load_config("classic-keepaway/homogeneous", kept).team.wrapper == "joint"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"train.sede": 1}, "train: unknown setting 'sede'; did you mean 'seed'?"),
        ({"trian.seed": 1}, "unknown section 'trian'; did you mean 'train'?"),
        ({"train": 3}, "train must be a table"),
        ({"train.seed": -1}, "train.seed: input should be greater than or equal to 0"),
        ({"train.steps": 0}, "no budget"),
        ({"train.steps": 5, "train.episodes": 5}, "set steps or episodes, not both"),
        ({"train.steps": 1.5}, "train.steps"),
        ({"train.reward_scale": float("nan")}, "train.reward_scale: input should be a finite number"),
        ({"train.engine": "bulet"}, "did you mean 'bullet'?"),
        ({"train.validation_engine": "classic"}, "does not run on classic"),
        ({"train.engine": "bullet", "train.worlds": 500}, "bullet takes at most"),
        ({"explore.epsilon": 1.5}, "explore.epsilon: input should be less than or equal to 1"),
        ({"explore.noise": 0.1, "learner.algorithm": "dqn"}, "explore.noise is for continuous actions"),
        ({"team.wrapper": "jiont"}, "did you mean 'joint'?"),
        ({"team.features": "scaled"}, "free-kick has 'raw' or 'egocentric'"),
        ({"learner.algorithm": "ddgp"}, "did you mean 'ddpg'?"),
        ({"game.name": "keepaway", "team.features": "raw"}, "needs dqn or ppo, not ddpg"),
        ({"train.groups": 2}, "groups and self-play need ppo"),
        ({"train.threads": 2}, "this run has one group"),
        ({"explore.temperature": 0.1}, "explore.temperature is for dqn"),
        ({"learner.algorithm": "ppo", "explore.noise": 0.1}, "explore.noise is for learners with a replay memory"),
        ({"learner.algorithm": "ppo", "train.n_step": 3}, "train.n_step is for learners with a replay memory"),
        ({"learner.algorithm": "ppo", "learner.tau": 0.1}, "learner.tau is not a setting of ppo"),
        ({"learner.algorithm": "ppo", "pool.past_versions": 3}, "a team cannot play itself"),
        ({"pool.variants": [{"Reward": "theirs:pay"}]}, "a variant cannot set reward"),
        ({"pool.variants": [{"defnder": False}]}, "pool.variants: game: unknown setting 'defnder'"),
        ({"learner.layers": [8] * 300_000}, "learner.layers: tuple should have at most 16 items"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cause(overrides, message):
    with pytest.raises(RobosoccerError) as error:
        load_config("free-kick/joint", overrides)
    assert message in str(error.value)
    assert "\n" not in str(error.value) and len(str(error.value)) < 200


def test_a_wrong_source_is_named(tmp_path):
    (tmp_path / "broken.toml").write_text("[train\n")
    for source, message in [
        ("free-kick/jiont", "did you mean 'free-kick/joint'"),
        ({"preset": "free-kick/jiont"}, "did you mean 'free-kick/joint'"),
        (tmp_path / "absent.toml", "cannot read"),
        (tmp_path / "broken.toml", "not valid TOML"),
        (tmp_path, "--resume"),
        ({}, "game.name is missing"),
    ]:
        with pytest.raises(RobosoccerError, match=message):
            load_config(source)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SHORT.encode(),
        SHORT.replace("\n", "\r\n").encode(),
        SHORT.upper().encode(),
        SHORT.title().rstrip().encode(),
    ],
    ids=["bom", "crlf", "upper", "title"],
)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "mine.toml").write_bytes(saved)
    changes = {"learner.algorithm": "td3", "train.steps": 500, "train.keep": "last"}
    assert load_config(tmp_path / "mine.toml") == load_config("Free-Kick/Joint", changes)


def test_a_copy_of_a_preset_is_that_preset(tmp_path):
    (tmp_path / "copy.toml").write_bytes(preset_path("free-kick/independent").read_bytes())
    assert load_config(str(tmp_path / "copy.toml")) == load_config("free-kick/independent")


def test_a_budget_in_steps_replaces_one_in_episodes():
    train = load_config("classic-keepaway/homogeneous-paper", {"train.steps": 99}).train
    assert (train.steps, train.episodes) == (99, 0)


def test_moving_to_bullet_brings_few_worlds_unless_the_user_says_otherwise():
    config = load_config("free-kick/joint", {"train.engine": "Bullet"})
    assert (config.train.engine, config.train.worlds, config.train.validation_episodes) == ("bullet", 4, 20)
    config = load_config("free-kick/joint", {"train.engine": "bullet", "train.worlds": 2})
    assert load_config(config, {"train.engine": "bullet"}).train.worlds == 2


@pytest.mark.parametrize("algorithm", ["td3", "sac", "dqn"])
def test_another_algorithm_keeps_the_settings_that_it_has(algorithm):
    before, after = (load_config("free-kick/joint", change) for change in ({}, {"learner.algorithm": algorithm}))
    assert (after.learner.algorithm, after.learner.layers) == (algorithm, before.learner.layers)


def test_another_algorithm_does_not_hide_a_misspelt_key(tmp_path):
    (tmp_path / "mine.toml").write_text('preset = "free-kick/joint"\nlearner.gama = 0.9\n')
    with pytest.raises(RobosoccerError, match="did you mean 'gamma'"):
        load_config(tmp_path / "mine.toml", {"learner.algorithm": "sac"})


def test_configs_and_the_list_need_no_heavy_imports():
    code = """
import sys
from robosoccer.cli.main import main
from robosoccer.learning.config import load_config
from robosoccer.learning.run_folder import read_run
load_config("free-kick/joint")
assert main(["list"]) == 0
assert not {"torch", "numba", "pybullet", "optuna"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)


def test_the_manual_has_every_setting():
    page = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
    for table in (TeamSettings, ExploreSettings, TrainSettings):
        assert [key for key in table.model_fields if f"\n| `{key}` |" not in page] == []


@pytest.mark.parametrize("preset", ["free-kick/mappo", "soccer/self-play"])
def test_a_users_reward_replaces_the_presets_shaping_and_mirror_matches(preset):
    config = load_config(preset, {"game.reward": "mine:reward"})
    assert (config.train.shaping_ends, config.pool.mirror_groups) == (0, 0)
    assert config.pool.past_versions == load_config(preset).pool.past_versions


@pytest.mark.parametrize("key", ["reward", "opponents"])
def test_a_team_cannot_play_itself_where_a_plugin_serves_one_side(key):
    with pytest.raises(RobosoccerError, match=f"game.{key}"):
        load_config("soccer/self-play", {f"game.{key}": "mine:own", "pool.mirror_groups": 1})


@pytest.mark.parametrize("key", ["train.validation_against", "train.teacher_against", "pool.opponents"])
def test_names_may_be_listed_with_commas_unless_a_file_has_that_name(key, tmp_path):
    (file := tmp_path / "a,b.safetensors").touch()
    section, setting = key.split(".")
    for typed, names in [("free-kick/defence-lane, b", ("free-kick/defence-lane", "b")), (str(file), (str(file),))]:
        assert getattr(getattr(load_config("free-kick/ippo", {key: typed}), section), setting) == names
