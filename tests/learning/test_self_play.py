import shutil
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.both_sides import BothSides
from robosoccer.games.catalog import make_game, make_match
from robosoccer.games.metrics import GOAL_SHARE
from robosoccer.games.play import Episode, play, score
from robosoccer.games.registry import game_settings
from robosoccer.games.soccer.layout import Skill
from robosoccer.learning.config import load_config
from robosoccer.learning.loop import Training
from robosoccer.learning.pool import ITSELF
from robosoccer.learning.trainer import resume, train
from robosoccer.policies.catalog import load_policy
from tests.learning.tiny_runs import ctrl_c, during_step, results, tiny

SIZES = [{"time_limit": 4}, {"time_limit": 3, "home": 3, "away": 1}, {"time_limit": 4, "home": 1, "away": 1}]
SMALL = {
    "game": {"time_limit": 5},
    "learner": {"encoder": [8]},
    "pool": {"past_versions": 2, "version_every": 100, "mirror_groups": 1},
    "train": {"groups": 3, "worlds": 12, "steps": 900, "validate_every": 300, "validation_episodes": 2},
    "train.teacher_ends": 0.5,
}


def small(**changes):
    return load_config(load_config(tiny("soccer/self-play", **SMALL), {"pool.variants": SIZES}), changes)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(small(), tmp_path_factory.mktemp("unbroken"))


@pytest.fixture
def training():
    with ExitStack() as stack:
        yield lambda config: Training(config, None, stack)


def won(goals_for, goals_against):
    return Episode(0, "timeout", 4.0, 0, 0, {"goals_for": goals_for, "goals_against": goals_against})


@pytest.mark.parametrize("step", [2, 13, 19, 31])
def test_a_stopped_run_resumes_exactly_with_its_pool(unbroken, tmp_path, monkeypatch, step):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        during_step(patch, step, ctrl_c)
        train(small(), tmp_path)
    assert results(resume(tmp_path).folder) == results(unbroken.folder)
    assert any(name.startswith("pool/@") for name in results(tmp_path))


@pytest.mark.parametrize("threads", [2, 5])
def test_the_number_of_threads_changes_nothing(unbroken, tmp_path, threads):
    assert results(train(small(train={"threads": threads}), tmp_path).folder) == results(unbroken.folder)


@pytest.mark.parametrize(("home", "away"), [(1, 1), (2, 5), (5, 5)])
def test_the_policy_plays_any_size_on_either_side(unbroken, home, away):
    for side in ("home", "away"):
        game = make_game("soccer", "planar", 2, home=home, away=away, side=side, time_limit=2)
        assert [episode.duration_s for episode in play(game, load_policy(unbroken.folder), [0, 1])] == [2, 2]


def test_opponents_that_it_loses_to_are_met_most_and_none_is_dropped(training):
    teams = {"soccer/roles": won(1, 3), "soccer/chasers": won(3, 1), "soccer/idle": won(4, 0)}
    pool = training(small(pool={"opponents": list(teams)})).pool
    met = Counter()
    for _ in range(2000):
        met[pool.rounds[1].opponent] += 1
        pool.note(1, [teams[pool.rounds[1].opponent]], GOAL_SHARE)
        pool.move_on(1, worlds=1)
    assert met["soccer/roles"] > 2 * met["soccer/chasers"] > 10 * met["soccer/idle"] > 0
    assert pool.rounds[0].opponent == ITSELF


def test_a_full_pool_drops_the_version_that_is_easiest_to_beat(training):
    run = training(small(pool={"opponents": []}))
    pool, weights = run.pool, run.algorithm.weights()
    for steps in (100, 200):
        pool.add_version(steps, weights)
    for _ in range(50):
        pool.note(1, [won(0, 2) if pool.rounds[1].opponent == "@100" else won(2, 0)], GOAL_SHARE)
        pool.move_on(1, worlds=1)
    assert pool.rounds[1].opponent == "@100"
    pool.add_version(300, weights)
    assert pool.state()[0]["past"] == ["@100", "@300"]


def test_a_pool_that_overflowed_while_its_versions_were_played_shrinks_again(training):
    run = training(small(pool={"past_versions": 1}))
    pool, weights = run.pool, run.algorithm.weights()
    pool.add_version(100, weights)
    pool.rounds[1].opponent = "@100"
    pool.add_version(200, weights)
    assert pool.state()[0]["past"] == ["@100", "@200"]
    pool.rounds[1].opponent = ""
    pool.add_version(300, weights)
    assert pool.state()[0]["past"] == ["@300"]


def test_opponents_and_the_teacher_are_read_once(unbroken, training, tmp_path):
    file = Path(shutil.copy(unbroken.folder / "policy.safetensors", tmp_path))
    run = training(small(pool={"opponents": [str(file)], "past_versions": 0}, train={"teacher": str(file)}))
    file.unlink()
    while not run.over:
        run.advance()
    assert run.counters.episodes > 4 * run.config.train.worlds


