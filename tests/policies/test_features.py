import math

import numpy as np
import pytest

from robosoccer.games.catalog import make_game
from robosoccer.games.classic.perception import VIEW_PERIOD
from robosoccer.games.free_kick.features import egocentric
from robosoccer.games.free_kick.macros import can_kick
from robosoccer.games.keepaway.variables import layout
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import Agents, wire

IN_REACH, LEFT_POST, RIGHT_POST, MATE_MISS = 28, 30, 31, 34
SIDEWAYS = [1, 2, 4, 5, 7, 9, 11, 12]  # every y and heading in the state


def features(heading, ball=(2.5, 1.0), velocity=(0.0, 0.0)):
    state = [2.5, 0.7, heading, 2.5, 3.0, 0.0, *ball, *velocity, 3.5, 0.7, 0.2, 0, 0, 0, 1, 0]
    return egocentric(np.float32([state]), 1, 4.5)[0][0]


def test_things_are_seen_from_the_robot():
    seen = features(math.pi / 2, velocity=(0.7, 0.0))
    assert seen[0] == -0.5  # 8 s on the clock
    # The ball is ahead and near, and rolls 0.7 m to the right.
    assert seen[14:22] == pytest.approx([1, 0, 0.5, 0, 0.3, -0.7, 0, -0.7], abs=1e-6)


def test_the_aim_changes_sign_where_a_kick_would_hit():
    at_goal = features(math.atan2(-1.0, 2.0))
    assert at_goal[LEFT_POST] > 0.25 > -0.25 > at_goal[RIGHT_POST]
    assert features(math.atan2(-0.3, 2.0))[LEFT_POST] == pytest.approx(0, abs=1e-6)
    assert features(math.pi / 2)[MATE_MISS] == pytest.approx(0, abs=1e-6)


def seen_and_done(wrapper, discrete, states):
    """The inputs for `states` [64, 18] of the taker, and the actions that some fixed outputs then give."""
    game = make_game("free-kick", "planar", 64)
    agents = Agents(wire(game, TeamSettings(wrapper=wrapper, features="egocentric"), discrete), game)
    both = np.stack([states, states[:, [3, 4, 5, 0, 1, 2, *range(6, 18)]]], axis=1)
    turn, everyone = game.reset(np.arange(64), np.arange(64)), np.arange(agents.count)
    inputs = agents.observe(turn._replace(observation=np.ascontiguousarray(both)), everyone)
    rng, size = np.random.default_rng(1), agents.wiring.output_size
    outputs = rng.integers(size, size=agents.count) if discrete else rng.uniform(-1, 1, (agents.count, size))
    return inputs, agents.actions(everyone, outputs)


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("wrapper", ["independent", "joint"])
def test_both_wings_look_alike_and_get_mirrored_actions(wrapper, discrete):
    states = np.random.default_rng(0).normal(0.0, 1.0, (64, 18)).astype(np.float32)
    inputs, actions = seen_and_done(wrapper, discrete, states)
    states[:, SIDEWAYS] *= -1
    mirrored_inputs, mirrored_actions = seen_and_done(wrapper, discrete, states)
    mirrored_inputs[:, 1] *= -1  # the one number that tells the wings apart
    assert mirrored_inputs == pytest.approx(inputs, abs=1e-6)
    assert (mirrored_actions == actions * [1, 1, 1, -1, -1]).all()


def test_a_joint_network_gives_the_same_jobs_to_robots_that_change_places():
    states = np.random.default_rng(0).normal(0.0, 1.0, (64, 18)).astype(np.float32)
    inputs, actions = seen_and_done("joint", False, states)
    swapped_inputs, swapped_actions = seen_and_done("joint", False, states[:, [3, 4, 5, 0, 1, 2, *range(6, 18)]])
    assert swapped_inputs == pytest.approx(inputs, abs=1e-6)
    assert (swapped_actions == actions[:, ::-1]).all()


def test_an_independent_network_sees_its_own_half_of_the_joint_view():
    states = np.random.default_rng(0).normal(0.0, 1.0, (64, 18)).astype(np.float32)
    joint, _, farther = egocentric(states, 2, 4.5)
    expected = joint[:, 10:].reshape(64, 2, 26) * np.stack([~farther, farther], axis=1)[..., None]
    assert 10 < farther.sum() < 54
    assert (egocentric(states, 1, 4.5)[0][:, 10:] == expected.reshape(64, 52)).all()


