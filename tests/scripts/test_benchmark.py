"""That the benchmark's contestants do the work they claim. Nothing here is timed."""

import importlib
from itertools import islice
from pathlib import Path

import pytest

from robosoccer.engines.bullet.client import pybullet
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play
from robosoccer.policies.catalog import load_policy


@pytest.fixture
def part(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    return lambda name: importlib.import_module(f"benchmarks.{name}")


def test_a_race_leaves_out_the_warm_up_and_says_which_targets_are_missed(part, monkeypatch):
    race, clock = part("race"), [0.0]
    monkeypatch.setattr(race.time, "process_time", lambda: clock[0])

    def work(cost):
        clock[0] += 100.0
        while True:
            clock[0] += cost
            yield 1.0

    rivals = [race.Rival("slow", work(4.0), 10), race.Rival("close", work(0.5), 10), race.Rival("absent", None, 10)]
    contest = race.Race("Title", "things", work(0.25), rivals)
    rates = race.run(contest, 8.0)
    assert rates == [4.0, 0.25, 2.0, None]
    slow, close, absent = race.report(contest, rates).splitlines()[2:]
    assert slow.endswith("16 times  (target 10: met)")
    assert close.endswith("2 times  (target 10: MISSED)")
    assert absent.endswith("not installed")


def test_the_seconds_counted_are_those_of_the_episodes(part):
    policy = load_policy("classic-keepaway/random")
    first, second = (episode.duration_s for episode in play(make_game(policy.game), policy, [0, 1]))
    total, totals = 0.0, []
    for seconds in islice(part("games").playing("classic-keepaway/random", "classic", 1), 100):
        total += seconds
        totals.append(round(total, 6))
    assert {first, round(first + second, 6)} <= set(totals)


def test_the_naive_robots_have_all_their_joints_and_really_walk(part):
    game, policy = make_game("free-kick", "bullet"), load_policy("free-kick/scripted")
    with part("naive").naive_physics(calls_every_step=True):
        turn = game.reset([0], [0])
    physics, start = game.engine._worlds[0], game.snapshot(0).poses
    assert [pybullet.getNumJoints(body, physics.client) for body in physics.robots] == [24] * 4
    parameters = pybullet.getPhysicsEngineParameters(physics.client)
    assert (parameters["fixedTimeStep"], parameters["numSolverIterations"]) == (1 / 240, 50)

    policy.join(game)
    policy.reset([0], [0])
    while turn.time[0] < 1.9:
        turn = game.step(policy.act(turn))
    assert turn.falls[0] == 0
    assert abs(game.snapshot(0).poses - start)[:, :2].max() > 0.1
    game.close()


def test_stock_sb3_trains_with_as_many_updates_as_we_do(part, monkeypatch, tmp_path):
    learning, models = part("learning"), []
    build = learning.stock_model
    monkeypatch.setattr(learning, "stock_model", lambda *a, **k: models.append(build(*a, **k)) or models[0])
    config = learning.load_config(learning.short_run("free-kick/joint", 1000), {"train.n_step": 1})  # no lag
    steps = next(learning.stock_training(config))
    run = learning.train(learning.load_config(config, {"train": {"steps": steps, "validation_episodes": 1}}), tmp_path)
    assert (models[0].num_timesteps, models[0]._n_updates) == (run.rows[-1].steps, run.rows[-1].updates)
