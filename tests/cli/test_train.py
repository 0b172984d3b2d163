import shlex
from itertools import pairwise

import pytest

from robosoccer.cli.main import main
from robosoccer.learning.config import load_config
from robosoccer.learning.presets import preset_names
from robosoccer.learning.run_folder import read_run
from robosoccer.policies.catalog import load_policy, policy_names

SMALL = ["--steps", "40", "--train.worlds", "4", "--train.validation_episodes", "2", "--train.test_episodes", "0"]
SMALL += ["--train.validate_every", "20", "--learner.batch", "8"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_trains(preset):
    worlds = str(max(2 * load_config(preset).train.groups, 4))
    small = [worlds if before == "--train.worlds" else word for before, word in pairwise(["", *SMALL])]
    assert main(["train", preset, "--out", "run", *small]) == 0
    assert read_run("run").finished
    assert load_policy("run").game.name == preset.partition("/")[0]


def test_each_run_gets_a_fresh_folder_and_says_where(capsys):
    for seed in (1, 2):
        assert main(["train", "free-kick/joint", "--seed", str(seed), *SMALL]) == 0
        printed = capsys.readouterr()
        assert f"robosoccer evaluate runs/free-kick-joint-{seed}" in printed.out
        assert printed.err.count("validation goal rate") == 2
        assert read_run(f"runs/free-kick-joint-{seed}").record.seed == seed
    assert main(["train", "--resume", "runs/free-kick-joint-1"]) == 0


@pytest.mark.parametrize("plugin", ["opponents", "reward"])
def test_the_next_line_plays_the_game_that_was_trained(tmp_path, monkeypatch, capsys, plugin):
    code = "def opponents(state, command):\n    pass\n\ndef reward(state, turn):\n    return turn.reward\n"
    (tmp_path / "idlers.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["train", "free-kick/joint", "--out", "my run", f"--game.{plugin}", f"idlers:{plugin}", *SMALL]) == 0
    words = shlex.split(capsys.readouterr().out.partition("Next: robosoccer")[2])
    assert main([*words, "--engine", "planar", "--episodes", "2"]) == 0
    assert f"idlers:{plugin}" in capsys.readouterr().out


def test_naming_an_attack_trains_a_defence(capsys):
    assert main(["train", "free-kick/ippo", "--against", "free-kick/joint", "--out", "run", *SMALL]) == 0
    assert "validation stop rate" in capsys.readouterr().out
    assert main(["evaluate", "free-kick/joint", "--against", "run", "--engine", "planar", "--episodes", "2"]) == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "name a preset"),
        ("free-kick/jiont", "did you mean 'free-kick/joint'?"),
        ("free-kick/joint --steps many", "--steps"),
        ("free-kick/joint --seed 1 --train.seed 2", "disagree"),
        ("free-kick/joint --explore.epsilon nan", "finite number"),
        ("free-kick/joint --init free-kick/scripted", "it is scripted"),
        ("classic-keepaway/homogeneous --engine bullet", "does not run on bullet"),
        ("free-kick/joint --learner.algorithm json:JSONDecoder", "is not a subclass"),
        ("free-kick/joint --learner.algorithm robosoccer.learning.algorithm:Algorithm", "lacks act, learn"),
        ("free-kick/ippo --learner.encoder [8]", "learner.encoder needs"),
        ("--resume nowhere", "there is no such folder"),
        ("--resume nowhere --steps 5", "drop --steps"),
        ("--resume nowhere --learner.gamma 1", "drop --learner.gamma"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_run(tmp_path, capsys, words, message):
    assert main(["train", *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.glob("runs/*"))


def test_list_names_every_preset_and_policy(capsys):
    assert main(["list"]) == 0
    assert {*preset_names(), *policy_names(), "free-kick", "Experiments"} <= set(capsys.readouterr().out.split())
