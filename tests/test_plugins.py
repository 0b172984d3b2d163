"""A user's own opponents, reward and task: loaded when the user names them, and never otherwise."""

import json
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.cli.main import main
from robosoccer.core.records import VERSIONS
from robosoccer.learning import export_policy, make_vec_env
from robosoccer.policies.tensors import read_tensors, write_tensors

MINE = """
from pathlib import Path

import numpy as np

from robosoccer import Outcome
from robosoccer.games.free_kick.task import FreeKick

Path("imported").touch()
NUMBER = 3


def spin(state, command):
    command.walk[:], command.kick[:] = (0.0, 0.0, 0.5), 0.0


def seven(state, turn):
    return np.full(turn.reward.shape, 7.0)


def goals_only(state, turn):
    return np.repeat(turn.terms[:, 3:], 2, axis=1)


class Hurried(FreeKick):
    def judge(self, state, active, verdict):
        super().judge(state, active, verdict)
        verdict.outcome[active & (state.time > 1.25)] = Outcome.GOAL


def not_a_number(state, other):
    if hasattr(other, "walk"):
        other.walk[:] = np.nan
    return np.full((len(state.time), 2), np.nan)


def flat(state, turn):
    return turn.team_reward


class Short(FreeKick):
    def start(self, worlds, seeds):
        placement = super().start(worlds, seeds)
        return placement._replace(poses=placement.poses[:, :3])


class Piled(FreeKick):
    def start(self, worlds, seeds):
        placement = super().start(worlds, seeds)
        placement.poses[:, 3] = placement.poses[:, 1]
        return placement


class Timed(FreeKick):
    def __init__(self, settings, worlds):
        super().__init__(settings, worlds)
        self.spec = self.spec._replace(score="possession")


class Blinkered(FreeKick):
    def observe(self, state):
        return super().observe(state)[..., :6]


class Declared(Blinkered):
    def __init__(self, settings, worlds):
        super().__init__(settings, worlds)
        self.spec = self.spec._replace(observation_size=6)


class Empty:
    def __init__(self, settings, worlds):
        pass
"""
PLUGINS = {"opponents": "mine:spin", "reward": "mine:seven", "task": "mine:Hurried"}
CONFIG = """
preset = "free-kick/joint"
learner = { layers = [8], batch = 16 }
train = { steps = 200, worlds = 8, validate_every = 100, validation_episodes = 4 }

[game]
opponents = "mine:spin"
reward = "mine:seven"
task = "mine:Hurried"
"""


def forget():
    sys.modules.pop("mine", None)
    Path("imported").unlink(missing_ok=True)


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(MINE)
    Path("mine.toml").write_text(CONFIG)
    yield
    forget()


def command(line):
    assert main(line.split()) == 0


@pytest.mark.parametrize("engine", ["planar", "bullet"])
def test_all_three_as_keywords(engine):
    with gymnasium.make("robosoccer/FreeKick-v0", engine=engine, **PLUGINS) as env:
        env.reset(seed=0)
        state = env.unwrapped.game.state
        before = state.poses[0, :, 2].copy()
        _, reward, *_ = env.step(np.zeros(10))
        *_, terminated, _, info = env.step(np.zeros(10))
    turned = np.angle(np.exp(1j * (state.poses[0, :, 2] - before)))
    assert (turned[2:] > 0.2).all() and (abs(turned[:2]) < 0.1).all()  # orders for the learners are ignored
    assert reward == 7.0 and info["reward_terms"] == {"custom": 7.0}
    assert terminated and (info["outcome"], info["time"]) == ("goal", pytest.approx(1.3))


def test_a_reward_sees_the_games_own_terms():
    def first_step(**plugin):
        game = robosoccer.make_game("free-kick", "planar", **plugin)
        assert game.reset(0, 0).terms.shape == (1, len(game.spec.reward_terms))
        game.state.ball[0], game.state.ball_velocity[0] = (4.4, 0.6), (2.0, 0.0)
        game.state.poses[0, -1, :2] = 3.0, -2.0
        return game.step(np.zeros((1, 2, 5)))

    assert first_step(reward="mine:goals_only").reward.tolist() == [[first_step().terms[0, 3]] * 2] == [[20.0, 20.0]]


def test_the_metric_comes_from_the_task(capsys):
    command("train free-kick/joint --game.task mine:Timed --out timed --steps 100 --train.validation_episodes 2")
    result = robosoccer.evaluate("timed", engine="planar", episodes=3, game={"task": "mine:Timed"})
    assert result.score == pytest.approx(result.mean("duration_s"))
    for text in (capsys.readouterr().out, str(result), robosoccer.report("timed").read_text(encoding="utf-8")):
        assert "possession" in text.lower() and "goal rate" not in text.lower()


