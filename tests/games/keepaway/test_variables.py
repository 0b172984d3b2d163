import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from robosoccer.games.keepaway.variables import fill_variables, layout, variable_count


def state(keepers, takers, holder):
    variables, order = np.full(variable_count(len(keepers), len(takers)), np.nan), np.zeros(len(keepers), np.int64)
    fill_variables(np.array(keepers, complex), np.array(takers, complex), holder, variables, order)
    return variables, order.tolist()


def test_the_13_variables_of_a_scene_of_right_triangles():
    variables, order = state([3 - 12j, 3 + 4j, 0 + 4j], [15 + 4j, 3 + 0j], holder=1)
    assert order == [1, 2, 0]
    assert variables == approx([5, 3, 16, 4, 12, 4, 153**0.5, 3, 241**0.5, 5, 12, 90, 0])


@given(st.integers(2, 6), st.integers(1, 5), st.integers(0, 1000))
def test_any_teams_match_the_definitions(n, m, seed):
    rng = np.random.default_rng(seed)
    keepers, takers = np.split(rng.normal(size=n + m) + 1j * rng.normal(size=n + m), [n])
    holder = seed % n
    variables, order = state(keepers, takers, holder)
    here, where = keepers[holder], layout(n, m)
    assert order == np.argsort(abs(keepers - here)).tolist()
    mates, takers = keepers[order[1:]], takers[np.argsort(abs(takers - here))]
    assert variables[where.holder_to_centre] == approx([abs(here)])
    assert variables[where.holder_to_teammates] == approx(abs(mates - here))
    assert variables[where.holder_to_takers] == approx(abs(takers - here))
    assert variables[where.teammates_to_centre] == approx(abs(mates))
    assert variables[where.takers_to_centre] == approx(abs(takers))
    assert variables[where.teammate_clearances] == approx(abs(mates[:, None] - takers).min(axis=1))
    angles = abs(np.angle((mates[:, None] - here) / (takers - here), deg=True))
    assert variables[where.passing_angles] == approx(angles.min(axis=1))
    assert where.passing_angles.stop == len(variables)


def test_players_on_one_spot_give_zeros_and_keep_their_shirt_order():
    variables, order = state([0, 0, 0], [0], holder=1)
    assert (variables.tolist(), order) == ([0] * 11, [1, 0, 2])
