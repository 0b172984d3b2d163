"""The free kick's scripted defences, and what a lost ball is put down to."""

import numpy as np
import pytest

import robosoccer
from robosoccer import make_game
from robosoccer.cli.main import main
from robosoccer.core.field import FREE_KICK_DISTANCE
from robosoccer.games.registry import GAMES

DEFENCES = [f"free-kick/{name}" for name in GAMES["free-kick"].sides[1].scripts]
STILL = np.array([1, -1, 0, 0, 0])


@pytest.mark.parametrize("defence", DEFENCES[1:])
def test_each_holds_the_team_that_beats_the_basic_one(defence):
    found = robosoccer.evaluate("free-kick/joint", against=defence, engine="planar", episodes=400)
    assert found.score < (0.25 if "diving" in defence else 0.65)


@pytest.mark.parametrize("settings", [{}, {"defender": False}, {"ball_depth": [1.3, 1.5], "receiver_side": [0, 0.5]}])
@pytest.mark.parametrize("defence", DEFENCES)
def test_none_comes_near_the_ball_before_the_kick(defence, settings):
    game = make_game("free-kick", "planar", 64, against=defence, **settings)
    game.reset(range(64), range(64))
    for _ in range(15):
        assert not game.step(np.broadcast_to(STILL, (64, 2, 5))).outcome.any()
        distances = abs(game.state.robots["position"][:, 2:] - game.state.balls["position"][:, None])
        assert distances.min() > FREE_KICK_DISTANCE - 0.1


def test_the_erratic_keeper_stops_half_of_the_lone_shots_that_beat_one_that_never_dives():
    options = {"engine": "planar", "episodes": 400, "game": {"defender": False}}
    steady, erratic = (
        robosoccer.evaluate("free-kick/versatile", against=f"free-kick/defence-{name}", **options)
        for name in ("angle", "erratic")
    )
    assert steady.score > 0.9 and 0.4 < erratic.score < 0.65


def test_the_varied_defence_follows_from_the_seed():
    options = {"against": "free-kick/defence-varied", "engine": "planar"}
    many = robosoccer.evaluate("free-kick/scripted", episodes=30, **options).episodes
    assert robosoccer.evaluate("free-kick/scripted", episodes=3, seed=20, **options).episodes == many[20:23]


@pytest.mark.parametrize(
    ("ball", "cause"),
    [
        ({"x": 3.2, "y": 0, "vx": 1.4}, "save"),
        ({"x": 2.0, "y": 1, "vx": 1.4}, "interception"),
        ({"x": 2.5, "y": 1}, "tackle"),
    ],
)
@pytest.mark.parametrize("engine", ["planar", "bullet"])
def test_a_loss_has_its_cause(ball, cause, engine):
    scene = {"ball": ball, "last_touch": 0, "home": [{"x": 0.5, "y": 2}, {"x": 0.5, "y": -2}]}
    scene["away"] = [{"x": 3, "y": 1, "heading": 180}, {"x": 4.3, "y": 0}]
    found = robosoccer.evaluate("free-kick/shoot", engine=engine, episodes=1, game={"scene": scene})
    assert found.causes == {cause: [0]} and f"{cause} 1" in str(found)


def test_watch_goes_to_a_cause_and_a_recording_keeps_it(tmp_path, capsys):
    options = {"against": "free-kick/defence-angle", "engine": "planar"}
    seed = robosoccer.evaluate("free-kick/joint", episodes=30, seed=1, **options).causes["save"][0]
    robosoccer.watch("free-kick/joint", outcome="Save", seed=1, record=tmp_path / "save.npz", **options)
    assert main(["watch", str(tmp_path / "save.npz"), "--outcome", "save", "--record", str(tmp_path / "2.npz")]) == 0
    assert f"seed {seed}: lost (save) after" in capsys.readouterr().out


def test_keepers_are_tackled_when_they_hold_and_intercepted_when_they_pass():
    holding, passing = (robosoccer.evaluate(f"keepaway/{name}", engine="planar").causes for name in ("hold", "random"))
    assert len(holding["tackle"]) > 90 and len(passing["interception"]) > 10


def test_train_takes_several_opponents_as_a_pool(tmp_path):
    small = ["--steps", "2000", "--train.worlds", "8", "--train.validation_episodes", "4", "--learner.layers", "8"]
    words = ["train", "free-kick/ippo", "--out", str(tmp_path), *small, "--against", *DEFENCES[1:3]]
    assert main([*words, "--against", DEFENCES[3]]) == 0
    config = robosoccer.resume(tmp_path).config
    assert list(config.pool.opponents) == list(config.train.validation_against) == DEFENCES[1:4]
