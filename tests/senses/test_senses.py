"""Robots with a NAO's senses know only what they see or hear of."""

import copy

import numpy as np
import pytest

import robosoccer
from robosoccer import RobosoccerError, load_policy, make_game
from robosoccer.core.geometry import wrap
from robosoccer.core.state import ROBOT
from robosoccer.games.play import play
from robosoccer.games.soccer.layout import Skill
from robosoccer.policies.scripts import Standing
from robosoccer.senses import camera

PERFECT = {"sight_error": 0, "position_error": 0, "heading_error": 0, "latency": 0, "ball_range": 1000}
PERFECT |= {"robot_range": 1000, "occlusion": False}
ME = {"x": -1, "y": 0, "heading": 0}
FAR = {"x": 2.9, "y": 1.9}


def at(x, y, **more):
    return {"x": x, "y": y, **more}


def staged(ball, home, away, engine="planar", worlds=1, **settings):
    scene = {"ball": ball, "home": home, "away": away}
    game = make_game("soccer", engine, worlds, against=Standing(), senses="nao", scene=scene, **settings)
    return game, game.reset(range(worlds), range(worlds))


def wait(game, seconds, skill=Skill.WATCH):
    for _ in range(round(2 * seconds)):
        turn = game.step(np.full((game.worlds, game.spec.players), skill))
    return turn


def experience(game, turn, action, steps=4):
    """All that the first robot observes, and every order that it is given."""
    noted = [turn.observation[0, 0].tobytes()]
    game.on_frame = lambda: noted.append(game.match.command.orders[0, 0].tolist())
    for _ in range(steps):
        noted.append(
            game.step(np.broadcast_to(action, (1, game.spec.players, *np.shape(action)))).observation[0, 0].tobytes()
        )
    return noted


def in_a_match(*scene, **settings):
    return experience(*staged(*scene, **settings), Skill.MEET)


@pytest.mark.parametrize(
    ("one", "other", "lifted"),
    [
        ((at(0.5, 0), [ME], [at(-2, 0.1)]), (at(0.5, 0), [ME], [at(-2.4, -0.2)]), {"field_of_view": 360}),
        ((at(-2, 0.1), [ME], [FAR]), (at(-2.4, -0.2), [ME], [FAR]), {"field_of_view": 360}),
        (
            (at(0.4, 0), [ME], [at(0.8, 0), at(1.6, 0)]),
            (at(0.4, 0), [ME], [at(0.8, 0), at(2.2, 0.01)]),
            {"occlusion": False},
        ),
        ((at(0.5, 0), [at(-2.2, 0)], [at(2.7, 1)]), (at(0.5, 0), [at(-2.2, 0)], [at(2.7, -1)]), {"robot_range": 20}),
    ],
    ids=["a robot behind it", "the ball behind it", "a robot behind another", "a robot too far off"],
)
def test_what_a_robot_cannot_see_changes_neither_its_observation_nor_its_orders(one, other, lifted):
    assert in_a_match(*one) == in_a_match(*other)
    assert in_a_match(*one, **lifted) != in_a_match(*other, **lifted)


def test_the_radio_brings_what_a_teammate_sees():
    home = [ME, at(-1, 1.5, heading=-120)]
    one, other = ((at(0.5, 0), home, [at(x, 0)]) for x in (-2, -2.3))
    assert in_a_match(*one) != in_a_match(*other)
    game, _ = staged(*one)
    beliefs = game.state.beliefs
    assert not beliefs.seen[0, 0, 2] and beliefs.poses[0, 0, 2, :2] == pytest.approx((-2, 0), abs=0.35)
    silent = [staged(*scene, radio_rate=0)[1].observation[0, 0] for scene in (one, other)]
    assert (silent[0] == silent[1]).all()


def test_a_team_sends_no_more_messages_than_its_budget():
    game, _ = staged(at(1, 0), [ME, at(-2.5, 0, heading=0)], [at(2.5, 1.5)], **PERFECT)
    ages = []
    game.on_frame = lambda: ages.append(game.state.beliefs.age[0, 0, 1])
    wait(game, 20)
    assert np.count_nonzero(np.diff(ages) < 0) == 10  # the teammate behind it has every other one of 20


