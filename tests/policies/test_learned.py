import json
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from safetensors.numpy import save_file

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.game import Outcome
from robosoccer.games.play import play
from robosoccer.policies.catalog import load_policy
from robosoccer.policies.forward import layout_of
from robosoccer.policies.learned import LearnedPolicy
from robosoccer.policies.network import SETS, Network
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import features_for, wire


def random_layers(sizes, seed=0):
    rng = np.random.default_rng(seed)
    return [
        (rng.normal(0, (2 / a) ** 0.5, (b, a)).astype(np.float32), rng.normal(0, 0.1, b).astype(np.float32))
        for a, b in pairwise(sizes)
    ]


def random_policy(game, discrete, **team):
    wiring = wire(game, TeamSettings(**team), discrete)
    models = [random_layers([wiring.input_size, 24, wiring.output_size], seed) for seed in range(wiring.models)]
    return LearnedPolicy(game.settings, wiring, models, provenance={"note": "random"})


def random_set_policy():
    game = make_game("soccer", "planar")
    wiring = wire(game, TeamSettings(features="mirrored"), True)
    own, other = features_for(game.settings, wiring.team).blocks
    encoders = {name: random_layers([other, 12, 6], seed) for seed, name in enumerate(SETS)}
    layers = random_layers([own + 12, 24, wiring.output_size])
    return LearnedPolicy(game.settings, wiring, [layers], encoders=encoders, masked=True)


def endings(game, policy, seeds):
    """Every episode's last observation, to the bit."""
    step, seen = game.step, set()

    def watched(actions):
        turn = step(actions)
        seen.update(last.tobytes() for last in turn.observation[turn.outcome != Outcome.PLAYING])
        return turn

    game.step = watched
    play(game, policy, seeds)
    return seen


def version_1_file(path, change=lambda header, arrays: None):
    """Written as docs/formats/policy.md says, without the package. It picks the largest of the first three inputs."""
    team = {"wrapper": "independent", "shared": True, "features": "raw", "meta_state": 1}
    sizes = {"players": 3, "observation_size": 13, "action_size": 3, "discrete": True, "turn_based": True}
    header = {
        "format": "policy",
        "version": 1,
        "game": {"name": "classic-keepaway", "keepers": 3, "takers": 2, "size": 20.0},
        "wiring": {"team": team, **sizes, "macros": [], "field_size": 20.0},
        "activation": "relu",
        "squash": "tanh",
        "provenance": {},
    }
    arrays = {"0.0.weight": np.eye(4, 13), "0.0.bias": np.zeros(4), "0.1.weight": np.eye(3, 4), "0.1.bias": np.zeros(3)}
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    change(header, arrays)
    save_file(arrays, path, {"robosoccer": json.dumps(header)})
    return path


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_the_forward_pass_is_right_and_the_same_to_the_bit_in_any_batch(activation):
    layers = random_layers([64, 97, 50, 10])
    inputs = np.random.default_rng(1).normal(size=(257, 64)).astype(np.float32)
    network, expected = Network(layers, activation, squashed=True), inputs.astype(float)
    for depth, (weight, bias) in enumerate(layers):
        expected = expected @ weight.T + bias
        expected = np.maximum(expected, 0) if activation == "relu" and depth < 2 else np.tanh(expected)
    whole = network(inputs)
    np.testing.assert_allclose(whole, expected, atol=1e-5)
    for size in (1, 2, 3, 7, 16, 100):
        parts = [network(inputs[first : first + size]) for first in range(0, len(inputs), size)]
        assert np.concatenate(parts).tobytes() == whole.tobytes()