@pytest.mark.parametrize("workers", ["", "--workers 2"])
def test_a_flag_reaches_evaluate_and_its_workers(capsys, workers):
    command(f"evaluate free-kick/shoot --engine planar --episodes 300 --game.task mine:Hurried --json {workers}")
    assert {episode["duration_s"] for episode in json.loads(capsys.readouterr().out)["episodes"]} == {1.3}


def test_a_config_trains_with_them_but_its_run_never_imports_them(capsys, refused):
    command("train mine.toml --out theirs")
    run = robosoccer.read_run("theirs")
    assert run.rows[-1].validation_score == 1.0 and run.rows[-1].terms == {"custom": 14.0}
    assert "mine:Hurried" in Path("theirs/config.toml").read_text()

    # robosoccer leaves the names out of a policy file and a recording, but another program may not.
    header, arrays = read_tensors(run.policy_path, "policy", VERSIONS["policy"])
    header["game"] |= PLUGINS
    header["game"]["TASK"] = header["game"].pop("task")
    write_tensors(run.policy_path, "policy", VERSIONS["policy"], header, arrays)
    forget()
    for source in ("theirs", run.policy_path):
        for words in (f"evaluate {source} --episodes 2", f"watch {source} --record take.npz"):
            assert "--game.opponents mine:spin --game.task mine:Hurried" in refused(*words.split())
            command(f"{words} --engine planar --game.opponents= --game.task=")
        robosoccer.make_game(robosoccer.load_policy(source).game, "planar")
    robosoccer.make_game(robosoccer.read_run("theirs").config.game, "planar")
    assert robosoccer.report("theirs").exists()
    command("train free-kick/joint --init theirs --steps 50 --learner.layers [8] --train.validation_episodes 1")
    record = Path("theirs/run.json")
    record.write_text(record.read_text().replace('"finished"', '"unfinished"'))
    assert main(["train", "--resume", "theirs"]) == 2 and "given by you" in capsys.readouterr().err
    assert "mine" not in sys.modules and not Path("imported").exists()

    command("watch theirs --engine planar --record take.npz --game.task mine:Hurried --game.opponents=")
    assert "goal after 1.3 s" in capsys.readouterr().out and Path("imported").exists()
    forget()
    command("watch take.npz --record copy.npz")
    assert not Path("imported").exists()


def test_an_exported_policy_never_imports_them():
    from stable_baselines3 import A2C

    path = export_policy(A2C("MlpPolicy", make_vec_env("free-kick", **PLUGINS)), "a2c.safetensors")
    forget()
    with pytest.raises(RobosoccerError, match="made with its own opponents and task"):
        robosoccer.evaluate(path, engine="planar", episodes=1)
    robosoccer.make_game(robosoccer.load_policy(path).game, "planar")
    assert not Path("imported").exists()


def test_a_script_can_name_its_own_functions(monkeypatch):
    from robosoccer.evaluation.evaluate import BATCH_EPISODES

    exec(MINE, names := {})
    monkeypatch.setattr(sys.modules["__main__"], "Hurried", names["Hurried"], raising=False)
    options = {"engine": "planar", "game": {"task": "__main__:Hurried"}}
    assert robosoccer.evaluate("free-kick/random", episodes=3, **options).score == 1.0
    with pytest.raises(RobosoccerError, match="put it in a module"):
        robosoccer.evaluate("free-kick/random", episodes=BATCH_EPISODES + 1, workers=2, **options)


@pytest.mark.parametrize(
    ("key", "name", "message"),
    [
        ("reward", "mine.seven", "not of the form module:name"),
        ("reward", "yours:seven", "No module named 'yours'"),
        ("reward", "mine:sevn", "did you mean 'seven'"),
        ("reward", "mine:NUMBER", "must be callable as NUMBER(state, turn)"),
        ("reward", "mine:flat", "must return shape"),
        ("reward", "mine:not_a_number", "returned NaN"),
        ("opponents", "mine:not_a_number", "ordered NaN"),
        ("task", "mine:Empty", "lacks spec, start, act"),
    ],
)
def test_a_mistake_is_one_line(capsys, key, name, message):
    assert main(["evaluate", "free-kick/shoot", "--engine", "planar", "--episodes", "1", f"--game.{key}", name]) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("Short", "poses must have shape"),
        ("Piled", "robots 1 and 3 on one spot"),
        ("Blinkered", "result must have shape"),
        ("Declared", "18 numbers"),
    ],
)
def test_a_task_whose_arrays_do_not_fit_is_refused(task, cause):
    with pytest.raises(RobosoccerError, match=cause):
        robosoccer.evaluate("free-kick/scripted", engine="planar", episodes=1, game={"task": f"mine:{task}"})
