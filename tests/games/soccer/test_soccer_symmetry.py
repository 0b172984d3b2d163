"""Nothing favours a side or a wing: turned or mirrored worlds give turned or mirrored observations and orders."""

import numpy as np
import pytest

from robosoccer.behavior.avoidance import keep_clear
from robosoccer.core.state import Command, Request
from robosoccer.games.catalog import make_game, make_match
from robosoccer.games.soccer import layout
from robosoccer.games.soccer.masks import CONDITION_OF, conditions
from robosoccer.games.soccer.settings import SoccerSettings
from robosoccer.policies.catalog import load_policy

WORLDS = np.arange(200)
EVERYWHERE = np.ones(len(WORLDS), bool)


@pytest.fixture(params=[(2, 2), (3, 1), (4, 5)], ids=str)
def match(request):
    """In the middle of play."""
    home, away = request.param
    game = make_game("soccer", "planar", len(WORLDS), home=home, away=away, starts="random")
    team = load_policy("soccer/chasers")
    team.join(game)
    turn = game.reset(WORLDS, WORLDS)
    for _ in range(25):
        turn = game.step(team.act(turn))
    return game.match


def twin_of(match, order, image, **settings):
    """A copy of the moment, with the robots in this `order` and every point and vector put through `image`."""
    twin = make_match(SoccerSettings(**(match.settings.model_dump() | settings)), "planar", len(WORLDS))
    robots, balls, rulings = twin.state.robots, twin.state.balls, twin.task.rulings
    robots[:], balls[:], rulings[:] = match.state.robots[:, order], match.state.balls, match.task.rulings
    for records in (robots, balls, rulings):
        for name in {"position", "velocity", "facing", "spot"} & set(records.dtype.names):
            records[name] = image(records[name])
    robots["heading"] = np.angle(robots["facing"])
    return twin


def orders_of(side, state, actions):
    command, first = Command(*state.robots.shape), side.spec.first_robot
    side.act(state, actions, np.ones(actions.shape, bool))
    side.control(state, EVERYWHERE, command)
    keep_clear(state.beliefs.robots, command.orders, EVERYWHERE, (-3.0, 3.0))
    return command.orders[:, first : first + side.spec.players]


def any_skills(side):
    return np.random.default_rng(0).integers(len(layout.SKILLS), size=(len(WORLDS), side.spec.players))


def assert_same_orders(ours, theirs, image):
    for name in ("walk", "turn", "kick", "request"):
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-6)
    kicks = ours["kick"] > 0
    assert kicks.any()
    np.testing.assert_allclose(image(np.exp(1j * ours["aim"][kicks])), np.exp(1j * theirs["aim"][kicks]), atol=1e-6)


def test_the_away_team_sees_and_does_what_the_home_team_would(match):
    home, away = match.settings.home, match.settings.away
    twin = twin_of(match, np.roll(np.arange(home + away), away), np.negative, home=away, away=home)
    rulings = twin.task.rulings
    for name in ("takers", "indirect", "blame"):
        rulings[name] *= -1
    keepers = rulings["keepers"][:, ::-1]
    rulings["keepers"] = np.where(keepers < 0, -1, (keepers + away) % (home + away))
    ours, theirs, actions = match.task, twin.task.away, any_skills(match.task)
    np.testing.assert_array_equal(ours.observe(match.state), theirs.observe(twin.state))
    np.testing.assert_array_equal(ours.mask(match.state), theirs.mask(twin.state))
    assert_same_orders(orders_of(ours, match.state, actions), orders_of(theirs, twin.state, actions), np.negative)


def test_the_layout_says_what_mirroring_does(match):
    robots = match.task.spec.robots
    twin = twin_of(match, np.arange(robots), np.conjugate)
    signs, skills = layout.OWN_MIRROR + layout.OTHER_MIRROR * (robots - 1), np.array(layout.MIRRORED_SKILLS)
    ours, theirs, actions = match.task, twin.task, any_skills(match.task)
    np.testing.assert_allclose(ours.observe(match.state) * signs, theirs.observe(twin.state), atol=1e-6)
    np.testing.assert_array_equal(ours.mask(match.state)[..., skills], theirs.mask(twin.state))
    mirrored = orders_of(theirs, twin.state, skills[actions])
    mirrored["walk"], mirrored["turn"] = mirrored["walk"].conj(), -mirrored["turn"]
    dives = mirrored["request"] >= Request.DIVE_LEFT
    mirrored["request"][dives] = Request.DIVE_LEFT + Request.DIVE_RIGHT - mirrored["request"][dives]
    assert_same_orders(orders_of(ours, match.state, actions), mirrored, np.conjugate)


def test_the_two_sides_results_mirror_each_other(match):
    home, away = match.turn(0), match.turn(1)
    np.testing.assert_array_equal(home.terms, -away.terms)
    for turn in (home, away):
        np.testing.assert_allclose(turn.reward, np.broadcast_to(turn.team_reward[:, None], turn.reward.shape))
        assert turn.mask.any(axis=2).all()
        assert np.abs(turn.observation).max() <= 1.5
    assert home.counts[:, :2].any()
    np.testing.assert_array_equal(home.counts[:, [0, 1]], away.counts[:, [1, 0]])


@pytest.mark.parametrize("side", [0, 1])
def test_the_mask_follows_from_the_observation(match, side):
    turn = match.turn(side)
    players = turn.mask.shape[1]
    met = np.array([[conditions(seen, players) for seen in team] for team in turn.observation])
    np.testing.assert_array_equal(met[..., CONDITION_OF], turn.mask)
    assert 0 < turn.mask[..., layout.Skill.SHOOT].mean() < 1
