"""Both sides are teams: either can be played by any policy, be scored, and learn."""

import json
import sys

import numpy as np
import pytest

import robosoccer
from robosoccer import Outcome, RobosoccerError, load_policy, make_game
from robosoccer.cli.main import main
from robosoccer.core.field import FREE_KICK_DISTANCE
from robosoccer.games.play import play
from robosoccer.policies.learned import LearnedPolicy
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import wire

FAST = {"engine": "planar", "episodes": 40}
TINY = {"learner.layers": [8], "train.worlds": 8, "train.validation_episodes": 8, "train.test_episodes": 8}


class Steady:
    """Every player always gives this action."""

    def __init__(self, *action):
        self.action, self.asked = action, 0

    def join(self, game):
        self.shape = (game.worlds, game.spec.players, game.spec.action_size)

    def reset(self, worlds, seeds):
        pass

    def act(self, turn):
        self.asked += 1
        return np.broadcast_to(self.action, self.shape)


@pytest.mark.parametrize(
    ("policy", "opponent"),
    [
        ("free-kick/scripted", "free-kick/defence-basic"),
        ("keepaway/hand-coded", "keepaway/takers"),
        ("classic-keepaway/random", "Classic_Keepaway/Takers"),
    ],
)
def test_naming_the_default_opponent_changes_nothing(policy, opponent):
    options = {"engine": None if "classic" in policy else "planar", "episodes": 5}
    unnamed, named = (robosoccer.evaluate(policy, against=against, **options) for against in (None, opponent))
    assert named.episodes == unnamed.episodes and named.settings == unnamed.settings


def test_the_two_sides_of_a_free_kick_play_the_same_episodes():
    attack = robosoccer.evaluate("free-kick/scripted", against="free-kick/defence-basic", **FAST)
    defence = robosoccer.evaluate("free-kick/defence-basic", against="free-kick/scripted", **FAST)
    assert attack.episodes == defence.episodes
    assert (attack.spec.metric.name, defence.spec.metric.name) == ("goal rate", "stop rate")
    assert 0.5 < attack.score == pytest.approx(1 - defence.score)


def test_the_takers_are_scored_against_any_keepers():
    quick, slow = (
        robosoccer.evaluate("keepaway/takers", against=f"keepaway/{name}", **FAST) for name in ("hold", "hand-coded")
    )
    assert quick.score > slow.score == pytest.approx(1 / slow.mean("duration_s"), rel=0.1)


def test_an_object_can_be_the_opponent():
    statues = robosoccer.evaluate("free-kick/scripted", against=Steady(1, -1, 0, 0, 0), **FAST)
    assert statues.against == "Steady"
    assert statues.episodes != robosoccer.evaluate("free-kick/scripted", **FAST).episodes


@pytest.mark.parametrize("engine", ["planar", "bullet"])
def test_a_defence_that_rushes_in_keeps_its_distance_until_the_kick(engine):
    game = make_game("free-kick", engine, side="defence", against=Steady(1, -1, 0, 0, 0))
    game.reset([0], [1])
    keeper = game.state.poses[0, -1, :2].copy()
    for _ in range(4):
        game.step([[(-1, 1, 1, 0, 0)] * 2])
        assert np.linalg.norm(game.state.poses[0, 2, :2] - game.state.ball[0]) > FREE_KICK_DISTANCE - 0.1
    assert np.linalg.norm(game.state.poses[0, -1, :2] - keeper) > 0.4


def test_the_defence_sees_a_turned_pitch_and_loses_what_the_attack_earns():
    game = make_game("free-kick", "planar", side="defence", against=Steady(1, -1, 0, 0, 0))
    seen = game.reset([0], [0]).observation[0]
    np.testing.assert_allclose(seen[:, :2], -game.state.poses[0, 2:, :2], atol=1e-6)
    game.state.ball[0], game.state.ball_velocity[0] = (4.4, 0.6), (2.0, 0.0)
    game.state.poses[0, -1, :2] = 3.0, -2.0
    turn = game.step(np.zeros((1, 2, 5)))
    assert turn.outcome[0] == Outcome.GOAL and turn.terms[0, game.spec.reward_terms.index("goal")] == -20
    assert turn.reward[0].tolist() == [turn.team_reward[0]] * 2


