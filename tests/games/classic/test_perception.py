import numpy as np
import pytest
from pytest import approx

from robosoccer.core.streams import new_streams
from robosoccer.games.classic.perception import as_shouted, perceive, reported_distance, shout
from robosoccer.games.classic.state import BALL, BELIEF, MATCH, PLAYER, Activity


class Watcher:
    """Keeper 0 of a scene, which has a view in cycle 0 and none in cycle 1."""

    def __init__(self, discs, keepers=2, streams=None):
        self.discs, self.streams = discs, new_streams(1) if streams is None else streams
        self.match = np.zeros(1, MATCH)[0]
        self.match["keepers"] = keepers
        self.beliefs, self.players = np.zeros(len(discs), BELIEF), np.zeros(len(discs) - 1, PLAYER)
        self.players["blind_phase"] = 1
        perceive(self.match, self.discs, self.beliefs, self.players, 0, self.streams, 0)

    def next_cycle(self):
        shout(self.beliefs, 0, self.players[0])
        self.match["cycle"] += 1
        perceive(self.match, self.discs, self.beliefs, self.players, 0, self.streams, 0)
        return self.beliefs


@pytest.mark.parametrize(
    ("true", "reported"), [(0.0, 0.0), (1.04, 1.0), (4.7, 4.5), (4.72, 5.0), (5.2, 5.0), (5.22, 5.5), (21.0, 20.1)]
)
def test_distances_are_quantised_on_a_log_scale(true, reported):
    assert reported_distance(true) == reported


def test_bearings_are_truncated_towards_the_heading(scene):
    seen = Watcher(scene(0, 10 * np.exp(1j * np.radians(30.9)), 10 * np.exp(1j * np.radians(-30.9)), 1)).beliefs
    assert np.angle(seen["position"][1:3], deg=True) == approx([30, -30])


def test_velocities_are_rebuilt_from_rounded_rates(scene):
    discs = scene(0, 5j, -5j, 10)
    discs["velocity"][BALL] = 1.29 + 0.1j  # 0.129 of the distance rounds to 0.12, and 0.573 degrees to 0.6
    assert Watcher(discs).beliefs["velocity"][BALL] == approx(1.2 + 10j * np.radians(0.6))


def test_details_go_missing_beyond_20_metres(scene):
    streams = new_streams(1)
    known = np.mean([Watcher(scene(0, 19, 25, 41, 50j), streams=streams).beliefs["known"] for _ in range(600)], axis=0)
    assert known == approx([1, 1, 0.75, 0, 1], abs=0.05)


def test_without_a_view_others_are_guessed_not_seen(scene):
    discs = scene(0, 10, 5j, -9j, 0.5)
    discs["velocity"][1] = 0.4
    watcher = Watcher(discs)
    watcher.players["kick"][0] = 20
    discs["position"][1:] += 3 + 3j
    step = 20 * 0.027 * (1 - 0.25 * 0.115 / 0.7)
    ball = 0.5 + step
    chaser = 5j + 0.3 * (ball - 5j) / abs(ball - 5j)
    assert watcher.next_cycle()["position"] == approx([0, 10.4, chaser, 0.25 - 9j, ball])


def test_without_a_view_a_player_trusts_its_own_turn(scene):
    watcher = Watcher(scene(0, 10, 5j, 3))
    watcher.players["turn"][0] = 1.0
    watcher.discs["heading"][0] = np.exp(1.08j)
    assert np.angle(watcher.next_cycle()["heading"][0]) == approx(1.0)
    assert np.angle(watcher.next_cycle()["heading"][0]) == approx(1.08)


@pytest.mark.parametrize(
    ("ball", "own_speed", "hit", "inferred"),
    [
        (1.2, 0.0, False, True),  # it foresees a hit that does not come
        (1.6, 0.0, True, False),  # it stands, so an unforeseen hit does not jolt it
        (1.6, 0.1, True, True),
        (1.6, 0.1, False, False),
        (4.0, 0.1, True, False),  # a jolt far from the ball came from a player
    ],
)
def test_without_a_view_a_hit_is_inferred_and_never_felt(scene, ball, own_speed, hit, inferred):
    discs = scene(0, 10j, -10j, ball)
    discs["velocity"][[0, BALL]] = own_speed, -1.0
    watcher = Watcher(discs)
    discs["collided"][[0, BALL]] = hit
    assert watcher.next_cycle()["velocity"][BALL] == approx(0.094 if inferred else -0.94, rel=0.05)


def test_shouted_places_are_rounded_down_to_a_grid():
    places = np.random.default_rng(0).uniform(-10, 10, (500, 2)) @ [1, 1j]
    heard = np.array([as_shouted(place) for place in places])
    for part, step in ((np.real, 1.45), (np.imag, 0.93)):
        assert np.diff(np.unique(part(heard).round(6))) == approx(step)
        assert part(places - heard).min() >= 0 and part(places - heard).max() < step


@pytest.mark.parametrize(("ball", "at_rest"), [(2.0, True), (1.0, False), (4.5, False)])
def test_a_ball_that_only_an_opponent_can_reach_is_taken_to_be_at_rest(scene, ball, at_rest):
    discs = scene(0, 10j, 1.8, ball)
    discs["velocity"][BALL] = 1j
    assert (Watcher(discs).beliefs["velocity"][BALL] == 0) == at_rest


def test_one_teammate_is_heard_so_a_pass_is_known_half_the_time(scene, believed):
    streams, heard = new_streams(1), []
    for _ in range(300):
        watcher = Watcher(scene(0, 10.385, 10j, -15, 10), keepers=3, streams=streams)
        passer = watcher.players[1]
        passer["activity"], passer["kick"], passer["kick_angle"] = Activity.PASS, 100, np.pi
        shout(believed(0, 10.385, 10j, -15, 10), 1, passer)
        heard.append(watcher.next_cycle()["position"][BALL].real)
    assert np.unique(np.round(heard, 6)) == approx([as_shouted(10 + 0j).real - 2.7 * 0.75, 10])
    assert np.mean(np.array(heard) < 9) == approx(0.5, abs=0.08)


def test_a_teammate_too_far_to_recognise_is_placed_by_its_shout(scene, believed):
    watcher = Watcher(scene(0, 45, 5j, 3))
    assert not watcher.beliefs["known"][1]
    shout(believed(0, 45, 5j, 3), 1, watcher.players[1])
    assert watcher.next_cycle()[1][["position", "known"]].item() == (as_shouted(45 + 0j), True)
