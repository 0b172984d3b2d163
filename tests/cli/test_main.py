import pytest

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
    ],
)
def test_a_mistake_gets_one_line_and_a_failing_exit(capsys, words, message):
    assert main(words.split()) == 2
    output = capsys.readouterr()
    assert output.out == ""
    assert message in output.err and output.err.count("\n") == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit) as leaving:
        main([command, "--help"])
    assert leaving.value.code == 0
    assert f"robosoccer {command}" in capsys.readouterr().out