@pytest.mark.parametrize("engine", ["planar", "bullet"])
@pytest.mark.parametrize("name", ["free-kick", "keepaway"])
def test_the_other_games_hide_things_too(name, engine):
    def played(x, senses):
        home = [at(1.7, 0, heading=0), at(1.9, 1.2, heading=20)]
        scene = {"ball": at(2, 0), "home": home, "away": [at(x, -0.2), at(2.2, -1.8)]}
        game = make_game(
            name, engine, senses=senses, scene=scene, opponent_speed=0, **{"radio_rate": 0} if senses == "nao" else {}
        )
        return experience(game, game.reset([0], [0]), 0 if game.spec.discrete else [-1, 1, 0, 0, 0], steps=1)

    assert played(0.3, "nao") == played(0.6, "nao")
    assert played(0.3, "exact") != played(0.6, "exact")


def test_the_head_finds_a_ball_beside_it_at_a_limited_speed():
    game, _ = staged(at(-1, 1, vy=0.5), [ME], [at(2, 1)], **PERFECT)
    heads = []
    game.on_frame = lambda: heads.append(game.state.beliefs.head[0, 0])
    wait(game, 6)
    assert 0.2 < np.abs(np.diff(heads)).max() <= np.radians(15) + 1e-9 and np.abs(heads).max() <= camera.HEAD_RANGE
    assert game.state.beliefs.ball[0, 0] == pytest.approx(game.state.ball[0], abs=0.02)


def test_a_ball_that_is_not_where_it_was_believed_is_found_by_turning_round():
    game, _ = staged(at(-1.2, 0), [at(-0.4, 0, heading=0)], [at(2, 1)])
    assert game.state.beliefs.ball[0, 0] == pytest.approx((0, 0), abs=0.2)
    wait(game, 7)
    assert game.state.beliefs.ball[0, 0] == pytest.approx((-1.2, 0), abs=0.25)


def test_an_unseen_ball_rolls_on_in_the_mind():
    game, _ = staged(at(0, -1, vy=1.3), [ME | {"heading": -40}], [at(2, 1)], **PERFECT | {"ball_range": 1.6})
    wait(game, 4)
    beliefs = game.state.beliefs
    assert beliefs.age[0, 0, -1] > 1 and not beliefs.seen[0, 0, -1]
    assert beliefs.ball[0, 0] == pytest.approx(game.state.ball[0], abs=0.4) and game.state.ball[0, 1] > 1.3


def test_errors_grow_and_detections_thin_out_with_distance():
    errors, found = [], []
    for x in (-0.5, 1.0, 2.9):
        settings = {"position_error": 0, "heading_error": 0, "head_speed": 0}
        game, _ = staged(at(x, 0), [ME], [at(-2.5, 1.5)], worlds=300, **settings)
        wait(game, 0.5)
        errors.append(np.median(abs(game.state.beliefs.ball[:, 0, 0] - x)))
        found.append(game.state.beliefs.seen[:, 0, -1].mean())
    assert errors[0] < 0.01 and errors[1] > 3 * errors[0] and errors[2] > 2 * errors[1]
    assert found == pytest.approx([1, 1 - (2 / 5) ** 4, 1 - (3.9 / 5) ** 4], abs=0.08)


def test_the_own_pose_is_off_by_its_settings_and_drifts_while_walking():
    game, _ = staged(at(2, 0), [ME], [at(2.5, 1.5)], worlds=400, position_error=0.1, heading_error=0.05)
    before = game.state.beliefs.poses[:, 0, 0] - game.state.poses[:, 0]
    wait(game, 4, Skill.MOVE_FORWARD)
    after = game.state.beliefs.poses[:, 0, 0] - game.state.poses[:, 0]
    for error in (before, after):
        assert error.std(axis=0) == pytest.approx((0.1, 0.1, 0.05), rel=0.15)
    assert 0.45 < np.corrcoef(before[:, 0], after[:, 0])[0, 1] < 0.75


def test_a_robot_sees_what_was_a_moment_ago():
    def noticed(latency):
        game, _ = staged(at(0, 0, vx=1), [ME], [at(2.5, 1.5)], **PERFECT | {"latency": latency, "head_speed": 0})
        moved = []
        game.on_frame = lambda: moved.append(game.state.beliefs.ball[0, 0, 0] > 0.02)
        wait(game, 1)
        return moved.index(True)

    assert noticed(0.3) - noticed(0) == 3