@pytest.mark.parametrize(
    ("name", "discrete", "team"),
    [
        ("free-kick", False, {"wrapper": "joint", "features": "egocentric", "meta_state": 2}),
        ("free-kick", True, {"shared": False, "features": "egocentric"}),
        ("classic-keepaway", True, {"shared": False, "features": "scaled", "meta_state": 3}),
        ("classic-keepaway", True, {"wrapper": "joint", "meta_state": 2}),
    ],
)
def test_an_episode_depends_on_its_seed_alone_also_after_saving(tmp_path, name, discrete, team):
    engine = "planar" if name == "free-kick" else None
    policy = random_policy(make_game(name, engine), discrete, **team)
    policy.save(tmp_path / "team.safetensors")
    loaded = load_policy(tmp_path / "team.safetensors")
    assert (loaded.wiring, loaded.game, loaded.provenance) == (policy.wiring, policy.game, {"note": "random"})
    alone = endings(make_game(name, engine), policy, range(12))
    assert endings(make_game(name, engine, 5), loaded, range(11, -1, -1)) == alone
    assert len(alone) == 12


def test_a_set_network_pools_any_number_of_players_in_any_order():
    rng, layers, encoders = (
        np.random.default_rng(0),
        random_layers([4 + 6, 3]),
        [random_layers([5, 3], n) for n in (1, 2)],
    )
    own, sets = rng.normal(size=(9, 4)).astype("f"), [rng.normal(size=(9, k, 5)).astype("f") for k in (0, 4)]
    pooled = [
        (members @ weight.T + bias).max(axis=1, initial=0)
        for members, [(weight, bias)] in zip(sets, encoders, strict=True)
    ]
    network = Network(layers, "relu", False, encoders)
    inputs, turned = (np.hstack([own, others.reshape(9, -1)]) for others in (sets[1], sets[1][:, ::-1]))
    outputs = network(inputs, layout := layout_of(24, (4, 5), players=1))
    np.testing.assert_allclose(outputs, np.hstack([own, *pooled]) @ layers[0][0].T + layers[0][1], atol=1e-5)
    assert network(turned, layout).tobytes() == outputs.tobytes()


@pytest.mark.parametrize(("home", "away"), [(2, 2), (1, 3), (4, 1)])
def test_a_saved_set_policy_plays_teams_of_any_size_as_before(tmp_path, home, away):
    policy, settings = random_set_policy(), {"home": home, "away": away, "time_limit": 10}
    policy.save(tmp_path / "team.safetensors")
    loaded = load_policy(tmp_path / "team.safetensors")
    assert (loaded.weights.architecture, loaded.weights.masked) == ("sets", True)
    alone = endings(make_game("soccer", "planar", **settings), policy, range(3))
    assert endings(make_game("soccer", "planar", 3, **settings), loaded, range(3)) == alone
    assert len(alone) == 3


