"""That the benchmark's contestants do the work they claim. Nothing here is timed."""

import importlib
from itertools import count, islice, repeat
from pathlib import Path

import numba
import pytest

from robosoccer.engines.bullet.client import pybullet
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play
from robosoccer.policies.catalog import load_policy


@pytest.fixture
def part(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    return lambda name: importlib.import_module(f"benchmarks.{name}")


def test_a_race_leaves_out_the_warm_up(part, monkeypatch):
    race, clock = part("race"), [0.0]
    monkeypatch.setattr(race.time, "process_time", lambda: clock[0])

    def work(cost):
        clock[0] += 100.0
        while True:
            clock[0] += cost
            yield 1.0

    rivals = [race.Rival("slow", work(4.0)), race.Rival("close", work(0.5)), race.Rival("absent", None)]
    contest = race.Race("Title", "things", work(0.25), rivals)
    rates = race.run(contest, 8.0)
    assert rates == [4.0, 0.25, 2.0, None]
    slow, close, absent = race.report(contest, rates).splitlines()[2:]
    assert slow.endswith("16 times")
    assert close.endswith("2 times")
    assert absent.endswith("not installed")


STAGED = """
import time
from types import SimpleNamespace

clock = [0.0]
time.process_time = lambda: clock[0]

def work():
    clock[0] += 100.0
    while True:
        print("chatter")
        clock[0] += {cost}
        yield 1.0

SECTIONS = dict(planar=lambda: [SimpleNamespace(title=title, ours=work()) for title in {titles}])
"""


def test_each_checkout_is_timed_on_its_own_code(part, tmp_path):
    for name, cost, titles in (("new", 0.25, ["added", "shared"]), ("old", 0.5, ["shared"])):
        (scripts := tmp_path / name / "scripts").mkdir(parents=True)
        (scripts / "benchmark.py").write_text(STAGED.format(cost=cost, titles=titles))
    compared = part("checkouts").compare([tmp_path / "new", tmp_path / "old"], ["planar"], 4.0)
    assert list(compared) == [("shared", [4.0, 2.0])]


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
    physics, start = game.match.engine.simulations[0], game.snapshot(0).poses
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


def test_a_piece_that_compiles_is_not_timed(part):
    double = numba.njit(lambda x: 2 * x)
    work, clock = map(double, [1, 2]), count().__next__
    assert [part("checkouts").piece(work, clock) for _ in "12"] == [(0, 0), (4, 1)]


def test_threads_race_by_the_wall_clock(part, monkeypatch):
    race, ticks = part("race"), count()
    monkeypatch.setattr(race.time, "perf_counter", lambda: next(ticks))
    contest = race.Race("Title", "things", repeat(3.0), [], wall_time=True)
    assert race.run(contest, 8.0) == [3.0] and "per wall second" in race.report(contest, [3.0])


@pytest.mark.parametrize(("mirror_groups", "matches"), [(1, 6), (0, 8)])
def test_self_play_counts_a_match_once_when_both_its_sides_learn(part, mirror_groups, matches):
    small = {"worlds": 8, "groups": 2, "validation_episodes": 1}
    config = part("self_play").short_run(64, train=small, pool={"mirror_groups": mirror_groups}, game={"time_limit": 5})
    decisions, seconds = next(part("self_play").runs(config))
    assert (decisions, seconds) == (4 * 8 * 2, 4 * matches * 0.5)


def test_a_command_is_timed_in_its_own_checkout(part, tmp_path):
    (tmp_path / "robosoccer").mkdir()
    (tmp_path / "robosoccer" / "__init__.py").touch()
    main = """import os, sys, time
held = b"x" * 100_000_000
while time.process_time() < 0.3: pass
sys.exit(0 if os.path.samefile(os.environ.get("NUMBA_CACHE_DIR") or "/", ".") else 2)"""
    (tmp_path / "robosoccer" / "__main__.py").write_text(main)
    cost = part("commands").cost(tmp_path, "anything", empty_cache=True)
    assert cost.cpu > 0.25 and 100 < cost.memory < 200
    assert part("commands").cost(tmp_path, "anything") is None
