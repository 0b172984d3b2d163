import numpy as np
import pytest

from robosoccer.cli.main import COMMANDS
from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.registry import game_settings
from robosoccer.policies.catalog import policy_names


@pytest.mark.parametrize(
    ("typed", "known", "meant"),
    [
        ("evalute", COMMANDS, "evaluate"),
        ("Oponent_Speed", FreeKickSettings.model_fields, "opponent_speed"),
        ("freekick/joint", policy_names(), "free-kick/joint"),
        ("sensor_noise", FreeKickSettings.model_fields, None),
        ("export", ["report", "train"], None),
        ("free-kick/best", ["free-kick/joint", "free-kick/shoot"], None),
        ("", ["report"], None),
    ],
)
def test_only_a_near_match_is_suggested_and_otherwise_the_choices_are_listed(typed, known, meant):
    hint = f"did you mean {meant!r}?" if meant else f"choose from {', '.join(sorted(known))}"
    assert str(unknown_name("name", typed, known)).endswith(hint)


@pytest.mark.parametrize(
    "value", [[1] * 300_000, "x y" * 100_000, 16**5000, np.zeros((300, 2)), {"a": [[0] * 999] * 999}], ids=type
)
@pytest.mark.parametrize("key", ["time_limit", "ball_depth", "defender", "task"])
def test_a_huge_value_gets_a_short_line(key, value):
    with pytest.raises(RobosoccerError, match=f"game.{key}") as error:
        game_settings({"name": "free-kick", key: value})
    assert len(str(error.value)) < 450 and "\n" not in str(error.value)
