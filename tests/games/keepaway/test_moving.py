"""Both keepaway games with `control = "all"`."""

import cmath

import numpy as np
import pytest
import torch
from pytest import approx

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.keepaway.choices import MAY_MOVE, MAY_PASS, MOVES, Pass, frame_of, spot_of
from robosoccer.games.keepaway.moving_takers import CHASE, MARK, PRESS
from robosoccer.games.keepaway.variables import variable_count
from robosoccer.games.keepaway.views import Play, fill_view, view_size
from robosoccer.games.play import play
from robosoccer.games.provenance import provenance_of
from robosoccer.learning import export_policy, make_vec_env
from robosoccer.policies.catalog import load_policy

GAMES = [("classic-keepaway", "classic", {"senses": "exact"}), ("keepaway", "planar", {"sensor_noise": 0})]
OWN = variable_count(3, 2)  # where a keeper's own numbers begin
both_games = pytest.mark.parametrize(("name", "engine", "exact"), GAMES)


class Always:
    """Takes one action wherever that is open."""

    def __init__(self, action):
        self.action = action

    def join(self, game):
        pass

    def reset(self, worlds, seeds):
        pass

    def act(self, turn):
        return np.full(turn.deciding.shape, self.action) * (1 if turn.mask is None else turn.mask[..., self.action])


def first_holder(game, seed=0):
    turn = game.reset([0], [seed])
    while not turn.mask[0, :, 1].any():
        turn = game.step(np.zeros((1, 3), int))
    return turn, int(turn.mask[0, :, 1].argmax())


@pytest.mark.parametrize(("name", "engine", "changes"), [*GAMES, ("classic-keepaway", "classic", {"keepers": 4})])
def test_hand_coded_plays_the_episodes_of_the_standard_game(name, engine, changes):
    policy = load_policy(f"{name}/hand-coded")
    standard, moving = (
        play(make_game(name, engine, 8, control=c, **changes), policy, range(16)) for c in ("holder", "all")
    )
    assert standard == moving and sum(episode.passes for episode in moving) > 16


def test_the_exact_state_is_the_true_one_and_does_not_stall_the_takers():
    game = make_game("classic-keepaway", worlds=32, senses="exact", time_limit=100)
    episodes = play(game, load_policy("classic-keepaway/hand-coded"), range(64))
    assert 12 < np.mean([episode.duration_s for episode in episodes]) < 25
    assert (game.state.beliefs["position"] == game.state.scenes["position"][:, None]).all()


@both_games
def test_all_step_together_and_earn_the_time(name, engine, exact):
    game, policy = make_game(name, engine, 4, control="all"), load_policy(f"{name}/random")
    policy.join(game)
    turn, longest = game.reset(np.arange(4), np.arange(4)), 0
    policy.reset(np.arange(4), np.arange(4))
    while turn.deciding.any():
        assert (turn.deciding == (turn.outcome == 0)[:, None]).all() and turn.mask[..., 0].all()
        actions = policy.act(turn)
        assert np.take_along_axis(turn.mask, actions[..., None], 2).all()
        turn = game.step(actions)
        assert turn.reward == approx(np.tile(turn.elapsed[:, None], 3)) and turn.team_reward == approx(turn.elapsed)
        longest = max(longest, turn.elapsed.max())
    assert longest == approx(0.2 if engine == "classic" else 0.5)


@both_games
def test_a_closed_action_counts_as_0(name, engine, exact):
    game, seen = make_game(name, engine, control="all", **exact), []
    for closed in (False, True):
        turn = game.reset([0], [3])
        while turn.deciding.any():
            turn = game.step(turn.mask.argmin(axis=2) * closed)
        seen.append(turn.observation)
    assert np.array_equal(*seen)


@both_games
@pytest.mark.parametrize("move", [0, 4, 5, 6])
def test_a_keeper_stays_or_runs_along_the_compass_of_its_own_frame(name, engine, exact, move):
    game = make_game(name, engine, control="all", **exact)
    turn, holder = first_holder(game)
    mover, actions = (holder + 1) % 3, np.zeros((1, 3), int)
    actions[0, mover], before = game.spec.action_size - MOVES + move, complex(*game.snapshot(0).poses[mover, :2])
    way = spot_of(move, before, game.spec.arena.length) - before
    until = turn.time[0] + (0.4 if engine == "classic" else 3.0)
    while turn.time[0] < until:
        turn = game.step(actions)
        if frame_of(complex(*game.snapshot(0).poses[mover, :2])) != frame_of(before):
            break
    went = complex(*game.snapshot(0).poses[mover, :2]) - before
    assert game.snapshot(0).activities[mover] == ("move" if move else "stay")
    assert abs(cmath.phase(went / way)) < 1 if move else abs(went) < 0.04 * game.spec.arena.length


@both_games
def test_passes_are_as_hard_as_chosen(name, engine, exact):
    game, fastest = make_game(name, engine, control="all", size=14 if engine == "classic" else 3, **exact), {}
    for kind in (Pass.SOFT, Pass.NORMAL, Pass.HARD):
        turn, holder = first_holder(game)
        balls, actions = [], np.zeros((1, 3), int)
        game.on_frame = lambda balls=balls: balls.append(game.snapshot(0).ball[:2])
        actions[0, holder] = 1 + 2 * kind
        while turn.deciding.any() and not turn.passes[0]:
            turn, actions = game.step(actions), actions * 0
        fastest[kind], game.on_frame = np.linalg.norm(np.diff(balls, axis=0), axis=1).max(), None
    assert fastest[Pass.SOFT] < fastest[Pass.NORMAL] < fastest[Pass.HARD]


