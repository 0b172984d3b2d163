import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.evaluation.evaluate import BATCH_EPISODES, evaluate, settings_for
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
        "assert not {'torch', 'optuna', 'matplotlib', 'distributed'} & set(sys.modules)"
    )
    printed = json.loads(subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout)
    assert list(printed) == ["game", "engine", "policy", "score", "interval", "episodes"]
    assert (printed["game"], printed["engine"], printed["policy"]) == ("free-kick", "bullet", "free-kick/shoot")
    assert [episode["seed"] for episode in printed["episodes"]] == [7, 8]
    assert list(printed["episodes"][0]) == ["seed", "outcome", "duration_s", "passes", "falls"]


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
    assert f"{capped:.1%} of episodes" in str(evaluation)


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
        ("--game.sise 3", "did you mean 'size'"),
        ("--game.name free-kick --engine planar", "not for free-kick"),
    ],
)
def test_bad_input_gets_one_line(refused, words, cause):
    assert cause in refused("evaluate", "classic-keepaway/hold", *words.split())