@pytest.mark.parametrize("preset", ["free-kick/joint", "free-kick/independent-dqn", "free-kick/mappo"])
def test_either_side_learns_and_then_serves_as_the_opponent(preset, tmp_path, capsys):
    small = {"steps": 300, "overrides": TINY}
    defence = robosoccer.train(preset, tmp_path / "defence", against="free-kick/scripted", **small)
    attack = robosoccer.train(preset, tmp_path / "attack", against=defence.folder, **small)
    assert (defence.metric.name, attack.metric.name) == ("stop rate", "goal rate")
    results = []
    for one, other in ((attack, defence), (defence, attack)):
        assert main(f"evaluate {one.folder} --against {other.folder} --engine planar --episodes 8 --json".split()) == 0
        results.append(json.loads(capsys.readouterr().out))
    assert results[0]["episodes"] == results[1]["episodes"] and results[0]["against"] == str(defence.folder.resolve())
    with pytest.raises(RobosoccerError, match="plays the defence, not the attack"):
        robosoccer.evaluate(defence.folder, game={"side": "attack", "against": ""}, **FAST)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate classic-keepaway/hold --against keepaway/takers", "only against classic-keepaway/takers"),
        ("watch classic-keepaway/hold --against classic-keepaway/hold --plot a.png", "opponents built in"),
        ("train classic-keepaway/homogeneous --against keepaway/takers", "opponents built in"),
        ("evaluate classic-keepaway/takers", "can only be played against"),
        ("evaluate free-kick/shoot --engine planar --against keepaway/takers", "is a policy for keepaway"),
        ("evaluate free-kick/shoot --engine planar --against free-kick/scripted", "plays the attack, not the defence"),
        ("evaluate free-kick/shoot --against free-kick/defence-basik", "did you mean 'free-kick/defence-basic'"),
        ("evaluate free-kick/shoot --game.side keeper", "choose from attack, defence"),
        ("train keepaway/homogeneous --against keepaway/hand-coded", "takers of keepaway have no actions"),
    ],
)
def test_an_opponent_that_does_not_fit_is_refused(line, cause, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in refused(*line.split())


def test_classic_keepaway_refuses_an_object_too():
    with pytest.raises(RobosoccerError, match="opponents built in"):
        make_game("classic-keepaway", against=Steady(0))


@pytest.mark.parametrize("policy", ["free-kick/scripted", "keepaway/hand-coded"])
def test_an_opponents_function_starts_from_the_stock_orders(policy, monkeypatch):
    def statues(state, command):
        command.walk[:] = 0.0

    def episodes(function):
        monkeypatch.setattr(sys.modules["__main__"], "mine", function, raising=False)
        game = make_game(
            policy.partition("/")[0], "planar", 4, opponents="__main__:mine" * bool(function), time_limit=30
        )
        return play(game, load_policy(policy), range(4))

    assert episodes(lambda state, command: None) == episodes(None) != episodes(statues)


@pytest.mark.parametrize("wrong", [np.zeros((1, 2)), np.full((1, 2, 5), np.nan), "kick"], ids=["shape", "nan", "text"])
def test_wrong_actions_are_refused_before_the_opponent_acts(wrong):
    game = make_game("free-kick", "planar", against=(opponent := Steady(1, -1, 0, 0, 0)))
    game.reset([0], [0])
    with pytest.raises(RobosoccerError, match="actions must"):
        game.step(wrong)
    assert opponent.asked == 0 and game.step(np.zeros((1, 2, 5))).time[0] == pytest.approx(1.0) and opponent.asked == 1


def test_one_loaded_policy_can_play_both_sides():
    def played(team, opponent):
        return play(make_game("soccer", "planar", 4, against=opponent, time_limit=60), team, range(4))

    team = load_policy("soccer/random")
    assert played(team, team) == played(load_policy("soccer/random"), "soccer/random")


def test_a_network_without_encoders_is_refused_where_teammates_became_opponents():
    game = make_game("soccer", "planar")
    wiring = wire(game, TeamSettings(), True)
    layer = np.zeros((wiring.output_size, wiring.input_size), "f"), np.zeros(wiring.output_size, "f")
    with pytest.raises(RobosoccerError, match="a team of 2, not of 3"):
        LearnedPolicy(game.settings, wiring, [[layer]]).join(make_game("soccer", "planar", home=3, away=1))


def test_a_policy_whose_opponent_has_moved_says_so_and_plays_another(tmp_path):
    policy = load_policy("free-kick/joint")
    policy.game = policy.game.model_copy(update={"against": str(tmp_path / "gone")})
    with pytest.raises(RobosoccerError, match=r"trained against .*gone, which is not there now"):
        robosoccer.evaluate(policy, engine="planar")
    assert robosoccer.evaluate(policy, against="free-kick/defence-basic", engine="planar", episodes=5).score > 0.5