@pytest.mark.parametrize("engine", ["planar", "bullet"])
@pytest.mark.parametrize(("action", "word", "farthest"), [(14, "dribble", 1.0), (1 + 2 * Pass.QUICK, "pass", 2.0)])
def test_a_nao_dribbles_and_passes_in_stride(engine, action, word, farthest):
    game = make_game("keepaway", engine, control="all", opponent_speed=0)
    turn, holder = first_holder(game)
    start, actions = game.snapshot(0).ball[:2], np.zeros((1, 3), int)
    actions[0, holder] = action
    turn = game.step(actions)
    assert game.snapshot(0).activities[holder] == word
    while turn.deciding.any() and not turn.mask[0, :, 1].any():
        turn = game.step(actions * 0)
    end = game.snapshot(0)
    game.close()
    assert end.kicks[holder] == 1 and 0.2 < np.linalg.norm(end.ball[:2] - start) < farthest
    assert word == "pass" or turn.passes[0] == 0


@pytest.mark.parametrize("turn", [1, 1j, -1, -1j])
@pytest.mark.parametrize("mirror", [np.asarray, np.conjugate])
def test_a_view_is_the_same_however_the_square_is_turned(turn, mirror):
    rng = np.random.default_rng(0)
    bodies, ball = rng.normal(size=(3, 5, 2)) @ [1, 1j], rng.normal(size=(3, 2)) @ [1, 1j]
    views = np.zeros((2, view_size(3, 2)), np.float32)
    for view, moved in zip(views, (np.asarray, lambda points: mirror(points) * turn), strict=True):
        fill_view(view, moved(bodies), 3, 1, Play(*moved(ball), 2, False, True), 4.0, np.zeros(5, int))
    assert views[0] == approx(views[1]) and 0 <= views[0, OWN + 1] <= views[0, OWN]
    assert views[0, [MAY_PASS, MAY_MOVE]].tolist() == [0, 1]
    spots = [spot_of(2, place, 4.0) for place in (bodies[0, 1], complex(mirror(bodies[0, 1]) * turn))]
    assert mirror(spots[0]) * turn == approx(spots[1])


def test_takers_choose_between_the_scripts_skills():
    def possession(against):
        game = make_game("keepaway", "planar", 8, control="all", time_limit=60, against=against)
        return [episode.duration_s for episode in play(game, load_policy("keepaway/hand-coded"), range(8))]

    assert possession(Always(PRESS)) == possession("keepaway/takers") != possession(Always(CHASE))
    assert max(possession(Always(CHASE))) > 0 and possession(Always(MARK + 3)) == approx([60] * 8)  # they stay


def test_a_taker_marks_the_keeper_that_it_names():
    game = make_game("keepaway", "planar", control="all", side="takers", against="keepaway/hold")
    game.reset([0], [0])
    places = game.snapshot(0).poses[:, :2]
    farthest = np.linalg.norm(places[:3] - places[3], axis=1).argmax()
    for _ in range(6):
        game.step([[MARK + 2, MARK + 3]])
    assert game.snapshot(0).activities[3:] == ("mark", "stay")
    way, went = places[farthest] - places[3], game.snapshot(0).poses[3, :2] - places[3]
    assert went @ way / np.linalg.norm(way) > 0.3


def test_a_policy_for_the_other_form_is_refused_with_the_cure():
    with pytest.raises(RobosoccerError, match=r"--game\.control holder"):
        robosoccer.evaluate("classic-keepaway/homogeneous", game={"control": "all"}, episodes=1)
    with pytest.raises(RobosoccerError, match=r"unless game\.control is all"):
        robosoccer.load_config("keepaway/homogeneous", {"game.side": "takers"})


def test_the_takers_last_choices_end_with_their_episode():
    game = make_game("keepaway", "planar", control="all", side="takers", against="keepaway/hold")
    game.reset([0], [0])
    game.step([[5, 7]])
    game.reset([0], [0])
    assert game.snapshot(0).activities[3:] == ("press", "press")


def test_a_change_to_the_moves_is_a_change_of_provenance():
    settings = make_game("classic-keepaway", control="all").settings
    found = provenance_of(settings, "classic")
    [(name, probe)] = found.scripts.items()
    assert probe != found.simulator
    assert found.differences(found.model_copy(update={"scripts": {name: found.simulator}})) == [f"the play of {name}"]


def test_a_plain_module_must_say_whether_it_kept_to_the_masks(tmp_path):
    env = make_vec_env("classic-keepaway", "independent", 2, control="all")
    with pytest.raises(RobosoccerError, match="masked=True"):
        export_policy(torch.nn.Sequential(torch.nn.Linear(view_size(3, 2), 16)), tmp_path / "team.safetensors", env)


def test_a_script_that_gives_orders_cannot_teach(tmp_path):
    teacher = {"train.teacher": "keepaway/takers", "train.worlds": 2}
    with pytest.raises(RobosoccerError, match="nothing to copy"):
        robosoccer.train("keepaway/takers-learned", tmp_path / "run", steps=10, overrides=teacher)