@pytest.mark.parametrize("engine", ["planar", "bullet"])
def test_a_kick_goes_where_the_robot_believes_it_is_aiming(engine):
    game, _ = staged(at(0, 0), [at(-0.3, 0)], [at(-2, 1.5)], engine, 6, **PERFECT | {"heading_error": 0.3})
    state, errors = game.state, np.zeros(6)
    for _ in range(12):
        waiting = state.kicks[:, 0] == 0
        errors[waiting] = np.sin(state.beliefs.poses[waiting, 0, 0, 2] - state.poses[waiting, 0, 2])
        game.step(np.where(waiting, Skill.QUICK_KICK, Skill.WATCH)[:, None])
    assert state.kicks[:, 0].all() and np.corrcoef(np.angle(state.balls["position"]), errors)[0, 1] < -0.7


@pytest.mark.parametrize("policy", ["free-kick/scripted", "keepaway/hand-coded", "soccer/roles"])
def test_an_episode_depends_on_its_seed_alone_and_can_be_copied(policy):
    team, settings = load_policy(policy), {"senses": "nao", "time_limit": 20}
    few, many = (play(make_game(team.game, "planar", worlds, **settings), team, range(6)) for worlds in (1, 4))
    assert few == many
    game = make_game(team.game, "planar", 2, **settings)
    team.join(game)
    turn = game.step(team.act(game.reset([0, 1], [0, 1])))
    twin, actions = copy.deepcopy(game), team.act(turn)
    assert (twin.step(actions).observation == game.step(actions).observation).all()
    assert (twin.state.beliefs.poses == game.state.beliefs.poses).all()


def test_scripted_teams_still_play_and_flawless_senses_cost_nothing():
    def score(**settings):
        return robosoccer.evaluate("free-kick/scripted", engine="planar", episodes=200, game=settings).score

    assert 0.6 < score(senses="nao") < 0.93 < score(senses="nao", field_of_view=360, **PERFECT)


def test_exact_beliefs_are_the_truth():
    game = make_game("free-kick", "planar", 2)
    game.reset([0, 1], [0, 1])
    assert np.shares_memory(game.state.beliefs.poses, game.state.poses) and game.snapshot(0).beliefs is None


@pytest.mark.parametrize(
    ("game", "settings", "cause"),
    [
        ("soccer", {"field_of_view": 90}, 'part of senses = "nao"'),
        ("soccer", {"senses": "nao", "latency": 0.15}, "latency must be"),
        ("soccer", {"senses": "real"}, "senses"),
        ("keepaway", {"senses": "nao", "sensor_noise": 0.1}, "sight_error"),
        ("classic-keepaway", {"field_of_view": 90}, "field_of_view"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(game, settings, cause):
    with pytest.raises(RobosoccerError, match=cause):
        make_game(game, **settings)


def test_the_heads_shortcuts_are_as_close_as_they_say():
    robot = np.zeros(1, ROBOT)
    robot["facing"] = 1
    for angle in np.linspace(-camera.HEAD_RANGE, camera.HEAD_RANGE, 101):
        assert abs(camera.rotation(angle) - np.exp(1j * angle)) < 0.003
        assert abs(wrap(camera.towards(robot[0], 2 * np.exp(1j * angle), 0.0) - angle)) < 0.005


def test_a_recording_holds_beliefs_and_a_video_draws_them(tmp_path):
    path, shown = tmp_path / "kick.npz", {"size": (160, 90), "fps": 1, "speed": 8}
    played = robosoccer.watch("free-kick/scripted", engine="planar", game={"senses": "nao"}, record=path)
    frames = robosoccer.load_recording(path).takes[0].frames
    assert (frames.beliefs == played.takes[0].frames.beliefs).all() and frames.beliefs.shape[1:] == (4, 5, 4)
    assert 0 < np.median(abs(frames.beliefs[:, 0, -1, :2] - frames.ball[:, :2])) < 0.2
    for robot in (None, 0, 1):
        robosoccer.watch(path, video=tmp_path / f"{robot}.gif", beliefs=robot, **shown)
    assert len({file.read_bytes() for file in tmp_path.glob("*.gif")}) == 3
    with pytest.raises(RobosoccerError, match="only 4"):
        robosoccer.watch(path, video=tmp_path / "no.gif", beliefs=4)
    with pytest.raises(RobosoccerError, match=r"needs --game\.senses nao"):
        robosoccer.watch("free-kick/scripted", engine="planar", video=tmp_path / "no.gif", beliefs=0)
