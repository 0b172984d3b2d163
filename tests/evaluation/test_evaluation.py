import json
import subprocess
import sys

import numba
import numpy as np
import pytest
from scipy import stats

from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.evaluation import evaluate as evaluating
from robosoccer.evaluation.evaluate import BATCH_EPISODES, default_workers, evaluate
from robosoccer.evaluation.matchup import settings_for
from robosoccer.evaluation.text import seeds_text
from robosoccer.games.registry import game_settings
from robosoccer.policies.catalog import load_policy


def always(choice):
    """A class that no worker can import, like one from a notebook."""

    class Always:
        def join(self, game):
            pass

        def reset(self, worlds, seeds):
            pass

        def act(self, turn):
            return np.full(turn.deciding.shape, choice)

    return Always()


def test_json_is_all_that_is_printed_and_neither_torch_nor_optuna_is_loaded():
    script = (
        "import sys; from robosoccer.cli.main import main;"
        "assert main('evaluate free-kick/shoot --episodes 2 --seed 7 --game.time_limit 2 --json'.split()) == 0;"
        "assert not {'torch', 'optuna', 'matplotlib', 'distributed', 'scipy.stats'} & set(sys.modules)"
    )
    printed = json.loads(subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout)
    assert list(printed)[:5] == ["game", "engine", "policy", "score", "interval"]
    assert (printed["against"], printed["changed"]) == ("free-kick/defence-basic", {"time_limit": 2})
    assert printed["provenance"]["engine"] == "bullet" and printed["settings"]["defender"] is True
    assert (printed["game"], printed["engine"], printed["policy"]) == ("free-kick", "bullet", "free-kick/shoot")
    assert [episode["seed"] for episode in printed["episodes"]] == [7, 8]
    assert list(printed["episodes"][0]) == ["seed", "outcome", "duration_s", "passes", "falls", "cause"]


def test_a_goal_rate_has_wilsons_interval():
    evaluation = evaluate("free-kick/scripted", engine="planar", episodes=40)
    rate, z = evaluation.outcomes["goal"] / 40, stats.norm.ppf(0.975)
    assert evaluation.score == rate
    for end in evaluation.interval:  # Wilson's ends are the rates from which ours is z standard errors away
        assert abs(rate - end) == pytest.approx(z * np.sqrt(end * (1 - end) / 40), abs=1e-6)
    assert sum(evaluation.outcomes.values()) == 40


def test_possession_has_students_interval(capsys):
    evaluation = evaluate("classic-keepaway/random", episodes=30)
    durations = [episode.duration_s for episode in evaluation.episodes]
    margin = 2.04523 * np.std(durations, ddof=1) / np.sqrt(30)
    assert evaluation.interval == pytest.approx((np.mean(durations) - margin, np.mean(durations) + margin))
    assert main(["evaluate", "classic-keepaway/random", "--episodes", "30"]) == 0
    assert f"possession  {evaluation.score:.2f} s (95% interval" in capsys.readouterr().out


def test_one_episode_gives_valid_json():
    evaluation = evaluate("classic-keepaway/hold", episodes=1)
    assert json.loads(evaluation.to_json())["interval"] == [evaluation.score] * 2


def test_the_share_of_capped_episodes_is_reported():
    evaluation = evaluate("classic-keepaway/hand-coded", episodes=20, game={"time_limit": 10})
    capped = sum(episode.outcome == "timeout" for episode in evaluation.episodes) / 20
    assert 0 < evaluation.capped == capped < 1
    [headline] = [line for line in str(evaluation).splitlines() if line.startswith("possession")]
    assert f"{capped:.1%} of episodes capped" in headline and json.loads(evaluation.to_json())["capped"] == capped


@pytest.mark.parametrize(
    ("policy", "options"),
    [
        (always(1), {"game": "classic-keepaway", "episodes": BATCH_EPISODES + 9}),
        ("free-kick/random", {"game": {"time_limit": 3}, "episodes": 3}),
    ],
)
def test_episodes_do_not_depend_on_workers_or_on_earlier_ones(policy, options):
    alone = evaluate(policy, **options)
    assert evaluate(policy, workers=2, **options) == alone
    last = alone.episodes[-1]
    assert evaluate(policy, **options | {"episodes": 1, "seed": last.seed}).episodes == [last]


def test_a_long_job_on_bullet_takes_every_core(monkeypatch):
    monkeypatch.setitem(vars(numba.config), "NUMBA_NUM_THREADS", 8)
    kick, own = game_settings({"name": "free-kick"}), game_settings({"name": "free-kick", "opponents": "mine:own"})
    assert [default_workers(kick, "bullet", episodes) for episodes in (5, 20, 100)] == [None, 2, 8]
    assert default_workers(kick, "planar", 10_000) is default_workers(own, "bullet", 100) is None
    monkeypatch.undo()

    asked, runner, options = [], evaluating.job_runner, {"episodes": 2, "game": {"time_limit": 2}}
    monkeypatch.setattr(evaluating, "default_workers", lambda *job: 2)
    monkeypatch.setattr(evaluating, "job_runner", lambda workers, _: asked.append(workers) or runner())
    here = evaluate("free-kick/shoot", workers=1, **options)
    assert evaluate(load_policy("free-kick/shoot"), **options) == here and not asked  # an object may keep state
    assert evaluate("free-kick/shoot", **options) == here and asked == [2]


