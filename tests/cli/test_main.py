import subprocess
import sys

import pytest

from robosoccer.cli import train
from robosoccer.cli.main import COMMANDS, main


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evalute", "unknown command 'evalute'; did you mean 'evaluate'?"),
        ("evaluate", "required: POLICY"),
        ("evaluate free-kick/shoot --episods 3", "did you mean '--episodes'?"),
        ("evaluate free-kick/shoot --gaem.defender false", "did you mean 'game'?"),
        ("evaluate free-kick/shoot --game.defender", "--game.defender needs a value"),
        ("evaluate free-kick/shoot --game.opponent-speed=nan", "game.opponent_speed: input should be a finite number"),
        ("evaluate free-kick/shoot --engine bulet", "did you mean 'bullet'?"),
        ("evaluate free-kick/shoot --colour=red", "unknown flag '--colour'; choose from --"),
        ("import", "choose from"),
        ("evaluate free-kick/shoot --episodes 2.5", "--episodes: needs a whole number"),
        ("evaluate free-kick/shoot --episodes nan", "--episodes: needs a whole number"),
        ("evaluate free-kick/shoot --episodes 1e999999999", "--episodes: needs a whole number"),
        pytest.param("train free-kick/joint --learner.layers " + "[" * 5000, "--learner.layers", id="deep list"),
        pytest.param("train free-kick/joint --learner.layers " + "8," * 30_000, "learner.layers", id="long list"),
        pytest.param("train free-kick/joint --train.steps " + "9" * 5000, "train.steps", id="long number"),
        pytest.param("train free-kick/joint --game" + ".a" * 5000 + " 1", "is not a setting", id="deep key"),
        pytest.param("evaluate " + "x" * 5000, "xxx", id="long name"),
    ],
)
def test_a_mistake_gets_one_line_and_a_failing_exit(capsys, words, message):
    assert main(words.split()) == 2
    output = capsys.readouterr()
    assert output.out == ""
    assert message in output.err and output.err.count("\n") == 1 and len(output.err) < 1000


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("64,64", [64, 64]),
        ("64, 64", [64, 64]),
        ("[64,64]", [64, 64]),
        ("-1e-3", -0.001),
        ("runs/a,b", "runs/a,b"),
        ("2024-05-01", "2024-05-01"),
        ("1\nother = 2", "1\nother = 2"),
    ],
)
def test_values_are_read_as_users_type_them(monkeypatch, text, value):
    seen = []
    monkeypatch.setattr(train, "run", seen.append)
    assert main(["train", "--steps", "1e3", "--learner.layers", text, "--seed=9007199254740993"]) == 0
    assert (repr(seen[0].steps), seen[0].seed, seen[0].overrides) == ("1000", 2**53 + 1, {"learner.layers": value})


def test_lack_of_memory_gets_one_line_and_a_fault_in_code_its_traceback(monkeypatch, refused):
    monkeypatch.setattr(train, "run", lambda _: bytes(2**60))
    assert "out of memory" in refused("train")
    monkeypatch.setattr(train, "run", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        main(["train"])


def test_list_shows_sides_and_loads_nothing_heavy():
    code = "import sys; from robosoccer.cli.main import main; main(['list']); print(*sys.modules)"
    *lines, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    rows = [line.split() for line in lines]
    assert ["free-kick/joint", "learned", "attack"] in rows and ["keepaway/takers", "scripted", "takers"] in rows
    assert not {"numba", "torch", "optuna", "pybullet"} & set(modules.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit) as leaving:
        main([command, "--help"])
    assert leaving.value.code == 0
    assert f"robosoccer {command}" in capsys.readouterr().out