def test_the_reach_flag_says_whether_the_game_would_accept_a_kick():
    draws = np.random.default_rng(0).uniform([0, -0.4, 0], [0.6, 0.4, 0.6], (200, 3))
    accepted = [can_kick(complex(x, y), speed) for x, y, speed in draws]
    assert [features(0.0, (2.5 + x, 0.7 + y), (speed, 0))[IN_REACH] for x, y, speed in draws] == accepted
    assert 20 < sum(accepted) < 180


def test_features_are_finite_when_everything_is_in_one_place():
    assert np.isfinite(egocentric(np.zeros((1, 18), np.float32), 2, 0.0)[0]).all()


def test_scaled_keepaway_variables_are_shares_of_the_field_and_of_a_half_turn():
    game = make_game("classic-keepaway", worlds=4, keepers=4, takers=3, size=25)
    agents = Agents(wire(game, TeamSettings(features="scaled"), discrete=True), game)
    turn = game.reset(np.arange(4), np.arange(4))
    scaled = agents.observe(turn, agents.deciding(turn))
    assert len(scaled)
    np.testing.assert_allclose(scaled * ([25] * 16 + [180] * 3), turn.observation[turn.deciding], rtol=1e-6)


@pytest.mark.parametrize(("keepers", "takers"), [(3, 2), (4, 3), (2, 4)])
def test_centred_keepaway_variables_are_as_the_policy_format_says(keepers, takers):
    game = make_game("classic-keepaway", worlds=200, keepers=keepers, takers=takers, size=16)
    agents = Agents(wire(game, TeamSettings(features="centred"), discrete=True), game)
    turn = game.reset(np.arange(200), np.arange(200))
    found, groups = agents.observe(turn, agents.deciding(turn)), layout(keepers, takers)
    distances, angles = np.split(turn.observation[turn.deciding], [groups.passing_angles.start], axis=1)
    near = np.hstack([distances[:, groups.holder_to_takers], distances[:, groups.teammate_clearances]])
    expected = [distances / 4 - 1.4, angles / 60 - 0.6, 0.75 * np.log(np.hstack([near / 4, angles / 60]) + 0.06)]
    np.testing.assert_allclose(found[:, :-1], np.hstack(expected), atol=1e-5)


def test_the_last_centred_feature_tells_a_view_from_a_blind_cycle():
    game = make_game("classic-keepaway", worlds=1000)
    agents = Agents(wire(game, TeamSettings(features="centred"), discrete=True), game)
    turn = game.reset(np.arange(1000), np.arange(1000))
    for _ in range(3):
        turn = game.step(np.ones((1000, 3), np.int64))
    flags = agents.observe(turn, agents.deciding(turn))[:, -1]
    worlds, keepers = np.nonzero(turn.deciding)
    blind = game.state.matches["cycle"][worlds] % VIEW_PERIOD == game.state.players["blind_phase"][worlds, keepers]
    assert np.mean(flags[~blind] == 0.5) > 0.99 and np.mean(flags[blind] == -0.5) > 0.95


def test_a_centred_meta_state_holds_the_changes_during_a_hold_and_forgets_them_at_a_pass():
    game, worlds = make_game("classic-keepaway", worlds=1000), np.arange(1000)
    agents = Agents(wire(game, TeamSettings(wrapper="joint", features="centred", meta_state=3), discrete=True), game)

    def see(turn):
        return np.split(agents.observe(turn, worlds).copy(), 3, axis=1)

    first, no_change, _ = see(game.reset(worlds, worlds))
    assert not no_change[:, :-2].any()
    view, past, older = see(game.step(np.zeros((1000, 3), np.int64)))
    held = past[:, -1] == 0.5
    assert held.mean() > 0.95 and (older == no_change).all()
    np.testing.assert_allclose(past[held, :-2], np.clip(5 * (view - first), -1, 1)[held, :-2], atol=1e-6)
    assert (past[held, -2] == first[held, -1]).all()
    _, after_pass, older = see(game.step(np.ones((1000, 3), np.int64)))
    passed = after_pass[:, -1] == -0.5
    assert passed.mean() > 0.5 and not after_pass[passed, :-1].any() and (older == past).all()