def test_the_seeds_of_each_outcome_are_listed():
    found = evaluate("free-kick/shoot", engine="planar", episodes=40, seed=100)
    lost = [episode.seed for episode in found.episodes if episode.outcome == "lost"]
    assert lost and json.loads(found.to_json())["seeds"]["lost"] == lost and f"lost: {seeds_text(lost)}\n" in str(found)
    assert {name: len(seeds) for name, seeds in found.seeds.items()} == found.outcomes
    assert seeds_text([0, 1, 2, 5, 7, 8]) == "0-2, 5, 7-8"
    assert seeds_text(range(0, 200, 2)).endswith("48 and 75 more in --json")


def test_game_changes_go_on_top_of_the_policys_own_settings():
    policy = load_policy("classic-keepaway/hold")
    policy.game = game_settings({"name": "classic-keepaway", "keepers": 4, "takers": 3})
    settings = settings_for(policy, {"Size": 25})
    assert (settings.keepers, settings.takers, settings.size) == (4, 3, 25)
    with pytest.raises(RobosoccerError, match="which game"):
        evaluate(always(0))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--episodes 0", "episodes must be"),
        ("--episodes 2000000", "episodes must be"),
        ("--seed -1", "seed must be"),
        ("--workers 0", "workers must be"),
        ("--engine bullet", "only on classic"),
        ("--against classic-keepaway/hold", "opponents built in"),
        ("--game.sizee 3", "did you mean 'size'"),
        ("--game.name free-kick --engine planar", "not for free-kick"),
    ],
)
def test_bad_input_gets_one_line(refused, words, cause):
    assert cause in refused("evaluate", "classic-keepaway/hold", *words.split())


class Still:
    def join(self, game):
        self.shape = (game.worlds, game.spec.players, game.spec.action_size)

    def reset(self, worlds, seeds):
        pass

    def act(self, turn):
        return np.zeros(self.shape)


def test_either_side_is_scored_by_its_own_metric():
    attack = evaluate("free-kick/shoot", engine="planar", episodes=40)
    defence = evaluate("free-kick/defence-basic", against="free-kick/shoot", engine="planar", episodes=40)
    assert defence.episodes == attack.episodes and defence.score == pytest.approx(1 - attack.score)
    assert (defence.against, defence.settings["side"]) == ("free-kick/shoot", "defence")
    assert "stop rate" in str(defence) and "goal rate" not in str(defence)


def test_an_object_can_be_the_opponent_and_go_to_workers():
    options = {"engine": "planar", "episodes": BATCH_EPISODES + 1, "game": {"time_limit": 15}}
    alone = evaluate("free-kick/shoot", against=Still(), **options)
    assert alone.against == "Still" and alone.episodes != evaluate("free-kick/shoot", **options).episodes
    assert evaluate("free-kick/shoot", against=Still(), workers=2, **options) == alone


def test_an_object_plays_the_side_that_its_opponent_does_not():
    result = evaluate(Still(), game="free-kick", against="free-kick/joint", engine="planar", episodes=3)
    assert result.spec.metric.name == "stop rate" and result.provenance.opponent


@pytest.mark.parametrize("game", [{"against": "free-kick/random"}, {"opponents": "mine:statues"}])
def test_two_opponents_are_refused(game):
    with pytest.raises(RobosoccerError, match="given twice"):
        evaluate("free-kick/defence-basic", against="free-kick/shoot", game=game)


def test_a_score_says_how_its_game_differs_from_the_default_and_from_training():
    result = evaluate("free-kick/joint", engine="planar", episodes=2, game={"defender": False})
    assert (result.changed, result.trained_with) == ({"defender": False}, {"defender": True})
    assert "defender true, now false" in str(result) and "planar simulator" in str(result)


@pytest.mark.parametrize("key", ["opponents", "task"])
def test_a_policy_made_with_its_own_game_is_refused_until_one_is_named(key):
    policy = load_policy("free-kick/joint")
    policy.provenance = {"config": {"game": {key: "mine:own", "reward": "mine:hurry"}}}
    for game in (None, "free-kick", policy.game, {"defender": False}):
        with pytest.raises(RobosoccerError, match=f'--game.{key} mine:own for that game, or --game.{key} ""'):
            settings_for(policy, game)
    assert getattr(settings_for(policy, {key.upper(): "mine:own"}), key) == "mine:own"
    stock = evaluate(policy, game={key: ""}, engine="planar", episodes=1)
    assert stock.trained_with == {key: "mine:own", "reward": "mine:hurry"}


def test_a_run_says_what_has_changed_since_it_was_trained(staged_run, tmp_path):
    now = evaluate("free-kick/joint", engine="planar", episodes=1).provenance
    for name, made in {"same": now, "other": now.model_copy(update={"calibration": "other"})}.items():
        staged_run(tmp_path / name, [0.5], {}, provenance=made)
        load_policy("free-kick/joint").save(tmp_path / name / "policy.safetensors")
    assert evaluate(tmp_path / "same", engine="planar", episodes=1).changed_since_training == []
    assert evaluate(tmp_path / "other", engine="planar", episodes=1).changed_since_training == ["the calibration"]