def test_a_version_1_file_plays_as_it_always_did(tmp_path):
    policy, game = load_policy(version_1_file(tmp_path / "old.safetensors")), make_game("classic-keepaway", worlds=30)
    policy.join(game)
    turn = game.reset(np.arange(30), np.arange(30))
    states = np.random.default_rng(0).uniform(0, 20, turn.observation.shape).astype(np.float32)
    actions = policy.act(turn._replace(observation=states))[turn.deciding]
    assert actions.tolist() == states[turn.deciding][:, :3].argmax(axis=1).tolist()
    assert set(actions) == {0, 1, 2}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, arrays: header.update(version=3), "version 3 policy, newer than this release"),
        (lambda header, arrays: header.pop("version"), "no format version"),
        (lambda header, arrays: header.update(format="checkpoint"), "is not a robosoccer policy"),
        (lambda header, arrays: header.pop("wiring"), "wiring: is missing"),
        (lambda header, arrays: header["game"].update(name="chess"), "unknown game 'chess'"),
        (lambda header, arrays: header["wiring"].update(macros=[[0.0]]), "macros are not actions"),
        (lambda header, arrays: header["wiring"]["team"].update(shared=False), "1 networks where its team needs 3"),
        (lambda header, arrays: header["wiring"]["team"].update(meta_state=2), "takes 26 inputs"),
        (
            lambda header, arrays: header["wiring"]["team"].update(features="egocentric"),
            "classic-keepaway has 'raw' or 'scaled'",
        ),
        (lambda header, arrays: header.update(version=2, architecture="sets"), "not those of the sets architecture"),
        (lambda header, arrays: header.update(version=2, architecture="lstm"), "unknown architecture 'lstm'"),
        (lambda header, arrays: arrays["0.1.weight"].fill(np.nan), "layer 1 of network 0 holds NaN"),
        (lambda header, arrays: arrays.update({"0.1.weight": np.eye(3, 5, dtype="f")}), "takes 4 inputs"),
        (lambda header, arrays: arrays.update({"0.1.bias": np.zeros(3)}), "not float32"),
        (lambda header, arrays: arrays.pop("0.1.bias"), "0.1.bias is missing"),
        (lambda header, arrays: [arrays.pop("0.1.bias"), arrays.pop("0.1.weight")], "4 outputs where its team needs 3"),
        (lambda header, arrays: arrays.update(extra=np.zeros(1)), "'extra' belongs to no layer"),
    ],
)
def test_a_faulty_file_gets_one_line(tmp_path, change, message):
    with pytest.raises(RobosoccerError, match=message) as error:
        load_policy(version_1_file(tmp_path / "bad.safetensors", change))
    assert "bad.safetensors" in str(error.value)
    assert "\n" not in str(error.value)


def test_truncated_and_foreign_files_are_refused(tmp_path):
    path = version_1_file(tmp_path / "team.safetensors")
    whole = path.read_bytes()
    for content in (b"", whole[:5], whole[:100], whole[:-1], b"PK\x03\x04 a zip from Stable-Baselines3"):
        path.write_bytes(content)
        with pytest.raises(RobosoccerError, match="truncated, damaged or not a robosoccer policy"):
            load_policy(path)
    save_file({"weight": np.zeros(3)}, path)
    with pytest.raises(RobosoccerError, match="is not a robosoccer policy"):
        load_policy(path)


def test_a_policy_plays_another_field_but_not_another_game_or_line_up(tmp_path):
    policy = load_policy(version_1_file(tmp_path / "team.safetensors"))
    assert len(play(make_game("classic-keepaway", size=25), policy, [0])) == 1
    with pytest.raises(RobosoccerError, match="is a policy for classic-keepaway, not for free-kick"):
        policy.join(make_game("free-kick", "planar"))
    with pytest.raises(
        RobosoccerError, match=r"a team of 3, not of 4; it learned with --game.keepers 3 --game.takers 2$"
    ):
        policy.join(make_game("classic-keepaway", keepers=4, takers=3, size=25))
    with pytest.raises(
        RobosoccerError, match=r"observations of 13 numbers, not of 15; it learned with --game.takers 2$"
    ):
        policy.join(make_game("classic-keepaway", takers=3))


def test_plugin_names_in_a_file_are_dropped(tmp_path):
    game = {"name": "keepaway", "Opponents": "theirs:chase", "reward": "theirs:pay", "task": "theirs:Task"}
    policy = load_policy(version_1_file(tmp_path / "team.safetensors", lambda header, _: header.update(game=game)))
    assert (policy.game.opponents, policy.game.reward, policy.game.task) == ("", "", "")


def test_playing_imports_no_torch(tmp_path):
    code = """
import sys
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play
from robosoccer.policies.catalog import load_policy
for policy in map(load_policy, sys.argv[1:]):
    assert play(make_game(policy.game, policy.game.engines[-1]), policy, [0])
assert "torch" not in sys.modules
"""
    random_set_policy().save(tmp_path / "sets.safetensors")
    files = version_1_file(tmp_path / "team.safetensors"), tmp_path / "sets.safetensors"
    subprocess.run([sys.executable, "-c", code, *files], check=True)
