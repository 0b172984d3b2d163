"""The registry says all that the rest of the package knows of a game, so a user's own game works everywhere."""

import ast
import json
import sys
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

import robosoccer
from robosoccer import RobosoccerError, make_game
from robosoccer.cli.main import main
from robosoccer.games.metrics import METRICS
from robosoccer.games.registry import GAMES, changed_settings, game_settings

PACKAGE = Path(robosoccer.__file__).parent
SIDES = [(name, side) for name, entry in GAMES.items() for side in entry.sides]
ROAM = """
import numpy as np

from robosoccer import Outcome
from robosoccer.core.state import Placement
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.free_kick.task import FreeKick
from robosoccer.games.game import Arena, Spec
from robosoccer.games.metrics import Metric


class Roam:
    '''Stand or walk, for three seconds.'''

    reach = Metric(name="ground covered", of=("metres",), unit="m", success=0.3)
    spec = Spec(1, 1, 1, 2, True, False, False, reach, ("onward",), Arena("square", 4.0, 4.0), counts=("metres",))

    def __init__(self, settings, worlds):
        self.speed = np.zeros((worlds, 1))

    def start(self, worlds, seeds):
        return Placement(np.zeros((len(seeds), 1, 3)), np.ones((len(seeds), 2)))

    def act(self, state, actions, deciding):
        self.speed[deciding] = 0.2 * actions[deciding]

    def control(self, state, active, command):
        command.walk[..., 0] = self.speed

    def judge(self, state, active, verdict):
        onward, ticks = (state.poses[:, :1, 0] - verdict.counts) * active[:, None], np.rint(10 * state.time)
        verdict.counts += onward
        verdict.terms += onward
        verdict.reward += onward
        verdict.deciding[active & (ticks % 10 == 0)] = True
        verdict.outcome[active & (ticks >= 30)] = Outcome.TIMEOUT

    def observe(self, state):
        return state.time[:, None, None].astype(np.float32)

    def activities(self, state, world):
        return ["roam"]


class Renamed(FreeKick):
    pass


class Drill(FreeKick):
    def __init__(self, settings, worlds):
        super().__init__(FreeKickSettings(), worlds)
"""
CONFIG = """
game = { name = "roam", task = "roam:Roam" }
learner = { algorithm = "dqn", layers = [16], batch = 32, rate = 0.003 }
explore = { warmup = 300 }
train = { steps = 2000, worlds = 8, validate_every = 500, validation_episodes = 4, test_episodes = 4 }
"""


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("roam.py").write_text(ROAM)
    Path("roam.toml").write_text(CONFIG)
    yield
    sys.modules.pop("roam", None)


def test_a_new_game_is_trained_evaluated_reported_and_watched(users_folder, capsys, refused):
    def command(line):
        assert main(line.split()) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    trained = command("train roam.toml --out run")
    assert "ground covered" in trained and "--game.task roam:Roam" in refused("evaluate", "run")
    result = json.loads(command(trained.partition("Next: robosoccer ")[2] + " --episodes 2 --json"))
    assert (result["game"], result["engine"], result["metric"]["name"]) == ("roam", "bullet", "ground covered")
    assert result["score"] == pytest.approx(np.mean([one["metres"] for one in result["episodes"]]))
    assert result["score"] > 0.4  # it has learned to walk at every decision
    command("watch run --game.task roam:Roam --record roam.npz --plot roam.png --engine planar")

    Path("roam.py").unlink()  # a report and a replay need none of the game's code
    del sys.modules["roam"]
    command("report run --out page")
    page = Path("page/report.html").read_text(encoding="utf-8").lower()
    assert "ground covered" in page and "goal rate" not in page
    command("watch roam.npz --video roam.mp4 --size 96x64 --fps 2")
    assert min(Path(name).stat().st_size for name in ("roam.png", "roam.mp4")) > 500


def test_a_new_game_may_build_on_one_of_ours(users_folder):
    with pytest.raises(RobosoccerError, match=r"reads 'defender'.*set game\.name"):
        make_game("drill", "planar", task="roam:Renamed")
    game = make_game("drill", "planar", task="roam:Drill")
    game.reset([0], [0])
    before = game.state.poses[0].copy()
    game.step([[(1, -1, 0, 0, 1)] * 2])
    assert (np.abs(game.state.poses[0] - before).max(axis=1) > 0.1).tolist() == [True, True, False, False]


@pytest.mark.parametrize(("name", "side"), SIDES, ids=lambda value: getattr(value, "name", value))
def test_an_entry_agrees_with_its_game(name, side):
    spec = make_game(name, GAMES[name].settings.engines[-1], side=side.name).spec
    assert spec.metric == side.metric and side.discrete in (None, spec.discrete) and side.default in side.scripts
    for reference in filter(None, [*side.scripts.values(), *side.features.values(), side.macros]):
        assert resolve_name(reference)


def test_spelling_out_the_defaults_changes_no_setting():
    spelled = {"Name": "Free-Kick", "side": "Attack", "against": "free-kick/defence-basic", "time-limit": 20}
    assert changed_settings(game_settings(spelled)) == {"time_limit": 20}


@pytest.mark.parametrize("table", [{"name": "frekick"}, {"name": "../up", "task": "a:B"}, {"name": "", "task": "a:B"}])
def test_a_new_name_needs_a_task_and_must_do_for_a_folder(table):
    with pytest.raises(RobosoccerError, match="unknown game"):
        game_settings(table)


def branches_on_a_game(source):
    """The lines that compare something with a game's, side's, metric's or arena's name, or look it up by one."""
    names = {*GAMES, *METRICS, "pitch", "square", *(side.name for _, side in SIDES)} - {"home", "away"}
    for node in ast.walk(ast.parse(source)):
        tested = [node] if isinstance(node, ast.Compare | ast.MatchValue) else []
        tested += filter(None, node.keys) if isinstance(node, ast.Dict) else []
        tested += node.args if isinstance(node, ast.Call) and getattr(node.func, "attr", "").endswith("swith") else []
        if any(isinstance(part, ast.Constant) and part.value in names for one in tested for part in ast.walk(one)):
            yield node.lineno
        if isinstance(node, ast.Attribute) and node.attr == "kind" and ast.unparse(node.value).endswith("arena"):
            yield node.lineno


def test_no_code_outside_a_game_branches_on_it():
    samples = ['a == "soccer"', 'a in ("goal rate",)', 'a.endswith("keepaway")', '{"pitch": 1}[a]', "a.arena.kind"]
    assert sorted(branches_on_a_game("\n".join(samples))) == [1, 2, 3, 4, 5]
    outside = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] != "games"]
    outside.remove(PACKAGE / "policies" / "keepers.py")  # one script, with thresholds for each of its two games
    assert [f"{path}:{line}" for path in outside for line in branches_on_a_game(path.read_bytes())] == []
