import numpy as np
import pytest

import robosoccer
from robosoccer.core import calls
from robosoccer.core.calls import call_of, one_call, repeat
from robosoccer.core.kernel import kernel
from robosoccer.games.play import play


@kernel
def add(total, amount):
    total[0] += amount


@kernel
def reached(total, limits):
    if total[0] > limits[1]:
        raise OverflowError("too far")
    return total[0] >= limits[0]


@pytest.mark.parametrize("warm_up", [10**9, 0], ids=["from Python", "compiled"])
def test_calls_go_round_until_one_says_stop(monkeypatch, warm_up):
    monkeypatch.setattr(calls, "WARM_UP", warm_up)
    monkeypatch.setattr(calls, "_compiled", {})
    for amount in (2, 2.0):  # other types are other machine code
        total = np.zeros(1)
        round_ = [(add, (total, amount)), (reached, (total, (7, 9.5))), (add, (total, 1))]
        assert (repeat(round_), total[0]) == (1, 8)
        assert (repeat(round_, 1), total[0]) == (1, 8)
    with pytest.raises(OverflowError, match="too far"):
        repeat(round_, 2)
    assert len(calls._compiled) == (0 if warm_up else 2)


def test_a_subclass_keeps_its_own_method():
    class Adder:
        @one_call
        def act(self, total):
            return add, (total, 1)

    class Twice(Adder):
        def act(self, total):
            super().act(total), super().act(total)

    total = np.zeros(1)
    assert call_of(Adder().act, total)[0] is add
    assert repeat([call_of(Twice().act, total), (reached, (total, (1, 9.5)))]) == 1 and total[0] == 2


@pytest.mark.parametrize("name", ["free-kick/scripted", "keepaway/hand-coded", "soccer/roles"])
def test_compiled_ticks_play_the_same_episodes(monkeypatch, name):
    policy, results = robosoccer.load_policy(name), []
    for warm_up in (10**9, 0):
        monkeypatch.setattr(calls, "WARM_UP", warm_up)
        monkeypatch.setattr(calls, "_compiled", {})
        game = robosoccer.make_game(policy.game, "planar", 8, time_limit=20)
        results.append((play(game, policy, range(30)), game.global_state().tolist()))
        assert bool(calls._compiled) == (not warm_up)
    assert results[0] == results[1]
