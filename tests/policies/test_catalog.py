import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.policies.catalog import load_policy, policy_names


@pytest.mark.parametrize("name", policy_names())
def test_a_built_in_loads_in_any_letter_case_and_knows_its_game(name):
    policy = load_policy(name.upper())
    assert (policy.name, policy.game.name) == (name, name.partition("/")[0])


def test_a_script_refuses_another_game():
    with pytest.raises(RobosoccerError, match="keepaway/hold is a policy for keepaway, not for free-kick"):
        load_policy("keepaway/hold").join(make_game("free-kick", "planar"))


def test_a_wrong_source_is_named(tmp_path):
    for source, message in [
        ("free-kick/scriptd", "did you mean 'free-kick/scripted'"),
        ("absent.safetensors", "no policy file or run folder at absent"),
        (tmp_path / "absent", "no policy file or run folder"),
        (tmp_path, "has no policy"),
    ]:
        with pytest.raises(RobosoccerError, match=message):
            load_policy(source)