def test_the_shaping_fades_until_only_goals_count(training):
    run, shaped = training(small(train={"shaping_ends": 0.5})), []
    learn = run.algorithm.learn

    def spy(rollouts, rate_share):
        shaped.append(any((rollout.transitions.rewards % 1).any() for rollout in rollouts))
        return learn(rollouts, rate_share)

    run.algorithm.learn = spy
    while not run.over:
        run.advance()
    assert all(shaped[: len(shaped) // 3])
    assert not any(shaped[len(shaped) // 2 + 1 :])


def test_against_itself_each_side_sees_and_earns_what_it_would_alone():
    settings = game_settings({"name": "soccer", "time_limit": 5, "starts": "random"})
    both, match = BothSides(make_match(settings, "planar", 2)), make_match(settings, "planar", 2)
    both.reset(range(4), [7, 0, 8, 0])
    match.reset([0, 1], [7, 8])
    for actions in np.random.default_rng(0).integers(0, both.spec.action_size, (8, 4, 2)):
        turn = both.step(actions)
        match.step([actions[::2], actions[1::2]])
        for side in (0, 1):
            assert (turn.observation[side::2] == match.turn(side).observation).all()
        assert turn.reward.any()
        assert (turn.reward[::2] == -turn.reward[1::2]).all()


def test_naming_an_opponent_replaces_the_pool_and_the_judges():
    config = load_config("soccer/self-play", {"game.against": "soccer/chasers"})
    assert not (config.pool.opponents or config.pool.past_versions or config.pool.mirror_groups)
    assert not config.train.validation_against


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pool": {"opponents": ["free-kick/joint"]}}, "a policy for free-kick"),
        ({"pool": {"variants": [{"home": 9}]}}, "pool.variants"),
        ({"pool": {"mirror_groups": 4}}, "more than train.groups"),
        ({"train": {"teacher": "free-kick/joint"}}, "a policy for free-kick"),
        ({"team": {"wrapper": "joint"}}, "train.teacher needs"),
        ({"learner": {"encoder": []}}, "the learner is a policy for"),
    ],
)
def test_a_pool_that_cannot_be_played_is_refused_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(RobosoccerError, match=message):
        train(small(**changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_team_that_only_ever_met_itself_learns_to_score(tmp_path):
    changes = {"train": {"steps": 120_000, "worlds": 256, "validate_every": 120_000, "validation_episodes": 1}}
    changes |= {"learner": {"batch": 1024, "horizon": 16}, "pool": {"opponents": [], "past_versions": 0}}
    changes |= {"train.teacher": ""}
    run = train(load_config("soccer/self-play", changes), tmp_path)
    matches = play(make_game("soccer", "planar", 40, against="soccer/random"), load_policy(run.folder), range(40))
    assert sum(match.tally("goals_for") for match in matches) > 30
    assert score(matches, GOAL_SHARE) > 0.8


def test_a_taught_team_makes_its_teachers_choices_on_both_wings(tmp_path):
    changes = {"steps": 60_000, "worlds": 128, "teacher_ends": 1.0, "validate_every": 60_000, "validation_episodes": 1}
    changes = {"train": changes, "learner": {"batch": 256, "horizon": 8, "imitation": 10.0}}
    teams = load_policy(train(load_config("soccer/self-play", changes), tmp_path).folder), load_policy("soccer/roles")
    game, worlds = make_game("soccer", "planar", 500, starts="random"), np.arange(500)
    turn = game.reset(worlds, worlds)
    for team in teams:
        team.join(game)
        team.reset(worlds, worlds)
    ours, theirs = (team.act(turn) for team in teams)
    assert (ours == theirs).mean() > 0.7
    for skill, other in ((Skill.SUPPORT_LEFT, Skill.SUPPORT_RIGHT), (Skill.SUPPORT_RIGHT, Skill.SUPPORT_LEFT)):
        assert (ours[theirs == skill] == skill).sum() > 3 * (ours[theirs == skill] == other).sum()


@pytest.mark.parametrize(("known", "copies"), [("free-kick/defence-basic", True), ("free-kick/defence-lane", False)])
def test_a_teacher_of_numbers_teaches_only_against_the_opponents_that_it_knows(known, copies, tmp_path):
    changes = {"steps": 60_000, "worlds": 128, "teacher_ends": 1.0, "validate_every": 60_000, "validation_episodes": 1}
    changes |= {"teacher": "free-kick/independent", "teacher_against": [known]}
    config = load_config("free-kick/ippo", {"train": changes, "learner": {"imitation": 10, "batch": 256}})
    teams = load_policy(train(config, tmp_path).folder), load_policy("free-kick/independent")
    game, seeds = make_game("free-kick", "planar", 200), np.arange(200)
    for team in teams:
        team.join(game)
        team.reset(seeds, seeds)
    turn = game.reset(seeds, seeds)
    turns = [team.act(turn)[..., -1].ravel() for team in teams]  # the turn rate changes its sign with the wing
    assert (np.corrcoef(turns)[0, 1] > 0.8) == copies
